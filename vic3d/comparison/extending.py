"""A method's labels for rows that it never saw: those of a table too large to hold, which it ran on a sample of."""

import numpy as np

from vic3d.analysis.sample import sample_rows
from vic3d.comparison.catalogue import METHODS
from vic3d.comparison.compared import Comparison
from vic3d.comparison.outcome import Outcome
from vic3d.methods.distances import Distance
from vic3d.methods.result import Playback
from vic3d.pipeline import LEFT_OUT, Result
from vic3d.recipe.comparison import SOLIDS

_ROWS_TO_GO_BY = 20_000


def labels_for(comparison: Comparison, name: str, chunk: Result) -> np.ndarray:
    """Each row of the compared step's result for a chunk goes by the method's centres, or else by its nearest row."""
    outcome = comparison[name]
    if chunk.table is comparison.result.table:
        return outcome.labels
    if outcome.entry.method == SOLIDS:
        return chunk.step_labels
    labels = np.full(len(chunk.used), LEFT_OUT, np.int32)
    if chunk.used.any():
        points = outcome.space.projection.apply(chunk.rows.values[chunk.used])
        labels[chunk.used] = _assigned(outcome, np.ascontiguousarray(points))
    return labels


def _assigned(outcome: Outcome, points: np.ndarray) -> np.ndarray:
    fit, distance = outcome.fit, Distance.of(METHODS[outcome.entry.method].settings(**outcome.entry.parameters))
    if fit.centres is None:
        rows = sample_rows(len(fit.labels), _ROWS_TO_GO_BY)
        known = distance.prepare(outcome.space.points[rows])
        return fit.labels[rows][distance.nearest(distance.prepare(points), known)[0]]
    if fit.covariances is not None and fit.memberships is not None:
        weights = fit.memberships.mean(axis=0, dtype=np.float64)
        return Playback(fit.centres[None], distance, np.inf, fit.covariances[None], weights[None]).labels(points, 0)
    values: dict = outcome.entry.parameters | dict(fit.used)
    return Playback(fit.centres[None], distance, values.get("noise_distance") or np.inf).labels(points, 0)
