"""What each basin holds: how many rows, how crowded they are, and how sharply the field bends around them."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from vic3d.core.basins import Basins
from vic3d.core.bricks import holders_of
from vic3d.core.counts import NODES
from vic3d.core.field import Field
from vic3d.core.grid import CELLS_PER_BANDWIDTH
from vic3d.core.threads import BRICKS_WORTH_A_THREAD, compiled, in_parts


@dataclass(frozen=True, eq=False)
class Contents:
    """Sums over the rows of each basin, taken from the counts, so that they need no pass over the table."""

    weight: np.ndarray
    density: np.ndarray
    bend: np.ndarray
    """Of minus the field's Laplacian, with lengths in bandwidths: what the density gains as the bandwidth shrinks."""

    @classmethod
    def of(cls, field: Field, basins: Basins) -> "Contents":
        counts = field.counts
        held, table = field.bricks.at(counts.bricks.positions), _stars(field.grid.dimensions)
        sources = (
            held,
            field.bricks.neighbours,
            counts.starts,
            counts.codes,
            counts.amounts,
            field.heights,
            basins.of_node,
        )
        smallest = max(BRICKS_WORTH_A_THREAD, len(basins.peaks) // 100)
        sums = np.sum(in_parts(_sum, len(held), smallest, *sources, table, len(basins.peaks)), axis=0)
        weight, height, bend = sums.T * counts.unit
        return cls(weight, height * field.scale, bend * field.scale * CELLS_PER_BANDWIDTH**2)


@cache
def _stars(dimensions: int) -> np.ndarray:
    """(codes, 7, 2): for a node and the six beside it, the row of AROUND that has each, and its index there."""
    axes = np.diag(np.arange(3) >= 3 - dimensions).astype(int)
    nodes = NODES[:, None] + np.vstack([[0, 0, 0], axes, -axes])
    return np.stack(holders_of(nodes), axis=-1).astype(np.uint16)


@compiled
def _sum(
    start: int,
    stop: int,
    held: np.ndarray,
    neighbours: np.ndarray,
    starts: np.ndarray,
    codes: np.ndarray,
    amounts: np.ndarray,
    heights: np.ndarray,
    of_node: np.ndarray,
    stars: np.ndarray,
    basins: int,
) -> np.ndarray:
    sums = np.zeros((basins, 3))
    entries, found = np.empty(len(NODES), np.uint64), np.empty(len(NODES), np.uint32)
    for brick in range(start, stop):
        own, count = held[brick], np.uint64(0)
        if own == len(neighbours):
            continue
        # Those in a basin are listed first, which spares a branch that could not be foreseen.
        for entry in range(np.uint64(starts[brick]), np.uint64(starts[brick + 1])):
            basin = of_node[neighbours[own, stars[codes[entry], 0, 0]], stars[codes[entry], 0, 1]]
            entries[count], found[count] = entry, basin
            count += np.uint64(basin >= 0)
        for listed in range(count):
            code, amount, beside = codes[entries[listed]], np.float64(amounts[entries[listed]]), 0.0
            height = np.float64(heights[neighbours[own, stars[code, 0, 0]], stars[code, 0, 1]])
            for arm in range(1, 7):
                beside += heights[neighbours[own, stars[code, arm, 0]], stars[code, arm, 1]]
            sums[found[listed], 0] += amount
            sums[found[listed], 1] += amount * height
            sums[found[listed], 2] += amount * (6 * height - beside)
    return sums
