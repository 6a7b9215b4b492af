"""Many solids as one set of triangles, which is far quicker to draw than one each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vic3d.core.mesh import Mesh
from vic3d.scene.box import Box


@dataclass(frozen=True, eq=False)
class Surface:
    vertices: np.ndarray
    """In the scene's units."""
    faces: np.ndarray
    owners: np.ndarray
    """The cluster of each vertex."""

    @classmethod
    def of(cls, meshes: Sequence[Mesh], owners: Sequence[int] | np.ndarray, box: Box) -> "Surface":
        whole = Mesh.join(meshes)
        counts = np.array([len(mesh.vertices) for mesh in meshes], int)
        return cls(box.to_scene(whole.vertices), whole.faces, np.repeat(np.asarray(owners, np.int64), counts))

    @cached_property
    def normals(self) -> np.ndarray:
        return Mesh(self.vertices, self.faces).vertex_normals().astype(np.float32)

    def within(self, triangles: int | None) -> "Surface":
        """With about so many triangles at most, by joining the vertices that share a cell of a coarser grid."""
        if triangles is None or len(self.faces) <= triangles:
            return self
        few = self.faces[:: 1 + len(self.faces) // 2000]
        edge = np.abs(self.vertices[few[:, 0]] - self.vertices[few[:, 1]]).mean(axis=0)
        cells = np.floor(self.vertices / (2 * edge * np.sqrt(len(self.faces) / triangles) + 1e-9)).astype(np.int64)
        keys = cells @ np.array([1 << 32, 1 << 16, 1]) + (self.owners << 48)
        _, firsts, joined = np.unique(keys, return_index=True, return_inverse=True)
        vertices = (
            np.column_stack([np.bincount(joined, part) for part in self.vertices.T]) / np.bincount(joined)[:, None]
        )
        faces = joined.astype(np.int32)[self.faces]
        whole = (faces[:, 0] != faces[:, 1]) & (faces[:, 1] != faces[:, 2]) & (faces[:, 2] != faces[:, 0])
        return Surface(vertices.astype(np.float32), faces[whole], self.owners[firsts])
