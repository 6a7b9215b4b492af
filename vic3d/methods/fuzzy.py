"""Fuzzy c-means, and Dave's noise clustering, which adds a cluster at one fixed distance from every row."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from vic3d.analysis.sample import sample_points
from vic3d.core.threads import ROWS_WORTH_A_THREAD, compiled, in_parts
from vic3d.errors import UserError
from vic3d.methods.distances import Distance
from vic3d.methods.powers import raised
from vic3d.methods.result import MethodResult, Playback, unsettled
from vic3d.methods.scale import spread, typical
from vic3d.methods.starts import count_distinct, starting_centres
from vic3d.recipe.methods import FuzzyNoiseSettings, FuzzySettings

_PILOT_ROWS = 3000
_ROWS_FOR_RESTARTS = 20_000
"""Of more rows, the starts compete on this many, and only the best is run on all."""
_BLOCK = 256
_TINY = 1e-150
"""Added to each squared distance, so that a row exactly on a centre divides by no zero."""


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
    tried = sample_points(points, _ROWS_FOR_RESTARTS, settings.seed) if len(starts) > 1 else points
    best = min((_run(tried, start, settings, noise_distance) for start in starts), key=lambda run: run.cost)
    if len(tried) < len(points):
        best = _run(points, best.steps[0], settings, noise_distance)
    memberships = np.empty((len(points), settings.k), np.float32)
    _sweep(points, best.steps[-1], settings.fuzzifier, distance.to_minkowski(noise_distance) ** 2, memberships)
    notes = [] if best.settled else [unsettled(settings.iterations)]
    cluster_radius = typical(Distance().nearest(sample_points(points, _PILOT_ROWS), best.steps[-1])[1])
    if (Distance().pairs(best.steps[-1]) < 0.01 * cluster_radius).any():
        notes.append("Some centres ended in one place, as happens in many dimensions. Lower the fuzzifier.")
    playback = Playback(np.array(best.steps), distance, noise_distance)
    return MethodResult(
        playback.labels(points, -1),
        centres=best.steps[-1],
        memberships=memberships,
        playback=playback if settings.playback else None,
        used=used,
        notes=tuple(notes),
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


def _sweep(
    points: np.ndarray, centres: np.ndarray, fuzzifier: float, noise: float, memberships: np.ndarray
) -> tuple[np.ndarray, float]:
    """One iteration: the next centres, and the cost of these. Fills `memberships` unless it has no rows."""
    parts = in_parts(_pulls, len(points), ROWS_WORTH_A_THREAD, points, centres, fuzzifier, noise, memberships)
    pulls, totals, cost = (np.sum(values, axis=0) for values in zip(*parts, strict=True))
    return np.divide(pulls, totals[:, None], out=centres.copy(), where=totals[:, None] > 0), cost


@partial(compiled, fastmath={"reassoc", "contract"})
def _pulls(
    start: int,
    stop: int,
    points: np.ndarray,
    centres: np.ndarray,
    fuzzifier: float,
    noise: float,
    memberships: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, float]:
    """Over some rows: each centre's weighted sum of them, its sum of weights, and the cost.

    `noise` is the squared noise distance. Shares are powers of ratios to the least distance, which are at most 1, so
    that no fuzzifier can overflow them. Every inner loop runs along a block of rows, which lets it be vectorised.
    """
    count, dimensions = centres.shape
    power, usual = 1 / (fuzzifier - 1), fuzzifier == 2
    pulls, totals, cost = np.zeros((count, dimensions)), np.zeros(count), 0.0
    block, ratios, shares = np.empty((dimensions, _BLOCK)), np.empty((count, _BLOCK)), np.empty((count, _BLOCK))
    least, whole, common = np.empty(_BLOCK), np.empty(_BLOCK), np.empty(_BLOCK)
    for first in range(start, stop, _BLOCK):
        size = min(_BLOCK, stop - first)
        for row in range(size):
            least[row] = noise
            for axis in range(dimensions):
                block[axis, row] = points[first + row, axis]
        for j in range(count):
            for row in range(size):
                ratios[j, row] = _TINY
            for axis in range(dimensions):
                coordinate = centres[j, axis]
                for row in range(size):
                    ratios[j, row] += (block[axis, row] - coordinate) ** 2
            for row in range(size):
                least[row] = ratios[j, row] if ratios[j, row] < least[row] else least[row]
        for row in range(size):
            whole[row] = least[row] / noise if usual else raised(least[row] / noise, power)
        for j in range(count):
            for row in range(size):
                shares[j, row] = ratios[j, row] = least[row] / ratios[j, row]
            if not usual:
                for row in range(size):
                    shares[j, row] = raised(shares[j, row], power)
            for row in range(size):
                whole[row] += shares[j, row]
        # With u = share / whole, u ** m = share * ratio * whole ** -m, which spares a power for each centre.
        for row in range(size):
            common[row] = 1 / whole[row] ** 2 if usual else raised(whole[row], -fuzzifier)
            cost += least[row] * common[row] * whole[row]
        for j in range(count):
            if len(memberships):
                for row in range(size):
                    memberships[first + row, j] = shares[j, row] / whole[row]
            for row in range(size):
                shares[j, row] *= ratios[j, row] * common[row]
            totals[j] += shares[j, :size].sum()
            for axis in range(dimensions):
                pull = 0.0
                for row in range(size):
                    pull += shares[j, row] * block[axis, row]
                pulls[j, axis] += pull
    return pulls, totals, cost
