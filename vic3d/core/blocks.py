"""A brick's values together with the layers of nodes beside it, so that a node's neighbours lie at fixed offsets."""

from functools import cache

import numpy as np

from vic3d.core.bricks import SIDE, holders_of
from vic3d.core.lines import load, store
from vic3d.core.threads import inlined

BLOCK = SIDE + 1
"""A block is the corners of a brick's cells: its nodes, and one more layer above. Node (x, y, z) is 81x + 9y + z."""
CUBE = SIDE + 2
"""A cube has a layer beneath as well. Node (x, y, z) is 100x + 10y + z + 111, whatever the grid's dimensions."""


@cache
def lines_of(dimensions: int, side: int) -> np.ndarray:
    """Where to fetch a block or a cube. A row a line: the row of AROUND that has it, its index there, and here."""
    below = side - BLOCK
    axes = [[0]] * (3 - dimensions) + [range(-below, BLOCK)] * (dimensions - 1) + [[0]]
    nodes = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 3)
    places = *holders_of(nodes), (nodes + below) @ [side * side, side, 1]
    return np.column_stack(places).astype(np.uint16)


@inlined
def fetch(values: np.ndarray, around: np.ndarray, brick: int, lines: np.ndarray, target: np.ndarray, at: int) -> None:
    """Copy the block or the cube of a brick into the flat `target`, from `at` on."""
    size, is_cube = values.shape[1], lines[0, 2] > 0
    for line in range(len(lines)):
        step, node, place = lines[line, 0], lines[line, 1], np.uint64(at + lines[line, 2])
        store(target, place, load(values, around[brick, step] * size + node))
        target[place + np.uint64(SIDE)] = values[around[brick, step + np.uint64(1)], node]
        if is_cube:
            target[place - np.uint64(1)] = values[around[brick, step - np.uint64(1)], node + np.uint64(SIDE - 1)]
