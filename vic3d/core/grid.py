"""The grid: its cells follow the bandwidth, and it has no edges to speak of."""

from dataclasses import dataclass

import numpy as np

from vic3d.core.bricks import SIDE, Bricks, empty_index, enter
from vic3d.core.threads import ROWS_WORTH_A_THREAD, compiled, in_parts, inlined

CELLS_PER_BANDWIDTH = 1.5
TICKS = 128
"""Positions are rounded to this many to a cell, which makes binning exact in integers."""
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

        parts = in_parts(locate_part, len(points), ROWS_WORTH_A_THREAD)
        bricks, numbers = Bricks.gather(np.concatenate([seen for _, seen in parts]), self.dimensions)
        for rows, seen in parts:
            _renumber(brick[rows], numbers)
            numbers = numbers[len(seen) :]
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
    last = len(axes) - 1
    for row in range(start, stop):
        u = np.rint((axes[0, row] - origin[0]) * per_unit[0]) if last == 2 else 0.0
        v = np.rint((axes[last - 1, row] - origin[last - 1]) * per_unit[last - 1]) if last else 0.0
        w = np.rint((axes[last, row] - origin[last]) * per_unit[last])
        if not (abs(u) < _FARTHEST and abs(v) < _FARTHEST and abs(w) < _FARTHEST):
            brick[row], ticks[row] = -1, 0
            continue
        x, y, z = int(u), int(v), int(w)
        ticks[row] = (x & 1023) << 20 | (y & 1023) << 10 | z & 1023
        brick[row] = enter(index, x >> 10, y >> 10, z >> 10, count)
        if brick[row] == count:
            seen[count, 0], seen[count, 1], seen[count, 2] = x >> 10, y >> 10, z >> 10
            count += 1
            if count > room:
                break
    return seen[:count]


@compiled
def _renumber(brick: np.ndarray, numbers: np.ndarray) -> None:
    for row in range(len(brick)):
        if brick[row] >= 0:
            brick[row] = numbers[brick[row]]
