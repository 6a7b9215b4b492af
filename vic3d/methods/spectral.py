"""Normalised cuts of the graph of the rows' affinities: all at once (Meila and Shi), or two ways at a time."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from vic3d.methods.distances import Distance
from vic3d.methods.kmeans import kmeans
from vic3d.methods.result import MethodResult
from vic3d.methods.scale import typical
from vic3d.recipe.methods import KMeansSettings, SpectralSettings


class _Cut(NamedTuple):
    cost: float
    first: np.ndarray
    second: np.ndarray


def spectral(points: np.ndarray, settings: SpectralSettings) -> MethodResult:
    """Meila and Shi: k-means on the leading eigenvectors of the random walk over the rows."""
    if settings.k == 1:
        return MethodResult(np.zeros(len(points), int))
    vectors = _walk_eigenvectors(affinities(points, settings), settings.k - 1)
    return MethodResult(kmeans(vectors, KMeansSettings(clusters=settings.k, restarts=10, seed=settings.seed)).labels)


def shi_malik(points: np.ndarray, settings: SpectralSettings) -> MethodResult:
    """Shi and Malik: keep making the cheapest two-way normalised cut of any one cluster."""
    weights = affinities(points, settings)
    labels = np.zeros(len(points), int)
    cuts: list[_Cut] = []
    parts = [np.arange(len(points))]
    for label in range(1, settings.k):
        cuts += [_best_cut(weights, rows) for rows in parts if len(rows) > 1]
        cuts.sort(key=lambda cut: cut.cost)
        _, *parts = cuts.pop(0)
        labels[parts[1]] = label
    return MethodResult(labels)


def affinities(points: np.ndarray, settings: SpectralSettings) -> np.ndarray:
    """exp(-d² / (s_i s_j)) for each pair, s being the width or else the distance to a row's n-th neighbour."""
    distance = Distance.of(settings)
    points = distance.prepare(points)
    lengths = distance.between(points, points)
    if settings.width:
        reach = np.full(len(points), settings.width)
    else:
        reach = distance.to_neighbour(points, points, settings.neighbours + 1)
        reach[reach == 0] = typical(reach)
    # The floor, which falls gently with distance, joins a lone row to the rest, so that it is not a free cut.
    scaled = lengths**2 / np.outer(reach, reach)
    weights = np.exp(-np.minimum(scaled, 50)) + 1e-6 / (1 + scaled) + 1e-100
    np.fill_diagonal(weights, 0)
    return weights


def _walk_eigenvectors(weights: np.ndarray, count: int) -> np.ndarray:
    """(n, count): the random walk's eigenvectors of largest eigenvalue, other than the constant one."""
    roots = np.sqrt(weights.sum(axis=1))
    constant = roots / np.linalg.norm(roots)
    # Moving the constant one to the far end keeps it from mixing with those of nearly separate parts.
    symmetric = weights / np.outer(roots, roots) - 3 * np.outer(constant, constant)
    vectors = eigh(symmetric, subset_by_index=(len(weights) - count, len(weights) - 1))[1]
    if vectors.shape[1] < count:
        # LAPACK's search for a few may come back short among equal eigenvalues, which repeated rows make.
        vectors = eigh(symmetric, driver="evd")[1][:, -count:]
    return vectors / roots[:, None]


def _best_cut(weights: np.ndarray, rows: np.ndarray) -> _Cut:
    """The cheapest of all cuts of some rows along their second eigenvector."""
    rows = rows[np.argsort(_walk_eigenvectors(weights[np.ix_(rows, rows)], 1)[:, 0])]
    ordered = weights[np.ix_(rows, rows)]
    degrees = ordered.sum(axis=1)
    # Sums of positive terms only: a difference of running totals would lose a cut that is nearly free.
    crossing = np.triu(np.cumsum(ordered, axis=0), 1).sum(axis=1)[:-1]
    costs = crossing / np.cumsum(degrees)[:-1] + crossing / np.cumsum(degrees[::-1])[-2::-1]
    size = costs.argmin() + 1
    return _Cut(costs[size - 1], rows[:size], rows[size:])
