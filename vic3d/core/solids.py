"""Solids: functions that are positive inside, zero on the surface and negative outside."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from vic3d.core.cut_solids import CutSolids
from vic3d.core.distance import Surface
from vic3d.core.mesh import Mesh
from vic3d.core.sampled import mesh_within
from vic3d.core.space import Bounds, Space
from vic3d.errors import UserError

if TYPE_CHECKING:
    import pyvista

Sides = tuple[np.ndarray, np.ndarray]
"""For each of some boxes, whether part of it may be inside a solid, and whether part may be outside."""

JUST_OUTSIDE = -np.finfo(float).tiny


@dataclass(frozen=True, eq=False, repr=False)
class Solid(ABC):
    """Points, vertices and measures are in the units of the axes.

    `a | b`, `a & b`, `a - b`, `~a` and `a.grow(distance)` are solids too. `repr` gives the solid as a query.
    """

    space: Space | None = field(default=None, kw_only=True)
    """None for a shape that has not yet met a cluster or a model."""

    @property
    @abstractmethod
    def dimensions(self) -> int: ...

    @property
    @abstractmethod
    def bounds(self) -> Bounds:
        """A box that holds the solid, infinite where the solid is."""

    @abstractmethod
    def values(self, points: np.ndarray) -> np.ndarray:
        """The function at points that are known to be a finite (n, dimensions) array."""

    @abstractmethod
    def sides(self, centres: np.ndarray, half: np.ndarray) -> Sides:
        """Of the boxes that reach `half` from each centre. It may err only towards True."""

    def holds(self, points: np.ndarray) -> np.ndarray:
        """Where `values` is not negative."""
        return self.values(points) >= 0

    def _points(self, points: ArrayLike) -> np.ndarray:
        return as_points(points, self.dimensions, self.space.axes if self.space else ())

    def __call__(self, points: ArrayLike) -> np.ndarray:
        """The solid's function at (n, dimensions) points; NaN at those that are not finite."""
        points = self._points(points)
        values, finite = np.full(len(points), np.nan), np.isfinite(points).all(axis=1)
        values[finite] = self.values(points[finite])
        return values

    def contains(self, points: ArrayLike) -> np.ndarray:
        """Whether each point is inside, or on the surface."""
        points = self._points(points)
        inside, largest = np.ones(len(points), bool), np.finfo(float).max
        for along, low, high in zip(points.T, *np.clip(self.bounds, -largest, largest), strict=True):
            inside &= (low <= along) & (along <= high)
        near = np.flatnonzero(inside)
        inside[near] = self.holds(points if len(near) == len(points) else points[near])
        return inside

    def __or__(self, other: "Solid") -> "Solid":
        from vic3d.core.algebra import Union

        return Union.of(self, other) if isinstance(other, Solid) else NotImplemented

    def __and__(self, other: "Solid") -> "Solid":
        from vic3d.core.algebra import Intersection

        return Intersection.of(self, other) if isinstance(other, Solid) else NotImplemented

    def __sub__(self, other: "Solid") -> "Solid":
        return self & ~other if isinstance(other, Solid) else NotImplemented

    def __invert__(self) -> "Solid":
        from vic3d.core.algebra import Complement

        return Complement((self,), space=self.space)

    def grow(self, distance: float) -> "Solid":
        """All within a distance of the solid; a negative one shrinks it. `distance_unit` says what it is in."""
        from vic3d.core.algebra import Grown

        return Grown((self,), distance, space=self.space)

    def placed(self, space: Space) -> "Solid":
        """The solid in some axes, unless it is in axes already."""
        if self.space is None and self.dimensions != len(space.axes):
            raise UserError(
                f"{self!r} has {self.dimensions} dimensions, but the axes are {len(space.axes)}: "
                f"{', '.join(space.axes)}."
            )
        return self if self.space else replace(self, space=space)

    @property
    def unit(self) -> np.ndarray:
        """The length along each axis that counts as a distance of 1."""
        return self.space.unit if self.space else np.ones(self.dimensions)

    @property
    def distance_unit(self) -> str:
        """Growing and gaps are in "the axes' units", or in "bandwidths" where those differ from axis to axis."""
        return self.space.unit_name if self.space else "the axes' units"

    @property
    def bounded(self) -> bool:
        return bool(np.isfinite(self.bounds).all())

    @cached_property
    def mesh(self) -> Mesh:
        return self.meshed()

    def meshed(self, detail: float = 1.0, margin: ArrayLike = 0.0) -> Mesh:
        """A mesh whose triangles, and cost, are about `detail` times the usual: 0.1 suits a drag.

        An unbounded solid is clipped to the data's box, widened by `margin`.
        """
        low, high = self.bounds
        if not self.bounded:
            if self.space is None:
                raise UserError(f"{self!r} has no end. Intersect it with a box, or place it by a model's `solid`.")
            low, high = np.maximum(low, self.space.box[0] - margin), np.minimum(high, self.space.box[1] + margin)
        return mesh_within(self, low, high, detail)

    @cached_property
    def surface(self) -> Surface:
        """For distances to the mesh, in `unit`."""
        return Surface(self.mesh, self.unit)

    @property
    def vertices(self) -> np.ndarray:
        return self.mesh.vertices

    @property
    def faces(self) -> np.ndarray:
        return self.mesh.faces

    @property
    def volume(self) -> float:
        return self.mesh.volume

    @property
    def area(self) -> float:
        return self.mesh.area

    def to_pyvista(self) -> "pyvista.PolyData":
        import pyvista

        return pyvista.PolyData.from_regular_faces(self.vertices, self.faces, deep=True)


