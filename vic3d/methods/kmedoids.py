"""k-medoids: PAM's swaps on a small table, and CLARANS's random ones on a large."""

import numpy as np

from vic3d.methods.distances import Distance
from vic3d.methods.result import MethodResult
from vic3d.methods.starts import choose_rows
from vic3d.recipe.methods import KMedoidsSettings

_PAM_ROWS = 1500


def kmedoids(points: np.ndarray, settings: KMedoidsSettings) -> MethodResult:
    """Find the k rows from which the sum of all rows' distances is least, as far as single swaps can tell."""
    distance = Distance.of(settings)
    points = distance.prepare(points)
    random = np.random.default_rng(settings.seed)
    small = len(points) <= _PAM_ROWS
    tries = len(points) if small else min(settings.tries, len(points))
    runs = [
        _swap(
            points, choose_rows(points, settings.k, distance, random), random.permutation(len(points)), tries, distance
        )
        for _ in range(settings.restarts)
    ]
    centres = points[min(runs, key=lambda run: run[0])[1]]
    notes = (
        () if small else (f"Searched by CLARANS: each run ended after {tries:,} random swaps failed to improve it.",)
    )
    return MethodResult(distance.nearest(points, centres)[0], centres=centres, notes=notes)


def _swap(
    points: np.ndarray, medoids: np.ndarray, order: np.ndarray, tries: int, distance: Distance
) -> tuple[float, np.ndarray]:
    """Try rows as medoids, in a cycle, until `tries` in a row bring no gain. Returns the cost and the medoids."""
    lengths = distance.between(points[medoids], points)
    owner, first, second = _two_nearest(lengths)
    turn = failures = 0
    while failures < tries:
        row = order[turn % len(order)]
        turn, failures = turn + 1, failures + 1
        offered = distance.between(points[row, None], points)[0]
        # One pass prices the swap with every medoid: only the rows of the one that goes need their second choice.
        with_both = np.minimum(first, offered)
        costs = with_both.sum() + np.bincount(owner, np.minimum(second, offered) - with_both, len(medoids))
        leaving = costs.argmin()
        if costs[leaving] < first.sum() * (1 - 1e-12):
            medoids[leaving], lengths[leaving], failures = row, offered, 0
            owner, first, second = _two_nearest(lengths)
    return first.sum(), medoids


def _two_nearest(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From (k, n) distances, each row's nearest medoid, the distance to it, and that to the next."""
    owner = lengths.argmin(axis=0)
    others = np.arange(len(lengths))[:, None] != owner
    return owner, lengths.min(axis=0), lengths.min(axis=0, where=others, initial=np.inf)
