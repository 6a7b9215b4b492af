"""The 256 cases of marching cubes, derived from one rule rather than listed.

Corner (x, y, z) of a cell is bit 4x + 2y + z of its case. An edge is 3 * its lower corner + its axis. On each face the
surface cuts off every run of outside corners, so inside corners that share a face are joined, and two cells always
agree about the face between them. Two opposite corners that are alone inside get a tube. So all inside corners of a
cell are joined, as they are in the tree.
"""

from functools import cache

import numpy as np

MOST_TRIANGLES = 6
_BIT = (4, 2, 1)
_OPPOSITES = [1 << corner | 1 << 7 - corner for corner in range(4)]


def _faces() -> list[list[int]]:
    """Each face's corners, anticlockwise as seen from outside the cell."""
    faces = []
    for axis in range(3):
        u, v = _BIT[(axis + 1) % 3], _BIT[(axis + 2) % 3]
        faces += [[0, v, u + v, u], [_BIT[axis] + corner for corner in (0, u, u + v, v)]]
    return faces


def _edge(one: int, other: int) -> int:
    return 3 * min(one, other) + _BIT.index(one ^ other)


def _loops(case: int, faces: list[list[int]]) -> list[list[int]]:
    """The closed paths, from edge to edge, in which the surface meets the cell's faces."""
    following = {}
    for face in faces:
        for side in range(4):
            if case >> face[side] & 1 and not case >> face[side - 1] & 1:
                back = next(step for step in range(2, 5) if case >> face[side - step] & 1)
                following[_edge(face[side], face[side - 1])] = _edge(face[side - back], face[side - back + 1])
    loops = []
    while following:
        loop = [min(following)]
        while (edge := following.pop(loop[-1])) != loop[0]:
            loop.append(edge)
        loops.append(loop)
    return loops


def _fan(loop: list[int], rims: list[set[int]]) -> list[int]:
    # A diagonal that lay in a face could be drawn by the next cell too, and would then have four triangles.
    turns = (loop[first:] + loop[:first] for first in range(len(loop)))
    fan = next(turn for turn in turns if not any({turn[0], far} <= rim for far in turn[2:-1] for rim in rims))
    return [edge for corner in range(1, len(fan) - 1) for edge in (fan[0], fan[corner], fan[corner + 1])]


def _half_tube(loop: list[int], other: list[int]) -> list[int]:
    """From each side of a loop round one corner, to the edge of the opposite corner that runs along the third axis."""
    across = {edge % 3: edge for edge in other}
    return [edge for side in range(3) for edge in (loop[side - 2], loop[side - 1], across[loop[side] % 3])]


@cache
def triangle_table() -> np.ndarray:
    """(256, 19): for each case, three edges a triangle, facing outwards, and then -1."""
    faces = _faces()
    rims = [{_edge(face[side], face[side - 1]) for side in range(4)} for face in faces]
    table = np.full((256, 3 * MOST_TRIANGLES + 1), -1, np.int8)
    for case in range(256):
        loops = _loops(case, faces)
        if case in _OPPOSITES:
            edges = _half_tube(*loops) + _half_tube(*loops[::-1])
        else:
            edges = [edge for loop in loops for edge in _fan(loop, rims)]
        table[case, : len(edges)] = edges
    return table
