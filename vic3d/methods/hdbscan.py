"""HDBSCAN: the most stable of DBSCAN's clusters over all radii."""

import numpy as np
from hdbscan import HDBSCAN

from vic3d.methods.distances import Distance
from vic3d.methods.result import MethodResult, left_open
from vic3d.recipe.methods import HDBSCANSettings


def hdbscan(points: np.ndarray, settings: HDBSCANSettings) -> MethodResult:
    """Unless told, a cluster has at least the square root of the number of rows."""
    distance = Distance.of(settings)
    size = settings.min_cluster_size or max(round(np.sqrt(len(points))), 5)
    model = HDBSCAN(
        min_cluster_size=size,
        min_samples=settings.min_points,
        cluster_selection_method=settings.selection,
        core_dist_n_jobs=1,  # More would be processes of their own, which a cancelled run would leave behind.
        **distance.metric,
    )
    labels = model.fit_predict(distance.prepare(points))
    return MethodResult(labels, used=left_open(settings, min_cluster_size=size))
