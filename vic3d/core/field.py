"""The density field: rows per unit volume, held wherever it may reach a floor."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from vic3d.core.bricks import AROUND, SIDE, Bricks, steps_around
from vic3d.core.counts import Counts
from vic3d.core.grid import TICKS, Grid, Located, unpack
from vic3d.core.smoothing import bricks_reaching, smooth
from vic3d.core.stencil import Stencil, stencil_for
from vic3d.core.threads import ROWS_WORTH_A_THREAD, compiled, in_parts, inlined

MOST_NODES = 2**29
"""Heights and basins of so many nodes take 4 GB."""
_BRICKS_AT_ONCE = 8192


class FieldTooLargeError(Exception):
    """The bandwidth is so small that the field would exhaust memory."""


def row_density(grid: Grid, kernel: str) -> float:
    """The density at a lone row of weight 1."""
    return stencil_for(kernel, grid.dimensions).own_height / float(np.prod(grid.cell))


@dataclass(frozen=True, eq=False)
class Field:
    """Heights at the nodes of some bricks, read between them linearly.

    Heights are float32 in the counts' own unit, whatever the units of the axes. A density is a height times `scale`.
    """

    grid: Grid
    kernel: str
    counts: Counts
    floor: float
    """Every cell in which the density reaches this is held whole."""
    bricks: Bricks
    heights: np.ndarray

    @classmethod
    def of(cls, grid: Grid, kernel: str, counts: Counts, floor: float) -> "Field":
        stencil = stencil_for(kernel, grid.dimensions)
        bricks = bricks_reaching(floor * float(np.prod(grid.cell)) / counts.unit, counts, stencil)
        if len(bricks) * bricks.nodes_each > MOST_NODES:
            raise FieldTooLargeError
        return cls(grid, kernel, counts, floor, bricks, smooth(counts, stencil, bricks.positions))

    @property
    def stencil(self) -> Stencil:
        return stencil_for(self.kernel, self.grid.dimensions)

    @property
    def scale(self) -> float:
        return self.counts.unit / float(np.prod(self.grid.cell))

    @cached_property
    def tops(self) -> np.ndarray:
        """The greatest height in each brick."""
        return self.heights[:-1].max(axis=1, initial=0).astype(np.float64)

    def read(self, located: Located, marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The density at each point, and the mark at its cell's highest corner, given an int32 mark for each node.

        A density is exact from the floor up. Below it, it may be too low: `density` works those out.
        """
        around = self.bricks.around(located.bricks.positions)
        return _read_all(located.brick, located.ticks, around, self.heights, marks, self.scale)

    def density(self, points: np.ndarray, known: np.ndarray | None = None) -> np.ndarray:
        """The density at any points, however low, and NaN at those that are NaN. `known` is what `read` gave."""
        density = self.read(self.grid.locate(points), self.heights.view(np.int32))[0] if known is None else known.copy()
        faint = np.flatnonzero(density < self.floor)
        density[faint] = self._density_from_counts(self.grid.locate(points[faint]))
        density[np.isnan(points[:, 0])] = np.nan
        return density

    def _density_from_counts(self, located: Located) -> np.ndarray:
        """Smooth the bricks that some points lie in, a batch at a time, and keep nothing but the readings."""
        dimensions = self.grid.dimensions
        upward = [step for step in steps_around(dimensions) if AROUND[step].min() >= 0]
        density, order = np.zeros(len(located.brick)), np.argsort(located.brick)
        firsts = np.arange(0, len(located.bricks), _BRICKS_AT_ONCE)
        batches = np.split(order, np.searchsorted(located.brick[order], firsts))[1:]
        for first, rows in zip(firsts, batches, strict=True):
            positions = located.bricks.positions[first : first + _BRICKS_AT_ONCE]
            brick, ticks = located.brick[rows] - np.int32(first), located.ticks[rows]
            # A point in the last cell along an axis also needs the next brick.
            at_edge = np.column_stack([ticks >> shift & 7 == 7 for shift in (27, 17, 7)])
            needed = np.concatenate([positions[brick] + AROUND[step] * at_edge for step in upward])
            bricks = Bricks.gather(needed, dimensions)[0]
            heights = smooth(self.counts, self.stencil, bricks.positions)
            density[rows] = _read_all(
                brick, ticks, bricks.around(positions), heights, heights.view(np.int32), self.scale
            )[0]
        return density


def _read_all(
    brick: np.ndarray, ticks: np.ndarray, around: np.ndarray, heights: np.ndarray, marks: np.ndarray, scale: float
) -> tuple[np.ndarray, np.ndarray]:
    density, mark = np.empty(len(brick)), np.empty(len(brick), np.int32)
    # Where each brick's nodes start, with -1 spelt out, so that the loop has only unsigned indices.
    firsts = (around % len(heights) * heights.shape[1]).astype(np.uint32)
    sources = brick, ticks, firsts, heights.reshape(-1), marks.reshape(-1), _corner_table(heights.shape[1])
    in_parts(_read, len(brick), ROWS_WORTH_A_THREAD, *sources, scale, density, mark)
    return density, mark


@cache
def _corner_table(nodes_each: int) -> np.ndarray:
    """(512, 2, 8): for each corner of each cell, the row of AROUND that has it, and its index there."""
    live = np.array([nodes_each > 64, nodes_each > 8, True])
    corners = (np.indices((8, 8, 8)).reshape(3, -1).T[:, None] + np.indices((2, 2, 2)).reshape(3, -1).T) * live
    return np.stack([(corners // SIDE + 1) @ [9, 3, 1], corners % SIDE @ [64, 8, 1]], axis=1).astype(np.uint16)


@inlined
def rank(height: float, node: int) -> np.int64:
    """An integer that orders nodes by height, then by number: the bits of a float that is not negative sort as it."""
    return np.int64(np.float32(height).view(np.int32)) << 32 | node


@compiled
def _read(
    start: int,
    stop: int,
    brick: np.ndarray,
    ticks: np.ndarray,
    firsts: np.ndarray,
    heights: np.ndarray,
    marks: np.ndarray,
    corners: np.ndarray,
    scale: float,
    density: np.ndarray,
    mark: np.ndarray,
) -> None:
    for row in range(np.uint64(start), np.uint64(stop)):
        x, y, z, u, v, w = unpack(np.int64(ticks[row]))
        own, cell, total, top = brick[row], np.uint64(64 * x + 8 * y + z), 0.0, 0
        for corner in range(8):
            node = firsts[own, corners[cell, 0, corner]] + corners[cell, 1, corner]
            share = (
                (u if corner & 4 else TICKS - u) * (v if corner & 2 else TICKS - v) * (w if corner & 1 else TICKS - w)
            )
            # These products are exact, so a point never reads higher than its highest corner.
            total += np.float64(heights[node]) * share
            top = max(top, rank(heights[node], np.int64(node)))
        density[row], mark[row] = total / TICKS**3 * scale, top & 0xFFFFFFFF
    # On their own, these scattered loads overlap instead of waiting for each other.
    for row in range(np.uint64(start), np.uint64(stop)):
        mark[row] = marks[np.uint32(mark[row])]
