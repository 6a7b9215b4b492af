"""Scores of one result, from its points and labels alone.

Rows with negative labels, the noise and those left out, are not judged, except that noise lowers DBCV. A score that
is not defined, as for a single cluster, is NaN.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from vic3d.analysis.sample import sample_points, sample_rows

_PAIRWISE_ROWS = 4000
_ROWS_TIMES_CLUSTERS = 100_000_000
_MOST_CLUSTERS = 2000


@dataclass(frozen=True)
class Validity:
    """How compact and separate the clusters are, by the Euclidean distance."""

    silhouette: float
    """From -1 to 1; higher is better."""
    davies_bouldin: float
    """From 0; lower is better."""
    calinski_harabasz: float
    """From 0; higher is better."""
    dbcv: float
    """From -1 to 1; higher is better. The one of the four that does not favour round clusters."""
    notes: tuple[str, ...] = ()


def validity(points: np.ndarray, labels: np.ndarray, seed: int = 0) -> Validity:
    """All four scores; those that would take too long on every row are taken on a sample, and a note says so."""
    from sklearn.metrics import calinski_harabasz_score, davies_bouldin_score

    clustered = np.flatnonzero(labels >= 0)
    if not _comparable(labels[clustered]):
        return Validity(np.nan, np.nan, np.nan, np.nan, ("Scores need at least two clusters, not all of one row.",))
    notes = []

    def sample(limit: int, scores: str) -> np.ndarray:
        if len(clustered) > limit:
            notes.append(f"{scores} are from a sample of {limit:,} of the {len(clustered):,} clustered rows.")
        return sample_points(clustered, limit, seed)

    rows = sample(_PAIRWISE_ROWS, "The silhouette and DBCV")
    lengths = cdist(points[rows], points[rows])
    not_noise = len(clustered) / int(np.count_nonzero(labels >= -1))
    pairwise = silhouette(lengths, labels[rows]), not_noise * dbcv(lengths, labels[rows], points.shape[1])

    # scikit-learn passes over all rows for each cluster, and compares every two clusters.
    count = int(np.count_nonzero(np.bincount(labels[clustered])))
    limit = _ROWS_TIMES_CLUSTERS // count if count <= _MOST_CLUSTERS else _PAIRWISE_ROWS
    rows = sample(limit, "Davies-Bouldin and Calinski-Harabasz")
    if not _comparable(labels[rows]):
        return Validity(pairwise[0], np.nan, np.nan, pairwise[1], tuple(notes))
    # Its distances by dot products need the points near the origin, and its tests for zero a size near 1.
    centred = points[rows] - np.median(points[rows[sample_rows(len(rows), 1000)]], axis=0)
    centred /= np.abs(centred).mean() or 1.0
    central = davies_bouldin_score(centred, labels[rows]), calinski_harabasz_score(centred, labels[rows])
    return Validity(pairwise[0], float(central[0]), float(central[1]), pairwise[1], tuple(notes))


def silhouette(lengths: np.ndarray, labels: np.ndarray) -> float:
    """The mean silhouette, from the (n, n) distances between the rows."""
    from sklearn.metrics import silhouette_score

    kept = labels >= 0
    if not _comparable(labels[kept]):
        return np.nan
    among = lengths if kept.all() else lengths[np.ix_(kept, kept)]
    return float(silhouette_score(among, labels[kept], metric="precomputed"))


def dbcv(lengths: np.ndarray, labels: np.ndarray, dimensions: int) -> float:
    """Moulavi's density-based validity of rows that all have clusters, from the (n, n) distances between them.

    A cluster's widest inner gap is weighed against its narrowest gap to another; a cluster of one row scores 0.
    """
    clusters = [rows for label in np.unique(labels) if len(rows := np.flatnonzero(labels == label)) > 1]
    if len(clusters) < 2:
        return np.nan
    cores, inner, sparseness = np.zeros(len(labels)), [], []
    for rows in clusters:
        within = lengths[np.ix_(rows, rows)]
        cores[rows] = _core_distances(within, dimensions)
        first, second, gaps = _spanning_tree(np.maximum(within, np.maximum.outer(cores[rows], cores[rows])))
        is_inner = np.bincount(np.append(first, second)) > 1
        inner_gaps = gaps[is_inner[first] & is_inner[second]]
        inner.append(rows[is_inner] if is_inner.any() else rows)
        sparseness.append((inner_gaps if len(inner_gaps) else gaps).max())

    total, everyone = 0.0, np.concatenate(inner)
    for rows, own, widest in zip(clusters, inner, sparseness, strict=True):
        others = everyone[labels[everyone] != labels[own[0]]]
        separation = np.maximum(lengths[np.ix_(own, others)], np.maximum.outer(cores[own], cores[others])).min()
        total += len(rows) * (separation - widest) / (max(separation, widest) or 1.0)
    return float(total / len(labels))


def explained_variance(points: np.ndarray, labels: np.ndarray) -> float:
    """The share of the clustered rows' variance that lies between their clusters' means."""
    points, labels = points[labels >= 0], labels[labels >= 0]
    if not len(points) or not np.ptp(points, axis=0).any():
        return np.nan
    centred = points - points.mean(axis=0)
    sums = np.array([np.bincount(labels, column) for column in centred.T])
    return float(np.sum(sums**2 / np.maximum(np.bincount(labels), 1)) / np.sum(centred**2))


def fuzzy_validity(
    points: np.ndarray, centres: np.ndarray, memberships: np.ndarray, fuzzifier: float
) -> tuple[float, float, float]:
    """The logs of Gath and Geva's fuzzy hypervolume, partition density and average fuzzy density.

    A cluster's volume is the root of the determinant of its fuzzy covariance, and its mass the memberships of the
    rows in its core. The core reaches one standard deviation on each axis, a Mahalanobis distance of √d: the
    published distance of 1 holds next to no rows beyond three dimensions.
    """
    log_volumes, masses = [], []
    floor = 1e-9 * (np.median(np.abs(points - np.median(points, axis=0)).sum(axis=1)) or 1.0) ** 2
    for centre, shares in zip(centres, memberships.T.astype(float), strict=True):
        offsets, weights = points - centre, shares**fuzzifier
        variances, axes = np.linalg.eigh((offsets.T * weights) @ offsets / (weights.sum() or 1.0))
        variances = np.maximum(variances, floor)
        log_volumes.append(np.log(variances).sum() / 2)
        masses.append(shares[((offsets @ axes) ** 2 / variances).mean(axis=1) < 1].sum() + 1e-12)
    volume = logsumexp(log_volumes)
    return volume, np.log(sum(masses)) - volume, logsumexp(np.log(masses) - log_volumes) - np.log(len(centres))


def _comparable(labels: np.ndarray) -> bool:
    return 1 < int(np.count_nonzero(np.bincount(labels))) < len(labels)


def _core_distances(within: np.ndarray, dimensions: int) -> np.ndarray:
    """Each row's mean, to the power -d, of its distances to those others of its cluster that differ from it."""
    apart = np.where(within > 0, within, np.inf)
    nearest = apart.min(axis=1)
    if np.isinf(nearest).any():
        return np.zeros(len(within))
    # Ratios to the nearest are at most 1, so that no number of dimensions overflows the power.
    means = ((nearest[:, None] / apart) ** dimensions).sum(axis=1) / (len(within) - 1)
    return nearest * means ** (-1 / dimensions)


def _spanning_tree(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The ends and lengths of a minimum spanning tree's edges. scipy's would sort all pairs, and skip those at 0.

    Reachabilities often tie, and DBCV depends on the choice: the lower row wins, as in the hdbscan package.
    """
    count = len(lengths)
    outside, gaps, parents = np.ones(count, bool), np.full(count, np.inf), np.zeros(count, int)
    row = 0
    for _ in range(count - 1):
        outside[row] = False
        nearer = outside & ((lengths[row] < gaps) | ((lengths[row] == gaps) & (row < parents)))
        gaps[nearer], parents[nearer] = lengths[row, nearer], row
        row = int(np.where(outside, gaps, np.inf).argmin())
    return np.arange(1, count), parents[1:], gaps[1:]
