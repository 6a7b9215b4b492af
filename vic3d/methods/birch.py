"""BIRCH: one pass sums the rows up as small subclusters, which Ward's method then joins."""

import numpy as np
from sklearn.cluster import Birch

from vic3d.analysis.sample import sample_points
from vic3d.errors import UserError
from vic3d.methods.agglomerative import ward
from vic3d.methods.distances import Distance
from vic3d.methods.result import MethodResult, left_open
from vic3d.methods.scale import middle, typical
from vic3d.recipe.methods import BirchSettings, HierarchySettings

_MOST_SUBCLUSTERS = 30_000


def birch(points: np.ndarray, settings: BirchSettings) -> MethodResult:
    """Each row takes the cluster of its nearest subcluster."""
    points = points - middle(points)
    radius = settings.subcluster_radius or _proposed_radius(points, settings)
    model = Birch(threshold=radius, branching_factor=settings.branching, n_clusters=None, compute_labels=False)
    subclusters = model.fit(points).subcluster_centers_
    if len(subclusters) > _MOST_SUBCLUSTERS:
        raise UserError(
            f"A subcluster_radius of {radius:.3g} leaves birch {len(subclusters):,} subclusters, and it can join "
            f"{_MOST_SUBCLUSTERS:,}. Give a larger one."
        )
    if len(subclusters) > settings.k:
        labels = ward(subclusters, HierarchySettings(clusters=settings.k)).labels
    else:
        labels = np.arange(len(subclusters))
    few = "There are fewer subclusters than clusters; a smaller subcluster_radius gives more."
    return MethodResult(
        labels[Distance().nearest(points, subclusters)[0]],
        used=left_open(settings, subcluster_radius=radius),
        notes=(few,) if len(subclusters) < settings.k else (),
    )


def _proposed_radius(points: np.ndarray, settings: BirchSettings) -> float:
    """A radius that holds about a twentieth of a cluster."""
    sample = sample_points(points, 2000, settings.seed)
    return typical(Distance().to_neighbour(sample, sample, 2 + len(sample) // (20 * settings.k)))
