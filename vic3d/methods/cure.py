"""CURE: merge the clusters whose representatives, a few scattered rows drawn towards the mean, are nearest."""

import numpy as np

from vic3d.methods.distances import Distance
from vic3d.methods.result import NOISE, MethodResult
from vic3d.recipe.methods import CureSettings

_GROUPS_PER_CLUSTER = 4
"""Outliers are looked for when this many groups remain for each cluster wanted."""


def cure(points: np.ndarray, settings: CureSettings) -> MethodResult:
    """Groups still tiny late in the merging are outliers: they are set aside, and join the nearest cluster last."""
    distance = Distance.of(settings)
    groups = _Groups(distance.prepare(points), distance, settings)
    groups.merge_down_to(_GROUPS_PER_CLUSTER * settings.k)
    smallest_first = sorted(groups.rows, key=lambda group: len(groups.rows[group]))
    for group in smallest_first[: -settings.k]:
        if len(groups.rows[group]) < settings.outliers * len(points) / settings.k:
            groups.remove(group)
    groups.merge_down_to(settings.k)
    labels = np.full(len(points), NOISE)
    for label, rows in enumerate(groups.rows.values()):
        labels[rows] = label
    representatives, aside = np.flatnonzero(groups.owners != NOISE), labels == NOISE
    labels[aside] = labels[representatives[distance.nearest(groups.points[aside], groups.places[representatives])[0]]]
    return MethodResult(labels)


class _Groups:
    """The groups so far, each named after one of its rows, and the gaps between them."""

    def __init__(self, points: np.ndarray, distance: Distance, settings: CureSettings) -> None:
        self.points, self.distance, self.settings = points, distance, settings
        self.rows = {row: np.array([row]) for row in range(len(points))}
        # A representative is kept in the place of the row that it comes from, with its group as the owner.
        self.places = points.copy()
        self.owners = np.arange(len(points))
        self.gaps = distance.between(points, points)
        np.fill_diagonal(self.gaps, np.inf)
        # A lower bound on each group's least gap, made exact only when it is the least of all.
        self.bounds = self.gaps.min(axis=1)

    def merge_down_to(self, count: int) -> None:
        while len(self.rows) > count:
            group = int(self.bounds.argmin())
            other = int(self.gaps[group].argmin())
            if self.gaps[group, other] > self.bounds[group]:
                self.bounds[group] = self.gaps[group, other]
            else:
                self._add(group, np.concatenate([self.remove(group), self.remove(other)]))

    def remove(self, group: int) -> np.ndarray:
        rows = self.rows.pop(group)
        self.owners[rows] = NOISE
        self.gaps[:, group] = self.bounds[group] = np.inf
        return rows

    def _add(self, group: int, rows: np.ndarray) -> None:
        mean = self.points[rows].mean(axis=0)
        chosen = rows[self._scattered(self.points[rows], mean)]
        shrunk = self.points[chosen] + self.settings.shrink * (mean - self.points[chosen])
        self.places[chosen] = self.distance.prepare(shrunk)
        others = np.flatnonzero(self.owners != NOISE)
        gaps = np.full(len(self.points), np.inf)
        lengths = self.distance.between(self.places[chosen], self.places[others])
        np.minimum.at(gaps, self.owners[others], lengths.min(axis=0))
        self.rows[group], self.owners[chosen] = rows, group
        self.gaps[group] = self.gaps[:, group] = gaps
        self.bounds = np.minimum(self.bounds, gaps)
        self.bounds[group] = gaps.min()

    def _scattered(self, points: np.ndarray, mean: np.ndarray) -> np.ndarray:
        """The point farthest from the mean, then each time the one farthest from those chosen."""
        if len(points) <= self.settings.representatives:
            return np.arange(len(points))
        chosen = [self.distance.between(mean[None], points).argmax()]
        gaps = np.full(len(points), np.inf)
        while len(chosen) < self.settings.representatives:
            gaps = np.minimum(gaps, self.distance.between(points[chosen[-1], None], points)[0])
            chosen.append(gaps.argmax())
        return np.array(chosen)
