"""The grid: its cells follow the bandwidth, and it has no edges to speak of."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from vic3d.core.bricks import SIDE, Bricks, empty_index, enter
from vic3d.core.threads import CORES, ROWS_WORTH_A_THREAD, at_once, compiled, in_parts, inlined

CELLS_PER_BANDWIDTH = 1.5
TICKS = 128
"""Positions are rounded to this many to a cell, which makes binning exact in integers."""
_BATCH = 512
_FARTHEST = float((2**31 - 4) * SIDE * TICKS)
"""In ticks: bricks are placed by int32, which reaches ten thousand million bandwidths from the origin."""


@dataclass(frozen=True, eq=False)
class Located:
    """Points as the grid sees them."""

    bricks: Bricks
    brick: np.ndarray
    """For each point; -1 if it is not finite, or beyond the grid's reach."""
    ticks: np.ndarray
    """For each point, its position in its brick: ten bits an axis."""


@dataclass(frozen=True, eq=False)
class Grid:
    """A node at `origin`, and cells in proportion to `bandwidth`; both have one value an axis."""

    origin: np.ndarray
    bandwidth: np.ndarray

    @property
    def dimensions(self) -> int:
        return len(self.origin)

    @property
    def cell(self) -> np.ndarray:
        return self.bandwidth / CELLS_PER_BANDWIDTH

    def points(self, nodes: np.ndarray) -> np.ndarray:
        """Positions in cells, (n, 3), as points in the axes' units."""
        return self.origin + nodes[:, 3 - self.dimensions :] * self.cell

    def locate(self, points: np.ndarray) -> Located:
        """Find the brick and the place in it of each of (n, dimensions) points."""
        axes = np.ascontiguousarray(points.T, dtype=np.float64)
        brick, ticks = np.empty(len(points), np.int32), np.empty(len(points), np.uint32)
        origin, per_unit = np.array(self.origin, dtype=np.float64), TICKS / self.cell

        def locate_part(start: int, stop: int) -> tuple[slice, np.ndarray]:
            room = min(stop - start, 16_000)
            while len(seen := _locate(start, stop, axes, origin, per_unit, room, brick, ticks)) > room:
                room *= 8
            return slice(start, stop), seen

        # Each part finds most of the bricks anew, so there are no more parts than cores.
        parts = in_parts(locate_part, len(points), max(ROWS_WORTH_A_THREAD, len(points) // CORES))
        bricks, numbers = Bricks.gather(np.concatenate([seen for _, seen in parts]), self.dimensions)
        own = np.split(numbers, np.cumsum([len(seen) for _, seen in parts]))
        at_once([partial(_renumber, brick[rows], part) for (rows, _), part in zip(parts, own, strict=False)])
        return Located(bricks, brick, ticks)


@inlined
def unpack(ticks: int) -> tuple[int, int, int, int, int, int]:
    """A point's cell in its brick, then its ticks within that cell."""
    return ticks >> 27 & 7, ticks >> 17 & 7, ticks >> 7 & 7, ticks >> 20 & 127, ticks >> 10 & 127, ticks & 127


@compiled
def _locate(
    start: int,
    stop: int,
    axes: np.ndarray,
    origin: np.ndarray,
    per_unit: np.ndarray,
    room: int,
    brick: np.ndarray,
    ticks: np.ndarray,
) -> np.ndarray:
    """Fill `brick` and `ticks`, and return the bricks' positions. Gives up on seeing more bricks than `room`."""
    index, seen, count = empty_index(room), np.empty((room + 1, 3), np.int32), 0
    whole, flat = np.zeros((3, _BATCH), np.int64), 3 - len(axes)
    for first in range(start, stop, _BATCH):
        rows, lost = min(_BATCH, stop - first), np.zeros(_BATCH, np.bool_)
        for axis in range(len(axes)):
            values, found, shift, factor = (
                axes[axis, first : first + rows],
                whole[flat + axis],
                origin[axis],
                per_unit[axis],
            )
            for row in range(len(values)):
                tick = np.rint((values[row] - shift) * factor)
                found[row] = np.int64(tick if abs(tick) < _FARTHEST else 0.0)
                lost[row] |= not abs(tick) < _FARTHEST
        for row in range(np.uint64(rows)):
            x, y, z, at = whole[0, row], whole[1, row], whole[2, row], np.uint64(first) + row
            ticks[at] = (x & 1023) << 20 | (y & 1023) << 10 | z & 1023
            brick[at] = -1 if lost[row] else enter(index, x >> 10, y >> 10, z >> 10, count)
            if brick[at] == count:
                seen[count, 0], seen[count, 1], seen[count, 2] = x >> 10, y >> 10, z >> 10
                count += 1
                if count > room:
                    return seen
    return seen[:count]


@compiled
def _renumber(brick: np.ndarray, numbers: np.ndarray) -> None:
    for row in range(len(brick)):
        if brick[row] >= 0:
            brick[row] = numbers[np.uint32(brick[row])]
