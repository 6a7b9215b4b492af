"""Solids: functions that are positive inside, zero on the surface and negative outside."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from vic3d.core.cut import Cut
from vic3d.core.field_tree import FieldTree, Reading
from vic3d.core.mesh import Mesh
from vic3d.core.surfaces import meshes_of
from vic3d.errors import UserError

if TYPE_CHECKING:
    import pyvista
    from scipy.spatial import KDTree


class Solid(ABC):
    """Points, vertices and measures are in the units of the axes."""

    @abstractmethod
    def __call__(self, points: ArrayLike) -> np.ndarray:
        """The solid's function at (n, dimensions) points."""

    @property
    @abstractmethod
    def mesh(self) -> Mesh: ...

    def contains(self, points: ArrayLike) -> np.ndarray:
        return self(points) >= 0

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


@dataclass(frozen=True, eq=False)
class CutSolids:
    """All the solids of a cut, and what is best worked out for all at once."""

    field_tree: FieldTree
    cut: Cut

    @cached_property
    def meshes(self) -> list[Mesh]:
        return meshes_of(self.field_tree, self.cut)

    def nearest(self, points: np.ndarray, reading: Reading) -> np.ndarray:
        """For each point, the solid that its basin drains to, else the nearest in bandwidths; -1 if it is NaN."""
        found = self.cut.drains_to[reading.basin]
        astray = np.flatnonzero((found < 0) & ~np.isnan(points[:, 0]))
        if len(astray) and len(self.cut):
            surface, solids = self._surface
            grid = self.field_tree.grid
            # So far out, every solid is as near as rounding can tell, and a square could overflow.
            places = np.clip((points[astray] - grid.origin) / grid.bandwidth, -1e100, 1e100)
            found[astray] = solids[surface.query(places, workers=-1)[1]]
        return found

    @cached_property
    def _surface(self) -> tuple["KDTree", np.ndarray]:
        """The meshes' vertices in bandwidths, and the solid of each."""
        from scipy.spatial import KDTree

        grid = self.field_tree.grid
        vertices = np.concatenate([mesh.vertices[:, : grid.dimensions] for mesh in self.meshes])
        solids = np.repeat(np.arange(len(self.cut)), [len(mesh.vertices) for mesh in self.meshes])
        places = (vertices - grid.origin) / grid.bandwidth
        return KDTree(places, leafsize=32, balanced_tree=False), solids


@dataclass(frozen=True, eq=False)
class ClusterSolid(Solid):
    """One cluster: a solid of a cut, or several that were merged."""

    solids: CutSolids
    members: Sequence[int]

    def __call__(self, points: ArrayLike) -> np.ndarray:
        """The density less the threshold. In other solids, where that would be positive, it is negated."""
        field_tree, cut = self.solids.field_tree, self.solids.cut
        reading = field_tree.read_points(as_points(points, field_tree.grid.dimensions))
        owner = cut.owner[reading.basin]
        own = np.isin(owner, self.members)
        excess = reading.density - cut.thresholds[np.where(own, owner, self.members[0])]
        return np.where(own, excess, np.minimum(-np.abs(excess), -np.finfo(float).tiny))

    @cached_property
    def mesh(self) -> Mesh:
        return Mesh.join([self.solids.meshes[member] for member in self.members])

    def __repr__(self) -> str:
        return f"ClusterSolid(threshold={self.solids.cut.thresholds[self.members[0]]:.4g})"


def as_points(points: ArrayLike, dimensions: int) -> np.ndarray:
    """A user's points as an (n, dimensions) array."""
    array = np.asarray(points, dtype=np.float64)
    if array.ndim == 1 and (dimensions == 1 or len(array) == dimensions):
        array = array.reshape(-1, dimensions)
    if array.ndim != 2 or array.shape[1] != dimensions:
        raise UserError(f"Points need one coordinate for each of {dimensions} axes, but have shape {array.shape}.")
    return array
