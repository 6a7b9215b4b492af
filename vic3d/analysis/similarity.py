"""How alike two solids are, wherever they lie and however they are turned."""

from dataclasses import dataclass

import numpy as np

from vic3d.analysis.moments import Moments
from vic3d.analysis.shape import BALLS, sphericity
from vic3d.core.mesh import Mesh
from vic3d.core.solids import Solid
from vic3d.errors import UserError

_SHARES = (np.arange(12) + 0.5) / 12


@dataclass(frozen=True, eq=False)
class Signature:
    """Sums over a solid's mesh that no shift, turn or mirror changes. Where the axes' units differ, in bandwidths."""

    form: np.ndarray
    """Free of size: the proportions of the principal axes, how much of their ellipsoid is filled, the sphericity,
    and the quantiles of the surface's distance from the centre."""
    size: float
    """The root mean square of the principal half-axes."""
    dimensions: int
    unit_name: str

    @classmethod
    def of(cls, solid: Solid) -> "Signature":
        dimensions = solid.dimensions
        if not len(solid.faces):
            raise UserError(f"{solid!r} is empty, so it has no shape to compare.")
        mesh = Mesh(solid.vertices / np.append(solid.unit, [1] * (3 - dimensions)), solid.faces, dimensions)
        moments = Moments.of(mesh)
        size = float(np.sqrt(np.mean(moments.lengths**2)))
        filled = mesh.volume / (BALLS[dimensions] * moments.lengths.prod())
        radii = _radii(mesh, moments.centre) / size
        form = [*moments.lengths / size, filled, sphericity(mesh), *radii * 2 / np.sqrt(len(radii))]
        return cls(np.array(form), size, dimensions, solid.distance_unit)

    def likeness(self, other: "Signature", size: bool = False) -> float:
        """From 1 for the same shape towards 0; 0 in other dimensions. With `size`, a larger copy is less alike."""
        if self.dimensions != other.dimensions:
            return 0.0
        if size and self.unit_name != other.unit_name:
            raise UserError("One solid's size is in bandwidths and the other's is not, so compare them without size.")
        apart = np.hypot(np.linalg.norm(self.form - other.form), np.log(self.size / other.size) if size else 0)
        return float(np.exp(-apart))


def similarity(one: Solid, other: Solid, *, size: bool = False) -> float:
    """How alike two solids' shapes are, from 0 to 1. Position and rotation never count; size does if asked for."""
    return Signature.of(one).likeness(Signature.of(other), size)


def _radii(mesh: Mesh, centre: np.ndarray) -> np.ndarray:
    corners = mesh.vertices[mesh.faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    # The lids that give a flat solid its thickness face along the axes that it lacks, and so weigh nothing.
    weights = np.linalg.norm(normals[:, : mesh.dimensions], axis=1)
    radii = np.linalg.norm(corners.mean(axis=1)[:, : mesh.dimensions] - centre, axis=1)
    return np.quantile(radii, _SHARES, weights=weights, method="inverted_cdf")
