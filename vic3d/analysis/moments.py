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
        whole, dimensions = mesh.integrals, mesh.dimensions
        variances, directions = np.linalg.eigh(whole.covariance[:dimensions, :dimensions])
        lengths = np.sqrt((dimensions + 2) * np.maximum(variances[::-1], 0))
        return cls(whole.centre[:dimensions], directions[:, ::-1], lengths)
