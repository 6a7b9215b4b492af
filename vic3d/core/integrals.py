"""What a closed mesh encloses, summed over the signed tetrahedra from one of its vertices to every face."""

from dataclasses import dataclass

import numpy as np

from vic3d.core.threads import compiled, inlined


@dataclass(frozen=True, eq=False)
class Integrals:
    volume: float
    area: float
    shadow: float
    """The area of a flat solid, seen along the last axis."""
    centre: np.ndarray
    covariance: np.ndarray

    @classmethod
    def of(cls, vertices: np.ndarray, faces: np.ndarray) -> "Integrals":
        # Measured from a vertex, so that far places stay precise.
        anchor = vertices[0] if len(vertices) else np.zeros(3)
        volume, area, shadow, first, second = _sum(np.subtract(vertices, anchor, order="C"), faces)
        mean, spread = first / (volume or 1), second / (volume or 1)
        return cls(volume, area, shadow, anchor + mean, spread - np.outer(mean, mean))


@inlined
def _normal(vertices: np.ndarray, a: int, b: int, c: int, one: int, other: int) -> float:
    """A face's normal times twice its area, along the axis that is not named."""
    ab, ac = vertices[b, one] - vertices[a, one], vertices[c, one] - vertices[a, one]
    return ab * (vertices[c, other] - vertices[a, other]) - ac * (vertices[b, other] - vertices[a, other])


@compiled
def _sum(vertices: np.ndarray, faces: np.ndarray) -> tuple[float, float, float, np.ndarray, np.ndarray]:
    volume, area, shadow, first, second = 0.0, 0.0, 0.0, np.zeros(3), np.zeros((3, 3))
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        x, y, z = _normal(vertices, a, b, c, 1, 2), _normal(vertices, a, b, c, 2, 0), _normal(vertices, a, b, c, 0, 1)
        own = (vertices[a, 0] * x + vertices[a, 1] * y + vertices[a, 2] * z) / 6
        volume, area, shadow = volume + own, area + np.sqrt(x * x + y * y + z * z) / 2, shadow + abs(z) / 4
        for i in range(3):
            p, q, r = vertices[a, i], vertices[b, i], vertices[c, i]
            first[i] += own * (p + q + r) / 4
            for j in range(3):
                s, t, u = vertices[a, j], vertices[b, j], vertices[c, j]
                second[i, j] += own * (p * s + q * t + r * u + (p + q + r) * (s + t + u)) / 20
    return volume, area, shadow, first, second
