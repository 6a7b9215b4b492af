"""The density field: rows per unit volume, held wherever it may reach a floor."""

from dataclasses import dataclass

import numpy as np

from vic3d.core.bricks import AROUND, Bricks, steps_around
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
    return stencil_for(kernel, grid.dimensions).peak / float(np.prod(grid.cell))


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

    def read(self, located: Located) -> tuple[np.ndarray, np.ndarray]:
        """The density at each point, and the highest corner of its cell (-1 for none) among this field's nodes.

        A density is exact from the floor up. Below it, it may be too low: `density` works those out.
        """
        around = self.bricks.around(located.bricks.positions)
        return _read_all(located.brick, located.ticks, around, self.heights, self.scale)

    def density(self, points: np.ndarray) -> np.ndarray:
        """The density at any points, however low; NaN where a point has a missing value."""
        density = self.read(self.grid.locate(points))[0]
        faint = np.flatnonzero(density < self.floor)
        density[faint] = self._density_from_counts(self.grid.locate(points[faint]))
        density[np.isnan(points).any(axis=1)] = np.nan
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
            density[rows] = _read_all(brick, ticks, bricks.around(positions), heights, self.scale)[0]
        return density


def _read_all(
    brick: np.ndarray, ticks: np.ndarray, around: np.ndarray, heights: np.ndarray, scale: float
) -> tuple[np.ndarray, np.ndarray]:
    density, corner = np.empty(len(brick)), np.empty(len(brick), np.int32)
    in_parts(_read, len(brick), ROWS_WORTH_A_THREAD, brick, ticks, around, heights, scale, density, corner)
    return density, corner


@inlined
def rank(height: float, node: int) -> int:
    """An integer that orders nodes by height, then by number: the bits of a float that is not negative sort as it."""
    return np.int64(np.float32(height).view(np.int32)) << 32 | node


@compiled
def _read(
    start: int,
    stop: int,
    brick: np.ndarray,
    ticks: np.ndarray,
    around: np.ndarray,
    heights: np.ndarray,
    scale: float,
    density: np.ndarray,
    corner: np.ndarray,
) -> None:
    size, nodes = heights.shape[1], heights.reshape(-1)
    x_step, y_step, missing = int(size > 64), int(size > 8), len(heights) - 1
    for row in range(start, stop):
        x, y, z, u, v, w = unpack(np.int64(ticks[row]))
        own, total, top = around[brick[row]], 0.0, 0
        for dx in range(2):
            for dy in range(2):
                for dz in range(2):
                    i, j, k = x + dx * x_step, y + dy * y_step, z + dz
                    holder = min(np.uint32(own[13 + 9 * (i >> 3) + 3 * (j >> 3) + (k >> 3)]), missing)
                    node = holder * size + 64 * (i & 7) + 8 * (j & 7) + (k & 7)
                    height = nodes[np.uint64(node)]
                    # These products are exact, so a point never reads higher than its highest corner.
                    total += np.float64(height) * (
                        (u if dx else TICKS - u) * (v if dy else TICKS - v) * (w if dz else TICKS - w)
                    )
                    top = max(top, rank(height, node))
        density[row] = total / TICKS**3 * scale
        corner[row] = top & 0xFFFFFFFF if top >> 32 else -1
