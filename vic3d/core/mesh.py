"""Marching cubes over bricks, so that a mesh costs what its surface needs, however large its box."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vic3d.core.blocks import BLOCK
from vic3d.core.bricks import SIDE, empty_index, enter
from vic3d.core.cases import MOST_TRIANGLES, triangle_table
from vic3d.core.integrals import Integrals
from vic3d.core.threads import compiled

_STRIDES = np.array([BLOCK * BLOCK, BLOCK, 1])
_CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T @ _STRIDES
_EDGE_STARTS = _CORNERS.repeat(3).astype(np.uint32)
_NODES = np.indices((BLOCK,) * 3, np.int8).reshape(3, -1).T.copy()
_MARGIN = 0.004
"""Vertices keep this share of an edge from its ends, or a level equal to a node's value would make some coincide."""


@dataclass(frozen=True, eq=False)
class Mesh:
    """A closed surface that faces outwards.

    A solid of one or two dimensions is drawn a little thick along the axes that it lacks, which come last. Its
    `volume` is its length or area, and its `area` the number of its ends or its perimeter.
    """

    vertices: np.ndarray
    """(n, 3) float64."""
    faces: np.ndarray
    """(m, 3) int32."""
    dimensions: int = 3

    @classmethod
    def empty(cls, dimensions: int = 3) -> "Mesh":
        return cls(np.empty((0, 3)), np.empty((0, 3), np.int32), dimensions)

    @classmethod
    def join(cls, meshes: Sequence["Mesh"]) -> "Mesh":
        if len(meshes) < 2:
            return meshes[0] if meshes else cls.empty()
        firsts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes], dtype=np.int32)
        faces = np.concatenate([mesh.faces + first for mesh, first in zip(meshes, firsts, strict=False)])
        return cls(np.concatenate([mesh.vertices for mesh in meshes]), faces, meshes[0].dimensions)

    @cached_property
    def volume(self) -> float:
        if self.dimensions > 1:
            return self.integrals.volume if self.dimensions == 3 else self.integrals.shadow
        ends = np.sort(self.vertices[self._in_middle, 0])
        return float((ends[1::2] - ends[::2]).sum())

    @cached_property
    def area(self) -> float:
        if self.dimensions == 3:
            return self.integrals.area
        if self.dimensions == 1:
            return float(self._in_middle.sum())
        edges = np.stack([self.faces, np.roll(self.faces, 1, axis=1)], axis=-1).reshape(-1, 2)
        rim = self.vertices[edges[self._in_middle[edges].all(axis=1)]]
        return float(np.linalg.norm(rim[:, 0] - rim[:, 1], axis=1).sum()) / 2

    @property
    def _in_middle(self) -> np.ndarray:
        return np.count_nonzero(self.vertices[:, self.dimensions :], axis=1) == 0

    def face_normals(self) -> np.ndarray:
        return _unit(self._across())

    def vertex_normals(self) -> np.ndarray:
        """The mean over a vertex's faces, by their areas."""
        corners = self.faces.T.ravel()
        sums = [np.bincount(corners, np.tile(part, 3), len(self.vertices)) for part in self._across().T]
        return _unit(np.column_stack(sums))

    def _across(self) -> np.ndarray:
        first, second, third = (self.vertices[corner] for corner in self.faces.T)
        return np.cross(second - first, third - first)

    @cached_property
    def integrals(self) -> Integrals:
        return Integrals.of(self.vertices, self.faces)


def _unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.divide(vectors, lengths, out=np.tile([0.0, 0.0, 1.0], (len(vectors), 1)), where=lengths > 0)


def march(
    positions: np.ndarray,
    values: np.ndarray,
    solids: np.ndarray,
    levels: np.ndarray,
    origin: np.ndarray,
    cell: np.ndarray,
) -> list[Mesh]:
    """Mesh some solids at once, in a grid with a node at `origin`.

    `values` and `solids` are (bricks, 9 * 9 * 9): for the brick at each of `positions` and one more layer, a node's
    value and the solid that it is in, or -1. Solid i's surface is where the value is `levels[i]`, and no cell may have
    corners in two solids. Along an axis that the grid lacks only layer 1 is inside, and the values beside it are NaN.
    """
    dimensions = len(origin)
    thickness = np.full(3 - dimensions, np.exp(np.log(cell).mean()))
    shift, size = np.concatenate([np.zeros(3 - dimensions), origin]), np.concatenate([thickness, cell])
    table = triangle_table()
    cells, starts = _surface_cells(solids, len(levels), table)
    meshes = []
    for solid, level in enumerate(levels):
        own = cells[starts[solid] : starts[solid + 1]]
        meshes.append(Mesh(*_stitch(own, positions, values, level, table, shift, size, dimensions), dimensions))
    return meshes


