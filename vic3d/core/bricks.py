"""Bricks of 8 nodes a side, found by a hash of their integer position.

A grid of one or two dimensions is the last one or two axes of a 3-D grid, so its bricks hold 8 or 64 nodes. Node
(x, y, z) of a brick is at index 64x + 8y + z. A brick that does not exist is -1, and arrays with a row per brick end in
one empty row more, so that loops may index with -1 instead of testing for it.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from vic3d.core.threads import BRICKS_WORTH_A_THREAD, compiled, in_parts, inlined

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
def slot_of(index: np.ndarray, x: int, y: int, z: int) -> int:
    """The row of a hash table that holds a position, or else the free one where it belongs."""
    mask = len(index) - 1
    slot = ((x * 0x1E3779B97F4A7C15 + y * 0x42B2AE3D27D4EB4F + z * 0x165667B19E3779F9) >> 36) & mask
    while index[slot, 3] >= 0 and (index[slot, 0] != x or index[slot, 1] != y or index[slot, 2] != z):
        slot = (slot + 1) & mask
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
def _find_around(
    start: int, stop: int, index: np.ndarray, positions: np.ndarray, steps: np.ndarray, found: np.ndarray
) -> None:
    for row in range(start, stop):
        x, y, z = positions[row, 0], positions[row, 1], positions[row, 2]
        for step in steps:
            found[row, step] = index[slot_of(index, x + AROUND[step, 0], y + AROUND[step, 1], z + AROUND[step, 2]), 3]


@cache
def steps_around(dimensions: int) -> np.ndarray:
    """The rows of AROUND that stay within a grid of that many dimensions."""
    return np.flatnonzero(~AROUND[:, : 3 - dimensions].any(axis=1))


@cache
def halo(dimensions: int, below: int) -> np.ndarray:
    """Where to fetch a brick's nodes with one more layer above, and `below` layers (0 or 1) beneath.

    A row per node: the row of AROUND that has it, its index there, and its index in a cube of 9 + below nodes a side.
    Along an axis that the grid lacks, the one layer of nodes is layer 1 of the cube.
    """
    flat = 3 - dimensions
    axes = [[0]] * flat + [range(-below, SIDE + 1)] * dimensions
    nodes = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 3)
    side = SIDE + 1 + below
    cube = (nodes + ([1] * flat + [below] * dimensions)) @ [side * side, side, 1]
    return np.column_stack([(nodes // SIDE + 1) @ [9, 3, 1], nodes % SIDE @ [64, 8, 1], cube]).astype(np.uint16)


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
        """(positions + 1, 27): which of these bricks lies at each step of AROUND from each position."""
        found = np.full((len(positions) + 1, len(AROUND)), -1, np.int32)
        steps = steps_around(self.dimensions)
        in_parts(_find_around, len(positions), 20 * BRICKS_WORTH_A_THREAD, self._index, positions, steps, found)
        return found

    @cached_property
    def neighbours(self) -> np.ndarray:
        return self.around(self.positions)

    def node_positions(self, nodes: np.ndarray) -> np.ndarray:
        """(nodes, 3) positions, in cells, of nodes numbered through all the bricks."""
        brick, node = np.divmod(nodes, self.nodes_each)
        return self.positions[brick].astype(np.int64) * SIDE + np.column_stack([node >> 6, node >> 3 & 7, node & 7])
