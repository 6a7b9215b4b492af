"""Quality-threshold clustering: keep taking the largest cluster that stays within a diameter."""

import numpy as np

from vic3d.core.threads import compiled
from vic3d.methods.distances import Distance
from vic3d.methods.kmedoids import kmedoids
from vic3d.methods.result import NOISE, MethodResult, left_open
from vic3d.recipe.methods import KMedoidsSettings, QTSettings


def qt(points: np.ndarray, settings: QTSettings) -> MethodResult:
    """Grow a candidate from every free row, keep the largest (the first of equals), and repeat on the rest."""
    distance = Distance.of(settings)
    points = distance.prepare(points)
    lengths = distance.between(points, points)
    diameter = settings.diameter or _proposed_diameter(points, lengths, settings)
    labels = np.full(len(points), NOISE)
    candidates = np.eye(len(points), dtype=bool)
    sizes = np.zeros(len(points), int)
    stale = np.arange(len(points))
    while True:
        free = labels == NOISE
        for seed in stale.tolist():
            near = np.flatnonzero(free & (lengths[seed] <= diameter))
            candidates[seed] = False
            sizes[seed] = _grow(lengths, seed, near, diameter, candidates[seed])
        if sizes.max() < settings.min_cluster_size:
            return MethodResult(labels, used=left_open(settings, diameter=diameter))
        taken = candidates[sizes.argmax()]
        labels[taken], sizes[taken] = labels.max() + 1, 0
        # A candidate that lost no row would grow just as before.
        stale = np.flatnonzero((labels == NOISE) & candidates[:, taken].any(axis=1))


def _proposed_diameter(points: np.ndarray, lengths: np.ndarray, settings: QTSettings) -> float:
    """The diameter of the widest of k clusters round medoids, leaving out each one's stragglers."""
    shared = {name: getattr(settings, name) for name in ("clusters", "distance", "p", "seed")}
    labels = kmedoids(points, KMedoidsSettings(**shared)).labels
    diameters = []
    for label in np.unique(labels):
        within = lengths[np.ix_(labels == label, labels == label)]
        remoteness = np.median(within, axis=1)
        kept = remoteness <= 2 * np.median(remoteness)
        diameters.append(within[np.ix_(kept, kept)].max())
    return float(max(diameters))


@compiled
def _grow(lengths: np.ndarray, seed: int, near: np.ndarray, diameter: float, members: np.ndarray) -> int:
    """Mark the seed, then each time the row of `near` that widens the cluster least. Returns how many fit."""
    widths = np.zeros(len(near))
    remaining, size, added = len(near), 0, seed
    while added >= 0:
        members[added] = True
        size += 1
        kept, best, least = 0, -1, np.inf
        for index in range(remaining):
            row = near[index]
            width = max(widths[index], lengths[added, row])
            if row != added and width <= diameter:
                near[kept], widths[kept] = row, width
                kept += 1
                if width < least:
                    best, least = row, width
        remaining, added = kept, best
    return size