@compiled
def _surface_cells(solids: np.ndarray, count: int, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells that a surface crosses, as rows of brick, node and case, grouped by solid; and where each starts."""
    found, total, starts = np.empty((len(solids) * SIDE**3, 4), np.int32), 0, np.zeros(count + 2, np.int64)
    last = BLOCK**3 - _CORNERS[7]
    cases = np.empty(last, np.int32)
    for brick in range(len(solids)):
        block = solids[brick]
        cases[:] = 0
        for corner in range(8):
            step = np.uint64(_CORNERS[corner])
            for node in range(np.uint64(last)):
                cases[node] |= np.int32(block[node + step] >= 0) << np.int32(corner)
        for node in range(last):
            if table[cases[node], 0] >= 0 and node % BLOCK < SIDE and node // BLOCK % BLOCK < SIDE:
                solid = -1
                for corner in range(8):
                    solid = max(solid, block[node + _CORNERS[corner]])
                found[total, 0], found[total, 1], found[total, 2], found[total, 3] = brick, node, cases[node], solid
                starts[solid + 2] += 1
                total += 1
    for solid in range(count):
        starts[solid + 2] += starts[solid + 1]
    cells = np.empty((total, 3), np.int32)
    for row in range(total):
        slot = starts[found[row, 3] + 1]
        starts[found[row, 3] + 1] += 1
        cells[slot, 0], cells[slot, 1], cells[slot, 2] = found[row, 0], found[row, 1], found[row, 2]
    return cells, starts


@compiled
def _stitch(
    cells: np.ndarray,
    positions: np.ndarray,
    values: np.ndarray,
    level: float,
    table: np.ndarray,
    origin: np.ndarray,
    cell: np.ndarray,
    dimensions: int,
) -> tuple[np.ndarray, np.ndarray]:
    """One solid's vertices and faces. A vertex is found again by its edge's place in the whole grid."""
    index, vertices, count = empty_index(3 * len(cells)), np.empty((12 * len(cells), 3)), 0
    faces, corners, flat = np.empty(3 * MOST_TRIANGLES * len(cells), np.int32), 0, 3 - dimensions
    known = np.empty(3 * len(_CORNERS), np.int32)
    for row in range(len(cells)):
        brick, first, case = np.uint32(cells[row, 0]), np.uint32(cells[row, 1]), np.uint32(cells[row, 2])
        known[:] = -1
        for slot in range(3 * MOST_TRIANGLES):
            if table[case, slot] < 0:
                break
            edge = np.uint8(table[case, slot])
            if known[edge] < 0:
                node, axis = first + _EDGE_STARTS[edge], edge % 3
                x = np.int64(positions[brick, 0]) * SIDE + _NODES[node, 0]
                y = np.int64(positions[brick, 1]) * SIDE + _NODES[node, 1]
                z = np.int64(positions[brick, 2]) * SIDE + _NODES[node, 2]
                known[edge] = enter(index, np.int32(x), np.int32(y), np.int32(3 * z + axis), count)
                if known[edge] == count:
                    low, high = np.float64(values[brick, node]), np.float64(values[brick, node + _STRIDES[axis]])
                    along = 0.5 if axis < flat else min(max((level - low) / (high - low), _MARGIN), 1 - _MARGIN)
                    for k, whole in enumerate((x, y, z)):
                        # Turning the axes round puts those that the grid lacks last, and keeps the faces outward.
                        vertices[count, k - flat] = origin[k] + (whole - (k < flat) + along * (k == axis)) * cell[k]
                    count += 1
            faces[corners] = known[edge]
            corners += 1
    return vertices[:count].copy(), faces[:corners].copy().reshape(-1, 3)
