"""What each basin holds: how many rows, how crowded they are, and how sharply the field bends around them."""

from dataclasses import dataclass

import numpy as np

from vic3d.core.basins import Basins
from vic3d.core.counts import PITCH
from vic3d.core.field import Field
from vic3d.core.grid import CELLS_PER_BANDWIDTH
from vic3d.core.threads import compiled, inlined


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
        around = field.bricks.around(counts.bricks.positions)
        sums = _sum(
            around, counts.starts, counts.codes, counts.amounts, field.heights, basins.of_node, len(basins.peaks)
        )
        weight, height, bend = sums.T * counts.unit
        return cls(weight, height * field.scale, bend * field.scale * CELLS_PER_BANDWIDTH**2)


@inlined
def _at(values: np.ndarray, around: np.ndarray, x: int, y: int, z: int) -> float:
    """The value at a node of a brick or of one around it."""
    return values[around[13 + 9 * (x >> 3) + 3 * (y >> 3) + (z >> 3)], 64 * (x & 7) + 8 * (y & 7) + (z & 7)]


@compiled
def _sum(
    around: np.ndarray,
    starts: np.ndarray,
    codes: np.ndarray,
    amounts: np.ndarray,
    heights: np.ndarray,
    of_node: np.ndarray,
    basins: int,
) -> np.ndarray:
    sums = np.zeros((basins, 3))
    dx, dy = int(heights.shape[1] > 64), int(heights.shape[1] > 8)
    for brick in range(len(starts) - 1):
        own = around[brick]
        if own[13] < 0:
            continue
        for entry in range(starts[brick], starts[brick + 1]):
            x, y, z = codes[entry] // (PITCH * PITCH), codes[entry] // PITCH % PITCH, codes[entry] % PITCH
            basin = _at(of_node, own, x, y, z)
            if basin >= 0:
                height = np.float64(_at(heights, own, x, y, z))
                beside = _at(heights, own, x - dx, y, z) + _at(heights, own, x + dx, y, z)
                beside += _at(heights, own, x, y - dy, z) + _at(heights, own, x, y + dy, z)
                beside += _at(heights, own, x, y, z - 1) + _at(heights, own, x, y, z + 1)
                sums[basin, 0] += amounts[entry]
                sums[basin, 1] += amounts[entry] * height
                sums[basin, 2] += amounts[entry] * (6 * height - beside)
    return sums
