"""Single, complete, average and Ward's linkage: start from single rows and keep merging the nearest two clusters."""

import fastcluster
import numpy as np

from vic3d.methods.distances import Distance
from vic3d.methods.result import Linkage, MethodResult
from vic3d.methods.scale import middle
from vic3d.recipe.methods import HierarchySettings


def single(points: np.ndarray, settings: HierarchySettings) -> MethodResult:
    """Two clusters are as far apart as their nearest rows."""
    distance = Distance.of(settings)
    # fastcluster spells Chebyshev's name its own way.
    name = distance.metric["metric"].replace("chebyshev", "chebychev")
    merges = fastcluster.linkage_vector(distance.prepare(points), "single", name, distance.metric.get("p"))
    merges[:, 2] = distance.from_minkowski(merges[:, 2])
    return cut_merges(merges, settings)


def complete(points: np.ndarray, settings: HierarchySettings) -> MethodResult:
    """Two clusters are as far apart as their farthest rows."""
    return _from_pairs(points, settings, "complete")


def average(points: np.ndarray, settings: HierarchySettings) -> MethodResult:
    """Two clusters are as far apart as their rows are on average."""
    return _from_pairs(points, settings, "average")


def ward(points: np.ndarray, settings: HierarchySettings) -> MethodResult:
    """Each merge is the one that adds least to the variance within clusters."""
    return cut_merges(fastcluster.linkage_vector(points - middle(points), "ward"), settings)


def cut_merges(merges: np.ndarray, settings: HierarchySettings) -> MethodResult:
    """The result of cutting a dendrogram of all the rows as the settings say."""
    rows = np.arange(len(merges) + 1)
    linkage = Linkage(merges, rows, rows)
    clusters = settings.k if settings.cut_distance is None else None
    return MethodResult(linkage.cut(clusters, settings.cut_distance), linkage=linkage)


def _from_pairs(points: np.ndarray, settings: HierarchySettings, rule: str) -> MethodResult:
    distance = Distance.of(settings)
    pairs = distance.pairs(distance.prepare(points))
    return cut_merges(fastcluster.linkage(pairs, rule, preserve_input=False), settings)