@dataclass(frozen=True, eq=False, repr=False)
class ClusterSolid(Solid):
    """One cluster: a solid of a cut, or several that were merged."""

    solids: CutSolids
    members: Sequence[int]
    called: str | None = None
    """What stands for it in a query, such as "cluster(0)"."""

    @property
    def dimensions(self) -> int:
        return self.solids.field_tree.grid.dimensions

    @cached_property
    def bounds(self) -> Bounds:
        vertices, cell = self.vertices[:, : self.dimensions], self.solids.field_tree.grid.cell
        return vertices.min(axis=0, initial=np.inf) - cell / 8, vertices.max(axis=0, initial=-np.inf) + cell / 8

    def values(self, points: np.ndarray) -> np.ndarray:
        """The density less the threshold. In other solids, where that would be positive, it is negated."""
        cut, reading = self.solids.cut, self.solids.field_tree.read_points(points)
        owner = cut.owner[reading.basin]
        own = np.isin(owner, self.members)
        excess = reading.density - cut.thresholds[np.where(own, owner, self.members[0])]
        return np.where(own, excess, np.minimum(-np.abs(excess), JUST_OUTSIDE))

    def contains(self, points: ArrayLike) -> np.ndarray:
        """Without `bounds`, which would need the mesh."""
        return self.holds(self._points(points))

    def sides(self, centres: np.ndarray, half: np.ndarray) -> Sides:
        # The surface crosses only cells that have one of the mesh's vertices on an edge.
        reach = half + 1.01 * self.solids.field_tree.grid.cell
        crossed, inside = Surface(self.mesh, reach).has_vertex_within(centres), self.holds(centres)
        return inside | crossed, ~inside | crossed

    @cached_property
    def mesh(self) -> Mesh:
        return Mesh.join([self.solids.meshes[member] for member in self.members])

    def meshed(self, detail: float = 1.0, margin: ArrayLike = 0.0) -> Mesh:
        return self.mesh

    def __repr__(self) -> str:
        return self.called or f"ClusterSolid(threshold={self.solids.cut.thresholds[self.members[0]]:.4g})"


def as_points(points: Any, dimensions: int, axes: Sequence[str] = ()) -> np.ndarray:
    """A user's points as an (n, dimensions) array. A data frame that has all the `axes` is read by their names."""
    if axes and set(axes) <= set(getattr(points, "columns", ())):
        points = points[list(axes)]
    array = np.asarray(points, dtype=np.float64)
    if array.ndim == 1 and (dimensions == 1 or len(array) == dimensions):
        array = array.reshape(-1, dimensions)
    if array.ndim != 2 or array.shape[1] != dimensions:
        raise UserError(f"Points need one coordinate for each of {dimensions} axes, but have shape {array.shape}.")
    return array
