"""DBSCAN, in memory that grows only as the rows do, whatever the radius.

scikit-learn's lists every row's neighbours, and the `dbscan` package (1.0) misses some in three or more dimensions.
"""

import numpy as np

from vic3d.analysis.sample import sample_points
from vic3d.methods.boxes import boxes_of
from vic3d.methods.distances import Distance
from vic3d.methods.reach import Reach, linked, neighbours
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
    reach = Reach(1 / max(distance.to_minkowski(radius) * (1 + 1e-12), 1e-300), distance.p)
    return MethodResult(_labels(points, reach, count), used=left_open(settings, radius=radius, min_points=count))


def _labels(points: np.ndarray, reach: Reach, count: int) -> np.ndarray:
    boxes, rows = boxes_of(points), len(points)
    count = min(count, rows + 1)
    counts = neighbours(boxes, reach, np.arange(rows), np.ones(rows, bool), count)[0]
    core = counts >= count
    leaders, border = linked(boxes, reach, core), np.flatnonzero(~core & (counts > 1))
    first = np.full(rows, rows)
    np.minimum.at(first, leaders[core], boxes.rows[core])
    leading, numbers = np.flatnonzero(first < rows), np.full(rows + 1, NOISE)
    numbers[leading[np.argsort(first[leading])]] = np.arange(len(leading))
    leaders[border] = np.append(leaders, -1)[neighbours(boxes, reach, border, core, rows + 1)[1]]
    labels = np.empty(rows, int)
    labels[boxes.rows] = numbers[leaders]
    return labels


def _proposed_radius(points: np.ndarray, count: int, distance: Distance, seed: int) -> float:
    """A radius at which all but the sparsest twentieth of the rows are core rows."""
    lengths = distance.to_neighbour(sample_points(points, 2000, seed), points, max(count, 2))
    return max(float(np.quantile(lengths, 0.95)), typical(lengths))
