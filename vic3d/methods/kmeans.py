"""k-means, with its median and spherical forms."""

from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans

from vic3d.methods.distances import Distance
from vic3d.methods.result import MethodResult, Playback, unsettled
from vic3d.methods.scale import resolves, spread
from vic3d.methods.starts import starting_centres
from vic3d.recipe.methods import KMeansSettings


class _Run(NamedTuple):
    cost: float
    labels: np.ndarray
    steps: list[np.ndarray]
    settled: bool


def kmeans(points: np.ndarray, settings: KMeansSettings) -> MethodResult:
    """Alternate between giving rows to their nearest centres and moving the centres to their rows.

    A centre is its rows' mean; with the Manhattan distance their median, and with the cosine their mean direction.
    """
    distance = Distance.of(settings)
    points = distance.prepare(points)
    size = spread(points)
    # scikit-learn keeps no steps, and its distances by dot products drown beside a far outlier.
    plain = distance == Distance() and not settings.playback and resolves(points, size)
    run = _library_run if plain else _stepwise_run
    least_shift = settings.tolerance * size**2 / points.shape[1]
    runs = (run(points, start, settings, least_shift) for start in starting_centres(points, settings))
    best = min(runs, key=lambda run: run.cost)
    return MethodResult(
        best.labels,
        centres=best.steps[-1],
        playback=Playback(np.array(best.steps), distance) if settings.playback else None,
        notes=() if best.settled else (unsettled(settings.iterations),),
    )


def _library_run(points: np.ndarray, start: np.ndarray, settings: KMeansSettings, least_shift: float) -> _Run:
    # scikit-learn multiplies its tolerance by the columns' mean variance, which a few far rows inflate.
    variance = np.mean([column.var() for column in points.T]) or 1.0
    model = KMeans(len(start), init=start, n_init=1, max_iter=settings.iterations, tol=least_shift / variance)
    model.fit(points)
    return _Run(model.inertia_, model.labels_, [model.cluster_centers_], model.n_iter_ < settings.iterations)


def _stepwise_run(points: np.ndarray, start: np.ndarray, settings: KMeansSettings, least_shift: float) -> _Run:
    distance = Distance.of(settings)
    steps, settled = [start], False
    labels, lengths = distance.nearest(points, start)
    while not settled and len(steps) <= settings.iterations:
        steps.append(_moved_centres(points, labels, lengths, len(start), distance))
        settled = np.sum((steps[-1] - steps[-2]) ** 2) <= least_shift
        labels, lengths = distance.nearest(points, steps[-1])
    return _Run(np.sum(lengths**2 if distance == Distance() else lengths), labels, steps, settled)


def _moved_centres(
    points: np.ndarray, labels: np.ndarray, lengths: np.ndarray, count: int, distance: Distance
) -> np.ndarray:
    """Each cluster's centre. One without rows takes the row that is worst served."""
    sizes = np.bincount(labels, minlength=count)
    if not sizes.all():
        empty = np.flatnonzero(sizes == 0)
        labels = labels.copy()
        labels[np.argsort(-lengths)[: len(empty)]] = empty
        sizes = np.bincount(labels, minlength=count)
    if distance.p == 1:
        groups = np.split(points[np.argsort(labels, kind="stable")], np.cumsum(sizes)[:-1])
        return np.array([np.median(group if len(group) else points, axis=0) for group in groups])
    sums = np.column_stack([np.bincount(labels, column, count) for column in points.T])
    return distance.prepare(sums / np.maximum(sizes, 1)[:, None])
