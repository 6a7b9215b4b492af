"""Where a solid is and how it lies: its centre and principal axes."""

from dataclasses import dataclass

import numpy as np

from vic3d.core.mesh import Mesh


@dataclass(frozen=True, eq=False)
class Moments:
    centre: np.ndarray
    directions: np.ndarray
    """A unit column for each principal axis, the longest first."""
    lengths: np.ndarray
    """The half-axes of the ellipsoid that has the same second moments."""

    @classmethod
    def of(cls, mesh: Mesh) -> "Moments":
        """By summing over the signed tetrahedra from one vertex to every face."""
        anchor, dimensions = mesh.vertices[0], mesh.dimensions
        a, b, c = (mesh.vertices - anchor)[mesh.faces.T]
        shares = np.einsum("ij,ij->i", a, np.cross(b, c))
        shares /= shares.sum()
        mean = shares @ (a + b + c) / 4
        second = sum((corner.T * shares) @ corner for corner in (a, b, c, a + b + c)) / 20
        variances, directions = np.linalg.eigh((second - np.outer(mean, mean))[:dimensions, :dimensions])
        lengths = np.sqrt((dimensions + 2) * np.maximum(variances[::-1], 0))
        return cls((anchor + mean)[:dimensions], directions[:, ::-1], lengths)
