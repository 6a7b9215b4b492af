"""Fuzzy c-means, and Dave's noise clustering, which adds a cluster at one fixed distance from every row."""

from typing import NamedTuple

import numba
import numpy as np
from scipy.special import chdtri

from vic3d.analysis.sample import sample_points
from vic3d.errors import UserError
from vic3d.methods.distances import Distance
from vic3d.methods.result import MethodResult, Playback, unsettled
from vic3d.methods.scale import spread, typical
from vic3d.methods.starts import count_distinct, starting_centres
from vic3d.recipe.methods import FuzzyNoiseSettings, FuzzySettings

_PILOT_ROWS = 3000


class _Run(NamedTuple):
    cost: float
    steps: list[np.ndarray]
    settled: bool


def fuzzy(points: np.ndarray, settings: FuzzySettings) -> MethodResult:
    """Share each row among the centres, the nearer getting more, and move each centre to its shares' mean."""
    points = Distance.of(settings).prepare(points)
    return _best_of(points, _starts(points, points, settings), settings, np.inf)


def fuzzy_noise(points: np.ndarray, settings: FuzzyNoiseSettings) -> MethodResult:
    """As `fuzzy`, but noise takes its share too, so that a row far from every centre pulls at none."""
    distance = Distance.of(settings)
    points = distance.prepare(points)
    pilot = sample_points(points, _PILOT_ROWS, settings.seed)
    # A centre that starts in the background stays there, so starts are drawn from the denser half of the rows.
    reach = distance.to_neighbour(pilot, pilot, 10)
    dense = pilot[reach <= np.median(reach)]
    starts = _starts(points, dense if count_distinct(dense, settings.k) == settings.k else points, settings)
    if settings.noise_distance is not None:
        return _best_of(points, starts, settings, settings.noise_distance)
    proposed = min(_noise_distance(pilot, start, settings) for start in starts)
    return _best_of(points, starts, settings, proposed, used=(("noise_distance", proposed),))


def _noise_distance(points: np.ndarray, centres: np.ndarray, settings: FuzzySettings) -> float:
    """Let the distance and the centres settle together."""
    distance = Distance.of(settings)
    for _ in range(3):
        centres = _run(points, centres, settings, _cluster_reach(points, centres, distance)).steps[-1]
    return _cluster_reach(points, centres, distance)


def _cluster_reach(points: np.ndarray, centres: np.ndarray, distance: Distance) -> float:
    """The distance that holds 99% of a Gaussian cluster whose median row is as far out as these points' is."""
    nearest, lengths = Distance().nearest(points, centres)
    median = typical(lengths)
    offsets = (points - centres[nearest])[lengths <= 2 * median] / median
    # Long, thin clusters spread as if they had fewer dimensions: Satterthwaite's degrees of freedom.
    scatter = offsets.T @ offsets
    freedom = np.trace(scatter) ** 2 / np.sum(scatter**2) if scatter.any() else 1.0
    return float(distance.from_minkowski(median * np.sqrt(chdtri(freedom, 0.01) / chdtri(freedom, 0.5))))


def _starts(points: np.ndarray, candidates: np.ndarray, settings: FuzzySettings) -> list[np.ndarray]:
    if settings.memberships is None:
        return list(starting_centres(candidates, settings))
    if settings.memberships == "random":
        random = np.random.default_rng(settings.seed)
        shape = (len(points), settings.k)
        return [_centres_of(points, random.random(shape), settings) for _ in range(settings.restarts)]
    given = np.array(settings.memberships)
    if given.shape != (len(points), settings.k) or not given.any(axis=0).all():
        raise UserError(
            f"The starting memberships must be {len(points):,} rows by {settings.k} clusters, none of the clusters "
            f"empty; they are {given.shape[0]:,} by {given.shape[1]}."
        )
    return [_centres_of(points, given, settings)]


def _centres_of(points: np.ndarray, memberships: np.ndarray, settings: FuzzySettings) -> np.ndarray:
    weights = (memberships / np.maximum(memberships.sum(axis=1, keepdims=True), 1)) ** settings.fuzzifier
    return Distance.of(settings).prepare(weights.T @ points / weights.sum(axis=0)[:, None])


def _best_of(
    points: np.ndarray,
    starts: list[np.ndarray],
    settings: FuzzySettings,
    noise_distance: float,
    used: tuple[tuple[str, float], ...] = (),
) -> MethodResult:
    distance = Distance.of(settings)
    best = min((_run(points, start, settings, noise_distance) for start in starts), key=lambda run: run.cost)
    memberships = np.empty((len(points), settings.k), np.float32)
    _sweep(points, best.steps[-1], settings.fuzzifier, distance.to_minkowski(noise_distance) ** 2, memberships)
    playback = Playback(np.array(best.steps), distance, noise_distance)
    return MethodResult(
        playback.labels(points, -1),
        centres=best.steps[-1],
        memberships=memberships,
        playback=playback if settings.playback else None,
        used=used,
        notes=() if best.settled else (unsettled(settings.iterations),),
    )


def _run(points: np.ndarray, start: np.ndarray, settings: FuzzySettings, noise_distance: float) -> _Run:
    distance = Distance.of(settings)
    least_shift = settings.tolerance * spread(points)
    noise, unwanted = distance.to_minkowski(noise_distance) ** 2, np.empty((0, len(start)), np.float32)
    steps, cost, settled = [start], np.inf, False
    while not settled and len(steps) <= settings.iterations:
        centres, cost = _sweep(points, steps[-1], settings.fuzzifier, noise, unwanted)
        steps.append(distance.prepare(centres))
        settled = np.abs(steps[-1] - steps[-2]).max() < least_shift
    return _Run(cost, steps, settled)


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "arcp"})
def _sweep(
    points: np.ndarray, centres: np.ndarray, fuzzifier: float, noise: float, memberships: np.ndarray
) -> tuple[np.ndarray, float]:
    """One iteration: the next centres, and the cost of these. Fills `memberships` unless it has no rows.

    `noise` is the squared noise distance. Shares are powers of ratios to the least distance, which are at most 1, so
    that no fuzzifier can overflow them.
    """
    count, dimensions = centres.shape
    power, usual = 1 / (fuzzifier - 1), fuzzifier == 2
    pulls, totals = np.zeros((dimensions, count)), np.zeros(count)
    ratios, shares = np.empty(count), np.empty(count)
    cost = 0.0
    for row in range(len(points)):
        least = noise
        for j in range(count):
            squared = 0.0
            for axis in range(dimensions):
                squared += (points[row, axis] - centres[j, axis]) ** 2
            ratios[j] = squared
            least = min(least, squared)
        total = least / noise if usual else (least / noise) ** power
        for j in range(count):
            ratios[j] = least / ratios[j] if ratios[j] > 0 else 1.0
            shares[j] = ratios[j] if usual else ratios[j] ** power
            total += shares[j]
        # With u = share / total, u ** m = u * ratio * total ** (1 - m), which spares a power for each centre.
        common = 1 / total if usual else total ** (1 - fuzzifier)
        cost += least * common
        for j in range(count):
            membership = shares[j] / total
            if len(memberships):
                memberships[row, j] = membership
            shares[j] = membership * ratios[j] * common
            totals[j] += shares[j]
        for axis in range(dimensions):
            for j in range(count):
                pulls[axis, j] += shares[j] * points[row, axis]
    moved = centres.copy()
    for j in range(count):
        if totals[j] > 0:
            for axis in range(dimensions):
                moved[j, axis] = pulls[axis, j] / totals[j]
    return moved, cost
