"""What a solid is like: its size, roundness, principal axes and topology, from its mesh."""

from dataclasses import dataclass

import numpy as np

from vic3d.analysis.moments import Moments
from vic3d.core.mesh import Mesh
from vic3d.core.solids import Solid

BALLS = {1: 2.0, 2: np.pi, 3: 4 * np.pi / 3}
"""The volume of a ball of radius 1, by its dimensions."""


@dataclass(frozen=True, eq=False)
class Shape:
    """In the axes' units. In two dimensions the volume is an area, and the area a perimeter."""

    volume: float
    area: float
    sphericity: float
    """The area of a ball of the same volume, over the solid's own: 1 for a ball, and less for all else."""
    moments: Moments | None
    """The centre and the principal axes; None for an empty solid."""
    pieces: int
    holes: int
    """Tunnels right through, as in a ring."""
    cavities: int
    """Closed hollows, as in a shell."""

    @classmethod
    def of(cls, mesh: Mesh) -> "Shape":
        if not len(mesh.faces):
            return cls(0.0, 0.0, np.nan, None, 0, 0, 0)
        return cls(mesh.volume, mesh.area, sphericity(mesh), Moments.of(mesh), *_topology(mesh))

    def row(self, axes: tuple[str, ...]) -> dict[str, float | int]:
        """The measures by name, for a table."""
        names = "volume", "area", "sphericity", "pieces", "holes", "cavities"
        row = {name: getattr(self, name) for name in names}
        if self.moments:
            row |= {f"centre_{axis}": float(at) for axis, at in zip(axes, self.moments.centre, strict=True)}
            row |= {f"axis_{number}": float(length) for number, length in enumerate(self.moments.lengths, 1)}
            for number, direction in enumerate(self.moments.directions.T, 1):
                forward = direction * np.sign(direction[np.abs(direction).argmax()])
                row |= {f"axis_{number}_{axis}": float(part) for axis, part in zip(axes, forward, strict=True)}
        return row


def shape_of(solid: Solid) -> Shape:
    """The measures of any solid."""
    return Shape.of(solid.mesh)


def sphericity(mesh: Mesh) -> float:
    dimensions = mesh.dimensions
    radius = (mesh.volume / BALLS[dimensions]) ** (1 / dimensions)
    return float(dimensions * mesh.volume / radius / mesh.area)


def _topology(mesh: Mesh) -> tuple[int, int, int]:
    """Pieces, holes and cavities. A shell that faces inwards is a cavity's, and each has V - F / 2 = 2 - 2 holes."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    faces, size = mesh.faces, len(mesh.vertices)
    edges = coo_array((np.ones(faces.size, bool), (faces.ravel(), np.roll(faces, 1, axis=1).ravel())), (size, size))
    shells, shell = connected_components(edges, directed=False)
    anchors = mesh.vertices[np.unique(shell, return_index=True)[1]]
    a, b, c = (mesh.vertices - anchors[shell])[faces.T]
    cavities = int((np.bincount(shell[faces[:, 0]], np.einsum("ij,ij->i", a, np.cross(b, c))) < 0).sum())
    return shells - cavities, shells - (size - len(faces) // 2) // 2, cavities
