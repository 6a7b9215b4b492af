"""A field's basins, and the saddles between them, found without sorting its nodes.

Each node above the floor points at the highest of the 26 around it, and the pointers lead to a peak. With nodes joined
across edges, faces and corners alike, the corners of one cell can never belong to two solids.
"""

from dataclasses import dataclass

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from vic3d.core.bricks import AROUND, halo, steps_around
from vic3d.core.field import Field, rank
from vic3d.core.threads import BRICKS_WORTH_A_THREAD, compiled, in_parts

_CUBE = 1000
_STRIDES = np.array([100, 10, 1])
_PAIRS = 1024
"""Room for the pairs of basins that meet in one brick. When two share a slot, one is merely listed twice."""


@dataclass(frozen=True, eq=False)
class Basins:
    of_node: np.ndarray
    """Shaped like the field's heights; -1 below the floor."""
    peak_nodes: np.ndarray
    peaks: np.ndarray
    """The density at each basin's peak."""
    pairs: np.ndarray
    """(crossings, 2) basins that touch. A pair may be listed more than once."""
    saddles: np.ndarray
    """The density of each crossing."""

    @classmethod
    def of(cls, field: Field) -> "Basins":
        bricks, heights, dimensions = field.bricks, field.heights, field.grid.dimensions
        fetch = halo(dimensions, below=1)
        own = fetch[fetch[:, 0] == len(AROUND) // 2, 2]
        lowest = max(np.nextafter(np.float32(field.floor / field.scale), np.float32(0)), np.finfo(np.float32).tiny)
        live = np.flatnonzero(field.tops >= lowest)
        of_node = np.full(heights.shape, -1, np.int32)
        shared = len(live), BRICKS_WORTH_A_THREAD, live, bricks.neighbours, fetch, own, heights, of_node

        peak_nodes = np.concatenate(in_parts(_point_uphill, *shared, lowest))
        pointers = of_node.reshape(-1)
        pointers[peak_nodes] = -2 - np.arange(len(peak_nodes))
        in_parts(_follow, len(live), BRICKS_WORTH_A_THREAD, live, bricks.nodes_each, pointers)
        np.subtract(-2, pointers, out=pointers)

        steps = steps_around(dimensions)
        forward = AROUND[steps[len(steps) // 2 + 1 :]] @ _STRIDES
        crossings = np.concatenate(in_parts(_cross, *shared, forward))
        saddles = crossings[:, 2].view(np.float32).astype(np.float64) * field.scale
        peaks = heights.reshape(-1)[peak_nodes].astype(np.float64) * field.scale
        return cls(of_node, peak_nodes, peaks, crossings[:, :2], saddles)


@compiled
def _spread(source: np.ndarray, target: np.ndarray, stride: int, start: int, stop: int) -> None:
    step = np.uint64(stride)
    for node in range(np.uint64(start), np.uint64(stop)):
        target[node] = max(source[node - step], source[node], source[node + step])


@compiled
def _point_uphill(
    start: int,
    stop: int,
    live: np.ndarray,
    neighbours: np.ndarray,
    fetch: np.ndarray,
    own: np.ndarray,
    heights: np.ndarray,
    pointers: np.ndarray,
    lowest: float,
) -> np.ndarray:
    """Point each node at the highest around it, an axis at a time, and return those that point at themselves."""
    size, first, last = heights.shape[1], np.int64(own[0]), np.int64(own[-1]) + 1
    ranks, along_z, along_y = np.zeros(_CUBE, np.int64), np.zeros(_CUBE, np.int64), np.zeros(_CUBE, np.int64)
    highest, peaks, count = np.zeros(_CUBE, np.int64), np.empty((stop - start) * size // 2, np.int32), 0
    margin = 100 if size > 64 else 0
    for brick in live[start:stop]:
        around = neighbours[brick]
        for entry in range(len(fetch)):
            holder, node = around[fetch[entry, 0]], fetch[entry, 1]
            ranks[fetch[entry, 2]] = rank(heights[holder, node], max(holder, 0) * size + node)
        _spread(ranks, along_z, 1, first - margin - 10, last + margin + 10)
        _spread(along_z, along_y, 10, first - margin, last + margin)
        _spread(along_y, highest, 100, first, last)
        for node in range(size):
            target = highest[own[node]] & 0xFFFFFFFF if heights[brick, node] >= lowest else -1
            pointers[brick, node] = target
            if target == brick * size + node:
                peaks[count] = target
                count += 1
    return peaks[:count]


@compiled
def _follow(start: int, stop: int, live: np.ndarray, size: int, pointers: np.ndarray) -> None:
    """Replace each pointer by the negative mark at its peak. Threads that meet write the same marks."""
    for brick in live[start:stop]:
        for node in range(brick * size, (brick + 1) * size):
            mark = pointers[node]
            while mark >= 0:
                mark = pointers[mark]
            step = node
            while step >= 0:
                following = pointers[step]
                pointers[step] = mark
                step = following


@compiled
def _cross(
    start: int,
    stop: int,
    live: np.ndarray,
    neighbours: np.ndarray,
    fetch: np.ndarray,
    own: np.ndarray,
    heights: np.ndarray,
    of_node: np.ndarray,
    forward: np.ndarray,
) -> np.ndarray:
    """For each brick, the highest step between each two basins: rows of basin, basin and the height's bits."""
    bits, first, last = heights.view(np.int32), np.uint64(own[0]), np.uint64(own[-1] + 1)
    basin, height, border = np.full(_CUBE, -1, np.int32), np.zeros(_CUBE, np.int32), np.zeros(_CUBE, np.int32)
    crossings, count, listed = np.empty((8192, 3), np.int32), 0, np.full(_PAIRS, -1, np.int64)
    for brick in live[start:stop]:
        around = neighbours[brick]
        for entry in range(len(fetch)):
            holder, node = around[fetch[entry, 0]], fetch[entry, 1]
            basin[fetch[entry, 2]], height[fetch[entry, 2]] = of_node[holder, node], bits[holder, node]
        if count + len(own) * len(forward) > len(crossings):
            crossings = np.concatenate((crossings, crossings))
        # A bit for each direction that leads into another basin, found without branches.
        border[:] = 0
        for direction in range(len(forward)):
            step, bit = np.uint64(forward[direction]), np.int32(1 << direction)
            for node in range(first, last):
                here, there = basin[node], basin[node + step]
                border[node] |= bit if (here != there) & ((here | there) >= 0) else np.int32(0)
        count = _list_crossings(own, border, forward, basin, height, listed, crossings, count)
    return crossings[:count]


@compiled
def _list_crossings(
    own: np.ndarray,
    border: np.ndarray,
    forward: np.ndarray,
    basin: np.ndarray,
    height: np.ndarray,
    listed: np.ndarray,
    crossings: np.ndarray,
    count: int,
) -> int:
    first = count
    for node in own:
        directions = border[node]
        while directions:
            other = node + forward[trailing_zeros(directions)]  # type: ignore[call-arg]
            directions &= directions - 1
            low, high = min(basin[node], basin[other]), max(basin[node], basin[other])
            level, slot = min(height[node], height[other]), (low * 37 + high) & (_PAIRS - 1)
            row = listed[slot]
            if row >= first and crossings[row, 0] == low and crossings[row, 1] == high:
                crossings[row, 2] = max(crossings[row, 2], level)
            else:
                crossings[count, 0], crossings[count, 1], crossings[count, 2] = low, high, level
                listed[slot] = count
                count += 1
    return count
