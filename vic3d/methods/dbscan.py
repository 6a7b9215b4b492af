"""DBSCAN, in memory that grows only as the rows do, whatever the radius.

scikit-learn's lists every row's neighbours, and the `dbscan` package (1.0) misses some in three or more dimensions.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from vic3d.analysis.sample import sample_points
from vic3d.methods.distances import Distance
from vic3d.methods.result import NOISE, MethodResult, left_open
from vic3d.methods.scale import typical
from vic3d.recipe.methods import DBSCANSettings


def dbscan(points: np.ndarray, settings: DBSCANSettings) -> MethodResult:
    """Join the core rows, those with enough neighbours, that are within the radius of each other.

    Another row within the radius of a core row joins the nearest. As is DBSCAN's custom, clusters are numbered in the
    order of their first core rows.
    """
    distance = Distance.of(settings)
    points = distance.prepare(points)
    # Twice the dimensions is the usual advice, but a short, wide table has not the rows for that.
    usual = min(2 * points.shape[1], round(np.sqrt(len(points))), 50)
    count = settings.min_points or max(5, usual, round(np.log(len(points))))
    radius = settings.radius or _proposed_radius(points, count, distance, settings.seed)
    # The hair's breadth keeps a row at exactly the radius a neighbour, however the distance is rounded.
    reach = distance.to_minkowski(radius) * (1 + 1e-12)
    labels, core = _label(points, reach, count, distance.p)
    first = np.full(labels.max() + 1, len(points))
    np.minimum.at(first, labels[core], np.flatnonzero(core))
    numbers = np.append(np.argsort(np.argsort(first)), NOISE)
    return MethodResult(numbers[labels], used=left_open(settings, radius=radius, min_points=count))


def _label(points: np.ndarray, reach: float, count: int, p: float) -> tuple[np.ndarray, np.ndarray]:
    """The labels and which rows are core rows, for any Minkowski distance, without listing any row's neighbours."""
    labels = np.full(len(points), NOISE)
    if count > len(points):
        return labels, np.zeros(len(points), bool)
    places, place_of = np.unique(points, axis=0, return_inverse=True)
    is_core = np.isfinite(KDTree(points).query(places, [count], p=p, distance_upper_bound=reach, workers=-1)[0][:, 0])
    if is_core.any():
        tree = KDTree(places[is_core])
        nearest = tree.query(places, p=p, distance_upper_bound=reach, workers=-1)[1]
        labels = np.append(_connected(tree, reach, p), NOISE)[nearest][place_of]
    return labels, is_core[place_of]


def _connected(tree: KDTree, reach: float, p: float) -> np.ndarray:
    """The connected parts of the graph that links points within reach.

    A few nearest neighbours link most of each part. Two pieces that are still apart differ in some bit of their
    numbers, so one search for each bit, from the points that have it to those that lack it, finds what was missed.
    """
    points = tree.data
    near = tree.query(points, range(2, 8), p=p, distance_upper_bound=reach, workers=-1)[1]
    sources, ranks = np.nonzero(near < len(points))
    parts, links = np.arange(len(points)), np.array([sources, near[sources, ranks]])
    while True:
        count = parts.max() + 1
        graph = coo_array((np.ones(links.shape[1]), tuple(parts[links])), shape=(count, count))
        parts = connected_components(graph, directed=False)[1][parts]
        links = links[:, :0]
        for bit in range(int(parts.max()).bit_length()):
            having, lacking = np.flatnonzero(parts >> bit & 1), np.flatnonzero(~parts >> bit & 1)
            found = KDTree(points[lacking]).query(points[having], p=p, distance_upper_bound=reach, workers=-1)[1]
            hit = found < len(lacking)
            links = np.hstack([links, [having[hit], lacking[found[hit]]]])
        if not links.size:
            return parts


def _proposed_radius(points: np.ndarray, count: int, distance: Distance, seed: int) -> float:
    """A radius at which all but the sparsest twentieth of the rows are core rows."""
    lengths = distance.to_neighbour(sample_points(points, 2000, seed), points, max(count, 2))
    return max(float(np.quantile(lengths, 0.95)), typical(lengths))
