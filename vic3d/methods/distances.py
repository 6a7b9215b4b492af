"""The distances between rows.

All but the cosine are Minkowski distances. The cosine distance, 1 - cos, is half the squared Euclidean distance
between directions, so the same trees and loops serve it once the rows have been scaled to length 1.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist, pdist

from vic3d.recipe.methods import MethodSettings

_EXPONENTS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": np.inf, "cosine": 2.0}
_LIBRARY_NAMES = {2.0: "euclidean", 1.0: "cityblock", np.inf: "chebyshev"}


@dataclass(frozen=True)
class Distance:
    """A distance. Its methods take points that have been through `prepare`."""

    p: float = 2.0
    cosine: bool = False

    @classmethod
    def of(cls, settings: MethodSettings) -> Self:
        return cls(_EXPONENTS.get(settings.distance, settings.p), settings.distance == "cosine")

    @property
    def metric(self) -> dict[str, Any]:
        """The arguments that name the underlying Minkowski distance to scipy and its kin."""
        return {"metric": _LIBRARY_NAMES[self.p]} if self.p in _LIBRARY_NAMES else {"metric": "minkowski", "p": self.p}

    def prepare(self, points: np.ndarray) -> np.ndarray:
        """The points as they are, or for the cosine their directions. The origin stays where it is."""
        if not self.cosine:
            return points
        lengths = np.linalg.norm(points, axis=1, keepdims=True)
        return points / np.where(lengths > 0, lengths, 1.0)

    def from_minkowski(self, lengths: Any) -> Any:
        return lengths**2 / 2 if self.cosine else lengths

    def to_minkowski(self, length: float) -> float:
        return float(np.sqrt(2 * length)) if self.cosine else length

    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The distance from each of the first points to each of the second."""
        return self.from_minkowski(cdist(first, second, **self.metric))

    def pairs(self, points: np.ndarray) -> np.ndarray:
        """The distance of every pair, in scipy's condensed form."""
        return self.from_minkowski(pdist(points, **self.metric))

    def nearest(self, points: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's nearest target, and the distance to it."""
        lengths, found = KDTree(targets).query(points, p=self.p, workers=-1 if len(points) > 20_000 else 1)
        return found, self.from_minkowski(lengths)

    def to_neighbour(self, points: np.ndarray, among: np.ndarray, rank: int) -> np.ndarray:
        """The distance from each point to its rank-th nearest of some points, counting from 1, itself included."""
        return self.from_minkowski(KDTree(among).query(points, k=[min(rank, len(among))], p=self.p)[0][:, 0])
