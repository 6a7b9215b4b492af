"""A co-clustering's table, reordered for a heat map."""

from dataclasses import dataclass

import numpy as np

from vic3d.analysis.sample import sample_rows
from vic3d.comparison.outcome import Outcome

_MOST_ROWS = 600


@dataclass(frozen=True, eq=False)
class Blocks:
    values: np.ndarray
    """Some of the method's points, each column about its median."""
    rows: np.ndarray
    """The table's row that each is."""
    labels: np.ndarray
    columns: np.ndarray
    names: list[str]
    column_edges: np.ndarray
    """Where each cluster of columns but the first begins."""

    @classmethod
    def of(cls, outcome: Outcome) -> "Blocks":
        fit, space = outcome.fit, outcome.space
        assert fit.column_labels is not None
        some = sample_rows(len(fit.labels), _MOST_ROWS)
        some, columns = some[np.argsort(fit.labels[some], kind="stable")], np.argsort(fit.column_labels, kind="stable")
        values, names = space.points[np.ix_(some, columns)], [space.projection.axes[at] for at in columns]
        centred = values - np.median(values, axis=0)
        return cls(centred, space.rows[some], fit.labels[some], columns, names, _edges(fit.column_labels[columns]))

    @property
    def row_edges(self) -> np.ndarray:
        return _edges(self.labels)

    @property
    def reach(self) -> float:
        """The value at which the colours are to end, either way."""
        return float(np.percentile(np.abs(self.values), 98)) or 1.0


def _edges(labels: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(labels)) + 1
