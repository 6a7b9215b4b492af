"""Starting centres."""

from collections.abc import Iterator

import numpy as np

from vic3d.analysis.sample import sample_points
from vic3d.errors import UserError
from vic3d.methods.distances import Distance
from vic3d.recipe.methods import CentredSettings

_CANDIDATES = 5000


def count_distinct(points: np.ndarray, enough: int) -> int:
    """How many different points there are, counting no further than `enough`."""
    found = len(np.unique(points[: 4 * enough], axis=0))
    return min(enough, found if found >= enough else len(np.unique(points, axis=0)))


def starting_centres(points: np.ndarray, settings: CentredSettings) -> Iterator[np.ndarray]:
    """The (k, d) centres for each restart: those placed, and rows for the rest. One start if all are placed."""
    distance = Distance.of(settings)
    placed = np.array(settings.centres) if settings.centres else points[:0]
    if placed.shape[1] != points.shape[1]:
        raise UserError(f"The starting centres have {placed.shape[1]} coordinates, and the rows {points.shape[1]}.")
    placed = distance.prepare(placed)
    if len(placed) == settings.k:
        yield placed
        return
    candidates = sample_points(points, _CANDIDATES, settings.seed)
    if count_distinct(candidates, settings.k) < settings.k:
        candidates = np.unique(points, axis=0)
    random = np.random.default_rng(settings.seed)
    for _ in range(settings.restarts):
        added = choose_rows(candidates, settings.k - len(placed), distance, random, placed, settings.start != "random")
        yield np.vstack([placed, candidates[added]])


def choose_rows(
    points: np.ndarray,
    count: int,
    distance: Distance,
    random: np.random.Generator,
    placed: np.ndarray | None = None,
    spread: bool = True,
) -> np.ndarray:
    """Rows that differ from each other and from the centres placed: any such, or spread by greedy k-means++."""
    chosen = []
    if placed is None or not len(placed):
        chosen.append(random.integers(len(points)))
        placed = points[chosen]
    costs = distance.nearest(points, placed)[1] ** 2
    trials = 3 + int(2 * np.log(count)) if spread else 1
    while len(chosen) < count:
        odds = np.cumsum(costs if spread else costs > 0)
        tried = np.searchsorted(odds, random.random(trials) * odds[-1], side="right").clip(max=len(points) - 1)
        remaining = np.minimum(costs, distance.between(points[tried], points) ** 2)
        best = remaining.sum(axis=1).argmin()
        chosen.append(tried[best])
        costs = remaining[best]
    return np.array(chosen)
