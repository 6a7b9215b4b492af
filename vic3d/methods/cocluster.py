"""Rows and columns clustered together, so that the reordered table is a checkerboard of even blocks.

This is double k-means. The spectral methods divide out each row's and column's level, and so cannot tell apart two
groups of which one is simply higher throughout.
"""

import numpy as np

from vic3d.analysis.sample import sample_points
from vic3d.errors import UserError
from vic3d.methods.kmeans import kmeans
from vic3d.methods.result import MethodResult, left_open
from vic3d.methods.starts import count_distinct
from vic3d.recipe.methods import CoclusterSettings, KMeansSettings

_MOST_ROUNDS = 20
_RESTARTS, _ROWS_FOR_RESTARTS = 5, 20_000


def cocluster(points: np.ndarray, settings: CoclusterSettings) -> MethodResult:
    """Alternately group the columns by their means in the rows' clusters, and the rows by theirs in the columns'.

    Unless told, there are as many clusters of columns as of rows, or one for each column if they are fewer.
    """
    width = points.shape[1]
    column_clusters = settings.column_clusters or min(settings.k, width)
    if column_clusters > width:
        raise UserError(f"There cannot be {column_clusters} column_clusters of {width} columns. Ask for fewer.")
    rows, columns = _group(points, settings.k, None, settings.seed), None
    for _ in range(_MOST_ROUNDS):
        before, columns = columns, _group(_summed_up(points, rows).T, column_clusters, columns, settings.seed)
        # The rows have settled on these columns already. A few would go on changing sides within the tolerance.
        if before is not None and np.array_equal(columns, before):
            break
        rows = _group(_summed_up(points.T, columns).T, settings.k, rows, settings.seed)
    return MethodResult(rows, column_labels=columns, used=left_open(settings, column_clusters=column_clusters))


def _means(table: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.array([table[labels == label].mean(axis=0) for label in range(labels.max() + 1)])


def _summed_up(table: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A row for each cluster: its mean, scaled to count in a squared distance as much as all of its rows."""
    return _means(table, labels) * np.sqrt(np.bincount(labels))[:, None]


def _group(table: np.ndarray, count: int, previous: np.ndarray | None, seed: int) -> np.ndarray:
    """k-means on a table's rows, going on from their previous clusters if they have any. No label is left unused."""
    count = count_distinct(table, count)
    centres = None if previous is None else _means(table, previous)[:count].tolist()
    settings = KMeansSettings(clusters=count, centres=centres, restarts=_RESTARTS, seed=seed)
    few = sample_points(table, _ROWS_FOR_RESTARTS, seed)
    if centres is None and len(few) < len(table) and count_distinct(few, count) == count:
        settings = settings.replace(centres=np.asarray(kmeans(few, settings).centres).tolist())
    return np.unique(kmeans(np.ascontiguousarray(table), settings).labels, return_inverse=True)[1]
