"""Distances to a mesh."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from vic3d.core.mesh import Mesh
from vic3d.core.threads import compiled

if TYPE_CHECKING:
    from scipy.spatial import KDTree

_Vector = tuple[float, float, float]


@dataclass(frozen=True, eq=False)
class Surface:
    """A mesh in which `unit` along each axis is a distance of 1. Of a flat solid, only the outline counts."""

    mesh: Mesh
    unit: np.ndarray

    def distances(self, points: np.ndarray, limit: float = np.inf) -> np.ndarray:
        """From each point to the triangles around its nearest vertex, or `limit` if that is less."""
        places, distances = self._places(points), np.full(len(points), float(limit))
        if len(self._triangles):
            used, tree = self._tree
            nearest = tree.query(places, distance_upper_bound=limit + self.coarseness)[1]
            near = np.flatnonzero(nearest < len(used))
            found = _distances(places[near], used[nearest[near]], *self._fans, self._vertices, self._triangles)
            distances[near] = np.minimum(found, limit)
        return distances

    def has_vertex_within(self, points: np.ndarray) -> np.ndarray:
        """Whether there is a vertex within a unit of each point along every axis."""
        return self._tree[1].query(self._places(points), p=np.inf, distance_upper_bound=1)[0] < np.inf

    @cached_property
    def points(self) -> np.ndarray:
        """The vertices that count, in the axes' units."""
        return self.mesh.vertices[self._tree[0], : self.mesh.dimensions]

    @cached_property
    def coarseness(self) -> float:
        """The longest edge."""
        corners = self._vertices[self._triangles]
        return float(np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(initial=0))

    def _places(self, points: np.ndarray) -> np.ndarray:
        places, dimensions = np.zeros((len(points), 3)), self.mesh.dimensions
        # So far out nothing is near, and a square could overflow.
        places[:, :dimensions] = np.clip(points[:, :dimensions] / self.unit, -1e100, 1e100)
        return places

    @cached_property
    def _vertices(self) -> np.ndarray:
        return self._places(self.mesh.vertices)

    @cached_property
    def _triangles(self) -> np.ndarray:
        """For a flat solid, the edges or ends of its outline, as triangles with repeated corners."""
        faces = self.mesh.faces
        on_outline = np.count_nonzero(self.mesh.vertices[:, self.mesh.dimensions :], axis=1)[faces] == 0
        repeated = np.take_along_axis(faces, on_outline.argmax(axis=1)[:, None], axis=1)
        return np.where(on_outline, faces, repeated)[on_outline.any(axis=1)]

    @cached_property
    def _tree(self) -> tuple[np.ndarray, "KDTree"]:
        from scipy.spatial import KDTree

        used = np.flatnonzero(np.bincount(self._triangles.ravel()))
        return used, KDTree(self._vertices[used], leafsize=32, balanced_tree=False, compact_nodes=False)

    @cached_property
    def _fans(self) -> tuple[np.ndarray, np.ndarray]:
        """The triangles in order of the vertices that they touch, and where each vertex's start."""
        corners = self._triangles.ravel()
        return np.argsort(corners) // 3, np.append(0, np.cumsum(np.bincount(corners)))


@compiled
def _distances(
    places: np.ndarray,
    nearest: np.ndarray,
    fans: np.ndarray,
    starts: np.ndarray,
    vertices: np.ndarray,
    triangles: np.ndarray,
) -> np.ndarray:
    squares = np.full(len(places), np.inf)
    for row in range(len(places)):
        for face in fans[starts[nearest[row]] : starts[nearest[row] + 1]]:
            a = _minus(vertices[triangles[face, 0]], places[row])
            b = _minus(vertices[triangles[face, 1]], places[row])
            c = _minus(vertices[triangles[face, 2]], places[row])
            squares[row] = min(squares[row], _square_to_triangle(a, b, c))
    return np.sqrt(squares)


@compiled
def _square_to_triangle(a: _Vector, b: _Vector, c: _Vector) -> float:
    """The square of the distance from the origin."""
    normal = _cross(_minus(b, a), _minus(c, a))
    if min(_dot(_cross(a, b), normal), _dot(_cross(b, c), normal), _dot(_cross(c, a), normal)) > 0:
        return _dot(a, normal) ** 2 / _dot(normal, normal)
    return min(_square_to_edge(a, b), _square_to_edge(b, c), _square_to_edge(c, a))


@compiled
def _square_to_edge(a: _Vector, b: _Vector) -> float:
    edge = _minus(a, b)
    share = min(max(_dot(a, edge) / max(_dot(edge, edge), 1e-300), 0.0), 1.0)
    foot = _minus(a, (share * edge[0], share * edge[1], share * edge[2]))
    return _dot(foot, foot)


@compiled
def _minus(a: _Vector | np.ndarray, b: _Vector | np.ndarray) -> _Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@compiled
def _dot(a: _Vector, b: _Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def _cross(a: _Vector, b: _Vector) -> _Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
