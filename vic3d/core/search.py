"""Searching for projections that show clusters: triples of columns, and linear mixtures of all of them.

Candidates are found on one half of a sample and judged on the other, so that what the search has fitted to chance
counts for nothing.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from vic3d.core.counts import Counts, quantum_for
from vic3d.core.evidence import Evidence
from vic3d.core.field_tree import FieldTree
from vic3d.core.grid import Grid
from vic3d.core.ladder import Ladder
from vic3d.core.projection import principal_components, spreads
from vic3d.core.survey import Sample

_ROWS = 3000
_MOST_DIMENSIONS = 60
_PAIRED = 20
"""How many of the most promising axes are tried in every pair."""
_LEAST_SUPPORT = 2.0
"""Higher than a single ladder needs, since several candidates are judged."""


@dataclass(frozen=True, eq=False)
class View:
    matrix: np.ndarray
    """(columns, axes), to multiply the values as they are."""
    columns: tuple[int, ...] | None
    """Which columns the axes are, if they are plain columns."""
    clusters: int
    """As seen in rows that the search did not use; 1 if those do not bear it out."""
    score: float


def search(sample: Sample, spread: np.ndarray, count: int) -> list[View]:
    """Up to `count` different views, best first. If none is borne out, the first is the principal components."""
    few = sample.head(2 * _ROWS)
    scaled = (few.tamed - few.mean) / spreads(few, "standard")
    found, judging = scaled[::2], Sample(few.hashes[1::2], few.values[1::2], few.weights[1::2])
    matrices = [principal_components(sample, spread)[0] / spread[:, None]]
    if len(judging) >= 10:
        varying = np.eye(len(spread))[:, found.std(axis=0) > 0]
        matrices += [varying[:, axes] for axes in _best_triples(found @ varying, count + 2)]
        mixtures = _mixtures(few, found, count + 1) if varying.shape[1] > 3 else []
        matrices += [mixture / spreads(few, "standard")[:, None] for mixture in mixtures]
    views = [_judged(matrix, judging) for matrix in matrices]
    # Plain columns are easier to read, so a mixture has to be clearly better.
    views.sort(key=lambda view: -view.score * (1.1 if view.columns else 1))
    different: list[View] = []
    for view in views:
        if all(_overlap(few.tamed @ view.matrix, few.tamed @ other.matrix) < 0.93 for other in different):
            different.append(view)
    return different[:count]


def _judged(matrix: np.ndarray, rows: Sample) -> View:
    plain = np.isin(matrix, (0, 1)).all()
    columns = tuple(matrix.argmax(axis=0).tolist()) if plain else None
    points = rows.with_values(rows.values @ matrix)
    if len(points) < 10 or not points.deviation.all():
        return View(matrix, columns, 1, 0.0)
    row_weight = float(rows.weights @ rows.weights / rows.weights.sum())
    ladder = Ladder.climb(points, row_weight, "gaussian", points.deviation, rows.finest_bandwidth(matrix))
    if ladder.support < _LEAST_SUPPORT:
        return View(matrix, columns, 1, 0.0)
    return View(matrix, columns, ladder.choice.clusters, ladder.support)


def _glance(points: np.ndarray) -> tuple[Evidence, np.ndarray]:
    """The evidence in standardised points at a middling bandwidth, and each point's basin."""
    rows, dimensions = points.shape
    grid = Grid(np.zeros(dimensions), np.full(dimensions, 0.8 * rows ** (-1 / (dimensions + 4))))
    located = grid.locate(points)
    field_tree = FieldTree.of(grid, "gaussian", Counts.of(located, None, quantum_for(rows)), 1.0)
    return Evidence(field_tree), field_tree.read(located).basin


def _promise(points: np.ndarray) -> float:
    """A quick measure of how much of the rows lies around peaks other than the highest, and how clearly."""
    evidence = _glance(points)[0]
    tree, weights = evidence.field_tree.tree, evidence.field_tree.branch_weights
    lesser = np.append(tree.children[:, 1], np.setdiff1d(np.flatnonzero(tree.parent < 0), [weights.argmax()]))
    return float(np.sqrt(weights[lesser] / len(points)) @ np.maximum(evidence.prominence[lesser] - 1, 0))


