"""A mixture of Gaussians, fitted by expectation and maximisation."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from vic3d.analysis.sample import sample_points
from vic3d.errors import UserError
from vic3d.methods.distances import Distance
from vic3d.methods.gaussians import log_densities
from vic3d.methods.kmeans import kmeans
from vic3d.methods.result import MethodResult, Playback, unsettled
from vic3d.methods.scale import middle, typical
from vic3d.methods.starts import count_distinct, starting_centres
from vic3d.recipe.methods import EMSettings, KMeansSettings

_PILOT_ROWS = 3000


class _Mixture(NamedTuple):
    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray


def em(points: np.ndarray, settings: EMSettings) -> MethodResult:
    """Fit k Gaussians. A row's memberships are its odds of having come from each, and its label the likeliest."""
    origin = middle(points)
    centred = points - origin
    runs = (_run(centred, start - origin, settings) for start in _starts(points, settings))
    model, steps = max(runs, key=lambda run: run[0].lower_bound_)
    weights, means, covariances = (np.array(values) for values in zip(*steps, strict=True))
    means += origin

    logs = log_densities(points, weights[-1], means[-1], covariances[-1])
    highest = logs.max(axis=0)
    odds = np.exp(logs - highest)
    total = odds.sum(axis=0)
    return MethodResult(
        logs.argmax(axis=0),
        centres=means[-1],
        memberships=(odds / total).T.astype(np.float32),
        covariances=covariances[-1],
        log_likelihoods=highest + np.log(total),
        playback=Playback(means, Distance(), covariances=covariances, weights=weights) if settings.playback else None,
        notes=() if model.converged_ else (unsettled(settings.iterations),),
    )


def free_parameters(settings: EMSettings, dimensions: int) -> int:
    """How many numbers the fit chooses."""
    k, matrix = settings.k, dimensions * (dimensions + 1) // 2
    shapes = {"full": k * matrix, "tied": matrix, "diag": k * dimensions, "spherical": k}
    return shapes[settings.covariance] + k * dimensions + k - 1


def _starts(points: np.ndarray, settings: EMSettings) -> list[np.ndarray]:
    """The starts that were asked for; left open, the centres that k-means finds, which EM seldom has to undo."""
    pilot = sample_points(points, _PILOT_ROWS, settings.seed)
    if settings.centres or settings.start != "auto" or count_distinct(pilot, settings.k) < settings.k:
        return list(starting_centres(points, settings))
    seeds = np.random.default_rng(settings.seed).integers(2**32, size=settings.restarts)
    return [np.asarray(kmeans(pilot, KMeansSettings(clusters=settings.k, seed=seed)).centres) for seed in seeds]


def _run(points: np.ndarray, start: np.ndarray, settings: EMSettings) -> tuple[GaussianMixture, list[_Mixture]]:
    """One fit from equal spheres at the start, with its steps: all of them for playback, else the first and last."""
    k, d = start.shape
    variance = typical(Distance().nearest(sample_points(points, _PILOT_ROWS), start)[1]) ** 2 / d
    steps = [_Mixture(np.full(k, 1 / k), start, np.tile(variance * np.eye(d), (k, 1, 1)))]
    sphere = {
        "full": np.tile(np.eye(d), (k, 1, 1)),
        "tied": np.eye(d),
        "diag": np.ones((k, d)),
        "spherical": np.ones(k),
    }
    model = GaussianMixture(
        k,
        covariance_type=settings.covariance,
        tol=settings.tolerance,
        reg_covar=1e-6 * variance,
        max_iter=1 if settings.playback else settings.iterations,
        weights_init=steps[0].weights,
        means_init=start,
        precisions_init=sphere[settings.covariance] / variance,
        warm_start=True,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for _ in range(settings.iterations // model.max_iter):
            try:
                model.fit(points)
            except ValueError:
                raise UserError(
                    "A Gaussian of em collapsed, as far outliers or repeated rows can make it. "
                    "Filter out the outliers, or ask for fewer clusters."
                ) from None
            steps.append(_Mixture(model.weights_, model.means_, _full_covariances(model)))
            if model.converged_:
                break
    return model, steps


def _full_covariances(model: GaussianMixture) -> np.ndarray:
    k, d = model.means_.shape
    if model.covariance_type in ("full", "tied"):
        return np.broadcast_to(model.covariances_, (k, d, d))
    return model.covariances_.reshape(k, -1, 1) * np.eye(d)
