"""The solids of a cut, taken together."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from vic3d.core.cut import Cut
from vic3d.core.field_tree import FieldTree, Reading
from vic3d.core.mesh import Mesh
from vic3d.core.surfaces import meshes_of

if TYPE_CHECKING:
    from scipy.spatial import KDTree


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