def _best_triples(axes: np.ndarray, count: int) -> list[list[int]]:
    """Among standardised axes: the best pairs of the best single ones, each with its best third."""
    if axes.shape[1] <= 3:
        return [list(range(axes.shape[1]))] if axes.shape[1] else []

    def ranked(choices: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
        return sorted(choices, key=lambda choice: -_promise(axes[:, choice]))

    singles = [axis for (axis,) in ranked([(axis,) for axis in range(axes.shape[1])])[:_PAIRED]]
    pairs = ranked(list(combinations(singles, 2)))[: count + 2]
    triples = {tuple(sorted((*pair, third))) for pair in pairs for third in singles if third not in pair}
    return [list(triple) for triple in ranked(sorted(triples))[:count]]


def _mixtures(few: Sample, scaled: np.ndarray, count: int) -> Iterator[np.ndarray]:
    """Matrices for standardised columns: triples of far from normal directions, each sharpened on its own clusters."""
    most = int(np.clip(len(scaled) // 10, 3, _MOST_DIMENSIONS))
    components = principal_components(few, spreads(few, "standard"), most)[0]
    whitening = components / np.maximum((scaled @ components).std(axis=0), 1e-9)
    white = scaled @ whitening
    directions = _odd_directions(white)
    for triple in _best_triples(white @ directions, count):
        frame = np.linalg.qr(directions[:, triple])[0]
        for _ in range(3):
            frame = _sharpened(white, frame)
        matrix = whitening @ frame
        yield matrix * np.sign(matrix[np.abs(matrix).argmax(axis=0), range(matrix.shape[1])])


def _odd_directions(white: np.ndarray, starts: int = 16) -> np.ndarray:
    """Distinct directions along which whitened rows are least normal, by Hyvärinen's fixed-point iteration."""
    contrasts = (  # Each gives a function and its derivative: for two modes, unequal modes and many modes.
        lambda u: (np.tanh(u), 1 - np.tanh(u) ** 2),
        lambda u: (u * u, 2 * u),
        lambda u: (np.sin(2 * u), 2 * np.cos(2 * u)),
    )
    random, rows, found = np.random.default_rng(0), white.astype(np.float32), []
    for contrast in contrasts:
        directions = random.normal(size=(white.shape[1], starts)).astype(np.float32)
        for _ in range(40):
            directions /= np.linalg.norm(directions, axis=0) + 1e-30
            value, slope = contrast(rows @ directions)
            directions = rows.T @ value / len(rows) - slope.mean(axis=0) * directions
        found += list((directions / (np.linalg.norm(directions, axis=0) + 1e-30)).T.astype(np.float64))
    distinct: list[np.ndarray] = []
    for direction in sorted(found, key=lambda direction: -_promise(white @ direction[:, None])):
        if len(distinct) < 8 and all(abs(direction @ other) < 0.7 for other in distinct):
            distinct.append(direction)
    return np.column_stack(distinct)


def _sharpened(white: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """The directions in which the centres of a view's clusters differ most, filled up from the view itself."""
    evidence, basins = _glance(white @ frame)
    labels = evidence.cut().drains_to[basins]
    centres = [
        white[labels == label].sum(axis=0) / np.sqrt(size)
        for label, size in enumerate(np.bincount(labels + 1)[1:])
        if size
    ]
    between = np.reshape(centres, (-1, len(frame))).T / np.sqrt(len(white))
    return np.linalg.svd(np.hstack([between, 0.3 * frame]), full_matrices=False)[0][:, : frame.shape[1]]


def _overlap(one: np.ndarray, other: np.ndarray) -> float:
    """The mean squared canonical correlation of two sets of points: 1 if they show the same."""
    first, second = (np.linalg.qr(points - points.mean(axis=0))[0] for points in (one, other))
    return float(np.square(first.T @ second).sum() / max(first.shape[1], second.shape[1]))
