"""A field's basins, and the saddles between them, found without sorting its nodes.

Each node above the floor points at the highest of the 26 around it, and the pointers lead to a peak. With nodes joined
across edges, faces and corners alike, the corners of one cell can never belong to two solids.
"""

from dataclasses import dataclass

import numpy as np

from vic3d.core.blocks import CUBE, fetch, lines_of
from vic3d.core.bricks import AROUND, SIDE, extent, steps_around
from vic3d.core.field import Field
from vic3d.core.lines import first_lane, higher, lanes_where, line_of, load, store, where
from vic3d.core.threads import BRICKS_WORTH_A_THREAD, compiled, in_parts, inlined

_PLANE = CUBE * CUBE
_STRIDES = np.array([_PLANE, CUBE, 1])
_CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T @ _STRIDES
_ALONG = np.arange(SIDE)
_PAIRS = 1024
"""Room for the pairs of basins that meet in one brick. When two share a slot, one is merely listed twice."""


@dataclass(frozen=True, eq=False)
class Basins:
    of_node: np.ndarray
    """Shaped like the field's heights; -1 below the floor."""
    of_cell: np.ndarray
    """That of the cell's highest corner. A cell has the index of its first corner."""
    peak_nodes: np.ndarray
    peaks: np.ndarray
    """The density at each basin's peak."""
    pairs: np.ndarray
    """(crossings, 2) basins that touch. A pair may be listed more than once."""
    saddles: np.ndarray
    """The density of each crossing."""

    @classmethod
    def of(cls, field: Field) -> "Basins":
        bricks, dimensions = field.bricks, field.grid.dimensions
        lowest = max(np.nextafter(np.float32(field.floor / field.scale), np.float32(0)), np.finfo(np.float32).tiny)
        # The bits of a float that is not negative sort as it does.
        heights, live = field.heights.view(np.int32), field.tops >= lowest
        of_node, of_cell = np.empty_like(heights), np.empty_like(heights)
        of_node[-1] = of_cell[-1] = -1
        each_brick = len(bricks), BRICKS_WORTH_A_THREAD, live
        cubes = bricks.neighbours, lines_of(dimensions, CUBE), heights, of_node

        peak_nodes = np.concatenate(in_parts(_point_uphill, *each_brick, *cubes, lowest.view(np.int32)))
        of_node.reshape(-1)[peak_nodes] = np.arange(len(peak_nodes))
        in_parts(_follow, *each_brick, bricks.nodes_each, of_node.reshape(-1))

        steps = steps_around(dimensions)
        forward = AROUND[steps[len(steps) // 2 + 1 :]] @ _STRIDES
        crossings = np.concatenate(in_parts(_cross, *each_brick, *cubes, forward, of_cell))
        saddles = crossings[:, 2].view(np.float32).astype(np.float64) * field.scale
        peaks = field.heights.reshape(-1)[peak_nodes].astype(np.float64) * field.scale
        return cls(of_node, of_cell, peak_nodes, peaks, crossings[:, :2], saddles)


@inlined
def _in_cube(line: int) -> int:
    """Where one of a brick's own lines starts in its cube."""
    return (line >> 3) * _PLANE + (line & 7) * CUBE + _PLANE + CUBE + 1


@inlined
def _pointer_to(node: int) -> int:
    """Below -1, unlike a basin. A pointer gives its node back in the same way."""
    return -2 - node


@inlined
def _fill(values: np.ndarray, brick: int, value: int) -> None:
    for node in range(brick * values.shape[1], (brick + 1) * values.shape[1], SIDE):
        store(values, node, value)


@compiled
def _point_uphill(
    start: int,
    stop: int,
    live: np.ndarray,
    neighbours: np.ndarray,
    lines: np.ndarray,
    heights: np.ndarray,
    pointers: np.ndarray,
    lowest: int,
) -> np.ndarray:
    """Point each node at the highest around it, an axis at a time, and return those that point at themselves.

    A rank holds a node's height above its number, so that the highest rank says where it is, and ties are broken.
    """
    size, along = heights.shape[1], load(_ALONG, 0)
    ranks, along_z, along_y = np.zeros(CUBE**3, np.int64), np.zeros(CUBE**3, np.int64), np.zeros(CUBE**3, np.int64)
    peaks, count, flat = np.empty((stop - start) * size // 2, np.int32), 0, extent(size)[0] == 1
    for brick in range(start, stop):
        if not live[brick]:
            _fill(pointers, brick, -1)
            continue
        for line in range(len(lines)):
            step, node, at = lines[line, 0], lines[line, 1], np.int64(lines[line, 2])
            below, own, above = neighbours[brick, step - 1], neighbours[brick, step], neighbours[brick, step + 1]
            store(ranks, at, line_of(load(heights, own * size + node), np.int64) << 32 | along + (own * size + node))
            ranks[at - 1] = np.int64(heights[below, node + SIDE - 1]) << 32 | below * size + node + SIDE - 1
            ranks[at + SIDE] = np.int64(heights[above, node]) << 32 | above * size + node
        for line in range(len(lines)):
            store(along_z, lines[line, 2], _highest(ranks, lines[line, 2], 1))
        for line in range(0 if flat else -SIDE, size // SIDE + (0 if flat else SIDE)):
            store(along_y, _in_cube(line), _highest(along_z, _in_cube(line), CUBE))
        for line in range(size // SIDE):
            node = brick * size + line * SIDE
            target, high = _highest(along_y, _in_cube(line), _PLANE) & 0xFFFFFFFF, load(heights, node) >= lowest
            store(pointers, node, where(high, line_of(-2, np.int64) - target, -1))
            lanes = lanes_where(high & (target == along + node))
            while lanes:
                peaks[count], count, lanes = node + first_lane(lanes), count + 1, lanes & lanes - 1
    return peaks[:count]


@inlined
def _highest(ranks: np.ndarray, at: int, stride: int) -> np.ndarray:
    return higher(higher(load(ranks, at - stride), load(ranks, at)), load(ranks, at + stride))


@compiled
def _follow(start: int, stop: int, live: np.ndarray, size: int, pointers: np.ndarray) -> None:
    """Replace each pointer by the basin at its peak. Threads that meet write the same basins."""
    for brick in range(start, stop):
        for first in range(brick * size, (brick + live[brick]) * size, SIDE):
            lanes = lanes_where(load(pointers, first) < -1)
            while lanes:
                basin = step = _pointer_to(first + first_lane(lanes))
                while basin < 0:
                    basin = pointers[np.uint64(_pointer_to(basin))]
                while step < 0:
                    node = np.uint64(_pointer_to(step))
                    step, pointers[node] = pointers[node], basin
                lanes &= lanes - 1


@compiled
def _cross(
    start: int,
    stop: int,
    live: np.ndarray,
    neighbours: np.ndarray,
    lines: np.ndarray,
    heights: np.ndarray,
    of_node: np.ndarray,
    forward: np.ndarray,
    of_cell: np.ndarray,
) -> np.ndarray:
    """Fill `of_cell`, and list each brick's highest step between each two basins: basin, basin, height."""
    size = heights.shape[1]
    basin, height = np.full(CUBE**3, -1, np.int32), np.zeros(CUBE**3, np.int32)
    crossings, count, listed = np.empty((8192, 3), np.int32), 0, np.full(_PAIRS, -1, np.int64)
    for brick in range(start, stop):
        if not live[brick]:
            _fill(of_cell, brick, -1)
            continue
        fetch(of_node, neighbours, brick, lines, basin, 0)
        fetch(heights, neighbours, brick, lines, height, 0)
        for line in range(size // SIDE):
            store(of_cell, brick * size + line * SIDE, _at_highest_corner(basin, height, _in_cube(line)))
        if count + size * len(forward) > len(crossings):
            crossings = np.concatenate((crossings, crossings))
        count = _list_crossings(size // SIDE, forward, basin, height, listed, crossings, count)
    return crossings[:count]


@inlined
def _at_highest_corner(basin: np.ndarray, height: np.ndarray, at: int) -> np.ndarray:
    found, top = load(basin, at), load(height, at)
    for corner in range(1, len(_CORNERS)):
        there = load(height, at + _CORNERS[corner])
        found, top = where(there > top, load(basin, at + _CORNERS[corner]), found), higher(there, top)
    return found


@inlined
def _list_crossings(
    lines: int,
    forward: np.ndarray,
    basin: np.ndarray,
    height: np.ndarray,
    listed: np.ndarray,
    crossings: np.ndarray,
    count: int,
) -> int:
    first = count
    for line in range(lines):
        here = load(basin, _in_cube(line))
        for direction in range(len(forward) if lanes_where(here >= 0) else 0):
            there = load(basin, _in_cube(line) + forward[direction])
            lanes = lanes_where((here != there) & ((here | there) >= 0))
            while lanes:
                node, lanes = _in_cube(line) + first_lane(lanes), lanes & lanes - 1
                other = node + forward[direction]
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
