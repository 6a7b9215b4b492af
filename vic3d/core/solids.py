"""Solids: functions that are positive inside, zero on the surface and negative outside."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from vic3d.core.cut_solids import CutSolids
from vic3d.core.mesh import Mesh
from vic3d.errors import UserError

if TYPE_CHECKING:
    import pyvista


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
