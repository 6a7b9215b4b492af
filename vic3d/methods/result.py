"""What every method returns."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from vic3d.methods.distances import Distance
from vic3d.methods.gaussians import log_densities
from vic3d.recipe.methods import MethodSettings

NOISE = -1


def ranks_by_size(labels: np.ndarray, count: int) -> np.ndarray:
    """The new number of each of `count` clusters, by falling size. A last entry maps noise to itself."""
    sizes = np.bincount(labels + 1, minlength=count + 1)[1:]
    ranks = np.full(count + 1, NOISE, np.int32)
    ranks[np.argsort(-sizes, kind="stable")] = np.arange(count)
    return ranks


@dataclass(frozen=True, eq=False)
class Linkage:
    """A dendrogram, built on some of the rows and standing for all."""

    merges: np.ndarray
    """(m - 1, 4) in scipy's form, by rising distance: two nodes, their distance, and the leaves under both."""
    rows: np.ndarray
    """(m,) the row that each leaf is."""
    leaves: np.ndarray
    """(n,) the leaf that stands for each row."""

    def cut(self, clusters: int | None = None, distance: float | None = None) -> np.ndarray:
        """Every row's label with so many clusters, or after all merges up to a distance."""
        from scipy.cluster.hierarchy import fcluster

        # Equal rows always merge; beyond that, ranks stand in for distances so that ties cannot spoil a count.
        made = int(np.searchsorted(self.merges[:, 2], distance or 0.0, side="right"))
        if clusters is not None:
            made = max(made, len(self.rows) - clusters)
        ranked = self.merges.copy()
        ranked[:, 2] = np.arange(1, len(ranked) + 1)
        labels = (fcluster(ranked, made, "distance") - 1)[self.leaves]
        return ranks_by_size(labels, labels.max() + 1)[labels]

    def height(self, node: int) -> float:
        """The distance at which a node's parts merge; 0 for a leaf."""
        return float(self.merges[node - len(self.rows), 2]) if node >= len(self.rows) else 0.0

    def members(self, node: int) -> np.ndarray:
        """The rows under a node: a leaf is below m, and merge i is node m + i."""
        count = len(self.rows)
        under = np.zeros(2 * count - 1, bool)
        under[node] = True
        for merge in range(node - count, -1, -1):
            under[self.merges[merge, :2].astype(int)] = under[count + merge]
        return np.flatnonzero(under[self.leaves])


@dataclass(frozen=True, eq=False)
class Playback:
    """A run's state at each of t steps, from its start to its result. Labels are worked out when asked for."""

    centres: np.ndarray
    """(t, k, d)"""
    distance: Distance
    noise_distance: float = np.inf
    covariances: np.ndarray | None = None
    """(t, k, d, d), for a mixture"""
    weights: np.ndarray | None = None
    """(t, k), for a mixture"""

    def __len__(self) -> int:
        return len(self.centres)

    def labels(self, points: np.ndarray, step: int) -> np.ndarray:
        """The labels of any points, such as only those drawn, at a step."""
        if self.covariances is not None and self.weights is not None:
            return log_densities(points, self.weights[step], self.centres[step], self.covariances[step]).argmax(axis=0)
        labels, lengths = self.distance.nearest(self.distance.prepare(points), self.centres[step])
        return np.where(lengths > self.noise_distance, NOISE, labels)


@dataclass(frozen=True, eq=False)
class MethodResult:
    """The labels of n rows in d dimensions, and whatever else the method knows of its k clusters."""

    labels: np.ndarray
    """(n,) from 0; -1 is noise."""
    centres: np.ndarray | None = None
    """(k, d). With the cosine distance, directions of length 1."""
    memberships: np.ndarray | None = None
    """(n, k) float32. What a row's memberships lack of 1 is its membership of the noise."""
    covariances: np.ndarray | None = None
    """(k, d, d)"""
    log_likelihoods: np.ndarray | None = None
    """(n,) the log of a mixture's probability density at each row."""
    linkage: Linkage | None = None
    playback: Playback | None = None
    column_labels: np.ndarray | None = None
    """(d,)"""
    used: tuple[tuple[str, float], ...] = ()
    """The parameters that were left open, each with the value that it got."""
    notes: tuple[str, ...] = ()

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many rows the noise has, and then each cluster."""
        return np.bincount(self.labels + 1, minlength=1)

    @property
    def n_clusters(self) -> int:
        """How many clusters have rows."""
        return int(np.count_nonzero(self.sizes[1:]))

    def noting(self, *notes: str) -> Self:
        """A copy with more notes."""
        return replace(self, notes=(*self.notes, *notes))

    def by_size(self) -> Self:
        """A copy whose clusters are numbered by falling size."""
        ranks = ranks_by_size(self.labels, self.labels.max() + 1 if self.centres is None else len(self.centres))
        order = np.argsort(ranks[:-1])

        def reordered(owner: object, axis: int, *names: str) -> dict:
            arrays = {name: getattr(owner, name) for name in names}
            return {name: array.take(order, axis) for name, array in arrays.items() if array is not None}

        changes = reordered(self, 0, "centres", "covariances") | reordered(self, 1, "memberships")
        if self.playback is not None:
            steps = reordered(self.playback, 1, "centres", "covariances", "weights")
            changes["playback"] = replace(self.playback, **steps)
        return replace(self, labels=ranks[self.labels], **changes)


def left_open(settings: MethodSettings, **values: float) -> tuple[tuple[str, float], ...]:
    """Those of some parameters' values that the settings had left to the method."""
    return tuple((name, value) for name, value in values.items() if getattr(settings, name) is None)


def unsettled(iterations: int) -> str:
    """The note of a run that its limit on iterations ended."""
    return f"Had not settled after {iterations:,} iterations; allow more for a better result."
