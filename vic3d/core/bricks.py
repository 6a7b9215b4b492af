"""Bricks of 8 nodes a side, found by a hash of their integer position.

A grid of one or two dimensions is the last one or two axes of a 3-D grid, so its bricks hold 8 or 64 nodes. Node
(x, y, z) of a brick is at index 64x + 8y + z. A brick that does not exist has the number after the last, and arrays
with a row per brick end in one empty row more, so that loops need not test for it.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from vic3d.core.threads import ROWS_WORTH_A_THREAD, compiled, in_parts, inlined

SIDE = 8
AROUND = np.indices((3, 3, 3), dtype=np.int32).reshape(3, -1).T.copy() - 1
"""The steps to the 27 bricks around a brick, itself included; step (x, y, z) is row 9x + 3y + z + 13."""


@compiled
def empty_index(entries: int) -> np.ndarray:
    """A hash table, at most half full with that many entries. A row is a position and its value, -1 while free."""
    size = 16
    while size < 2 * entries:
        size *= 2
    return np.full((size, 4), -1, np.int32)


@inlined
def slot_of(index: np.ndarray, x: int, y: int, z: int) -> np.uint64:
    """The row of a hash table that holds a position, or else the free one where it belongs."""
    mask = len(index) - 1
    slot = np.uint64((x * 0x1E3779B97F4A7C15 + y * 0x42B2AE3D27D4EB4F + z * 0x165667B19E3779F9) >> 36 & mask)
    while index[slot, 3] >= 0 and (index[slot, 0] != x or index[slot, 1] != y or index[slot, 2] != z):
        slot = np.uint64(np.int64(slot) + 1 & mask)
    return slot


@inlined
def enter(index: np.ndarray, x: int, y: int, z: int, value: int) -> int:
    """The value at a position, which becomes `value` if the position is new."""
    slot = slot_of(index, x, y, z)
    if index[slot, 3] < 0:
        index[slot, 0], index[slot, 1], index[slot, 2], index[slot, 3] = x, y, z, value
    return index[slot, 3]


@compiled
def _number(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Number the distinct positions as they come: the hash table, each position's number, each number's first row."""
    index = empty_index(len(positions))
    numbers, firsts, count = np.empty(len(positions), np.int32), np.empty(len(positions), np.int32), 0
    for row in range(len(positions)):
        numbers[row] = enter(index, positions[row, 0], positions[row, 1], positions[row, 2], count)
        if numbers[row] == count:
            firsts[count] = row
            count += 1
    return index, numbers, firsts[:count]


@compiled
def _find(
    start: int,
    stop: int,
    index: np.ndarray,
    positions: np.ndarray,
    steps: np.ndarray,
    tried: np.ndarray,
    found: np.ndarray,
) -> None:
    for row in range(np.uint64(start), np.uint64(stop)):
        x, y, z = positions[row, 0], positions[row, 1], positions[row, 2]
        for step in tried:
            number = index[slot_of(index, x + steps[step, 0], y + steps[step, 1], z + steps[step, 2]), 3]
            found[row, step] = min(np.uint32(number), found[row, step])


@cache
def steps_around(dimensions: int) -> np.ndarray:
    """The rows of AROUND that stay within a grid of that many dimensions."""
    return np.flatnonzero(~AROUND[:, : 3 - dimensions].any(axis=1))


def holders_of(nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For (..., 3) nodes in or beside a brick: the row of AROUND that has each, and its index there."""
    return (nodes // SIDE + 1) @ [9, 3, 1], nodes % SIDE @ [64, 8, 1]


@inlined
def extent(nodes: int) -> tuple[int, int]:
    """The planes (along x) and the lines in each (along y) of a brick with that many nodes."""
    return max(1, nodes // SIDE**2), min(SIDE, nodes // SIDE)


@dataclass(frozen=True, eq=False)
class Bricks:
    """A set of bricks in order of position, so that nothing depends on the order in which rows came."""

    positions: np.ndarray
    """(bricks, 3) int32."""
    dimensions: int

    @classmethod
    def gather(cls, positions: np.ndarray, dimensions: int) -> tuple["Bricks", np.ndarray]:
        """The distinct bricks among some positions, and which of them each position is."""
        _, numbers, firsts = _number(positions)
        distinct = positions[firsts]
        order = np.lexsort(distinct.T[::-1])
        rank = np.empty(len(order), np.int32)
        rank[order] = np.arange(len(order))
        return cls(distinct[order], dimensions), rank[numbers]

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def nodes_each(self) -> int:
        return SIDE**self.dimensions

    @cached_property
    def _index(self) -> np.ndarray:
        return _number(self.positions)[0]

    def around(self, positions: np.ndarray) -> np.ndarray:
        """(positions, 27): which of these bricks lies at each step of AROUND from each position."""
        return self._at_steps(positions, AROUND, steps_around(self.dimensions))

    def at(self, positions: np.ndarray) -> np.ndarray:
        """Which of these bricks lies at each position."""
        return self._at_steps(positions, np.zeros((1, 3), np.int32), np.zeros(1, np.int64))[:, 0]

    def _at_steps(self, positions: np.ndarray, steps: np.ndarray, tried: np.ndarray) -> np.ndarray:
        found = np.full((len(positions), len(steps)), len(self), np.uint32)
        in_parts(_find, len(positions), ROWS_WORTH_A_THREAD // len(tried), self._index, positions, steps, tried, found)
        return found

    @cached_property
    def neighbours(self) -> np.ndarray:
        return self.around(self.positions)

    def node_positions(self, nodes: np.ndarray) -> np.ndarray:
        """(nodes, 3) positions, in cells, of nodes numbered through all the bricks."""
        brick, node = np.divmod(nodes, self.nodes_each)
        return self.positions[brick].astype(np.int64) * SIDE + np.column_stack([node >> 6, node >> 3 & 7, node & 7])
