"""The density field: rows per unit volume, held wherever it may reach a floor."""

from dataclasses import dataclass

import numpy as np

from vic3d.core.blocks import BLOCK, fetch, lines_of
from vic3d.core.bricks import AROUND, Bricks, steps_around
from vic3d.core.counts import Counts
from vic3d.core.grid import TICKS, Grid, Located, unpack
from vic3d.core.lines import LANES, higher, load, prefetch, store
from vic3d.core.pruning import bricks_reaching
from vic3d.core.smoothing import smooth
from vic3d.core.stencil import Stencil, stencil_for
from vic3d.core.threads import BRICKS_WORTH_A_THREAD, ROWS_WORTH_A_THREAD, compiled, in_parts, inlined

MOST_NODES = 2**28
"""Heights and basins of so many nodes take 5 GB."""
_NO_MARKS = np.empty((0, 0), np.int32)
_BRICKS_AT_ONCE = 8192
_ROWS_AHEAD = 24
"""Points lie all over the field, so each one's heights are sent for well before they are needed."""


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
    blocks: np.ndarray
    """The heights again, at all the corners of each brick's cells, which is quickest to read."""
    tops: np.ndarray
    """The greatest height in each block."""

    @classmethod
    def of(cls, grid: Grid, kernel: str, counts: Counts, floor: float) -> "Field":
        stencil = stencil_for(kernel, grid.dimensions)
        bricks = bricks_reaching(floor * float(np.prod(grid.cell)) / counts.unit, counts, stencil)
        if len(bricks) * bricks.nodes_each > MOST_NODES:
            raise FieldTooLargeError
        heights = smooth(counts, stencil, bricks.positions)
        return cls(
            grid, kernel, counts, floor, bricks, heights, *_blocks_of(heights, bricks.neighbours, grid.dimensions)
        )

    @property
    def stencil(self) -> Stencil:
        return stencil_for(self.kernel, self.grid.dimensions)

    @property
    def scale(self) -> float:
        return self.counts.unit / float(np.prod(self.grid.cell))

    def read(self, located: Located, marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The density at each point, and its cell's mark, given an int32 mark for each cell.

        A density is exact from the floor up. Below it, it may be too low: `density` works those out.
        """
        return _read_all(
            located.brick, located.ticks, self.bricks.at(located.bricks.positions), self.blocks, marks, self.scale
        )

    def density(self, points: np.ndarray, known: np.ndarray | None = None) -> np.ndarray:
        """The density at any points, however low, and NaN at those that are NaN. `known` is what `read` gave."""
        density = self.read(self.grid.locate(points), _NO_MARKS)[0] if known is None else known.copy()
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
            blocks = _blocks_of(heights, bricks.around(positions), dimensions)[0]
            own = np.arange(len(positions), dtype=np.uint32)
            density[rows] = _read_all(brick, ticks, own, blocks, _NO_MARKS, self.scale)[0]
        return density


def _blocks_of(heights: np.ndarray, around: np.ndarray, dimensions: int) -> tuple[np.ndarray, np.ndarray]:
    """The blocks of some bricks, with the empty last row, and the greatest height in each."""
    blocks, tops = np.empty((len(around) + 1, BLOCK**dimensions), np.float32), np.empty(len(around), np.float32)
    blocks[-1] = 0
    in_parts(
        _fill_blocks, len(around), BRICKS_WORTH_A_THREAD, heights, around, lines_of(dimensions, BLOCK), blocks, tops
    )
    return blocks, tops


def _read_all(
    brick: np.ndarray, ticks: np.ndarray, held: np.ndarray, blocks: np.ndarray, marks: np.ndarray, scale: float
) -> tuple[np.ndarray, np.ndarray]:
    """`held` is the row of `blocks` for each of the points' bricks."""
    density, mark = np.empty(len(brick)), np.empty(len(brick), np.int32)
    held = np.concatenate([[len(blocks) - 1], held], dtype=np.int64)
    in_parts(_read, len(brick), ROWS_WORTH_A_THREAD, brick, ticks, held, blocks, marks, scale, density, mark)
    return density, mark


@compiled
def _fill_blocks(
    start: int,
    stop: int,
    heights: np.ndarray,
    around: np.ndarray,
    lines: np.ndarray,
    blocks: np.ndarray,
    tops: np.ndarray,
) -> None:
    size, flat, lanes = blocks.shape[1], blocks.reshape(-1), np.empty(LANES, np.float32)
    for brick in range(start, stop):
        fetch(heights, around, brick, lines, flat, brick * size)
        top = load(flat, (brick + 1) * size - LANES)
        for node in range(brick * size, (brick + 1) * size - LANES, LANES):
            top = higher(top, load(flat, node))
        store(lanes, 0, top)
        tops[brick] = 0
        for lane in lanes:
            tops[brick] = max(tops[brick], lane)


@inlined
def _between(low: float, high: float, ticks: int) -> float:
    """Never above the higher of the two, so that no point reads higher than its cell's highest corner."""
    return low + (high - low) * (ticks * (1 / TICKS))


@inlined
def _along_z(heights: np.ndarray, node: int, ticks: int) -> float:
    return _between(np.float64(heights[np.uint64(node)]), np.float64(heights[np.uint64(node + 1)]), ticks)


@inlined
def _place(
    brick: np.ndarray, ticks: np.ndarray, held: np.ndarray, row: int, size: int, marks: np.ndarray
) -> tuple[int, int]:
    """Where a point's cell starts among all blocks, and where it is among all marks."""
    x, y, z = unpack(np.int64(ticks[row]))[:3]
    own = held[np.uint64(brick[row] + 1)]
    return own * size + (x * BLOCK + y) * BLOCK + z, own * marks.shape[1] + 64 * x + 8 * y + z


@compiled
def _read(
    start: int,
    stop: int,
    brick: np.ndarray,
    ticks: np.ndarray,
    held: np.ndarray,
    blocks: np.ndarray,
    marks: np.ndarray,
    scale: float,
    density: np.ndarray,
    mark: np.ndarray,
) -> None:
    size, heights, flat_marks = blocks.shape[1], blocks.reshape(-1), marks.reshape(-1)
    dx, dy = BLOCK * BLOCK * (size > BLOCK * BLOCK), BLOCK * (size > BLOCK)
    for row in range(np.uint64(start), np.uint64(stop)):
        node, cell = _place(brick, ticks, held, min(row + np.uint64(_ROWS_AHEAD), np.uint64(stop - 1)), size, marks)
        for corner in (0, dy + 1, dx, dx + dy + 1):
            prefetch(heights, node + corner)
        prefetch(marks, cell)
        node, cell = _place(brick, ticks, held, row, size, marks)
        u, v, w = unpack(np.int64(ticks[row]))[3:]
        near = _between(_along_z(heights, node, w), _along_z(heights, node + dy, w), v)
        far = _between(_along_z(heights, node + dx, w), _along_z(heights, node + dx + dy, w), v)
        density[row] = _between(near, far, u) * scale
        if len(marks):
            mark[row] = flat_marks[np.uint64(cell)]
