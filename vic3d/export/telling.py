"""Which columns to show beside the clusters, where there is room for only a few."""

import numpy as np

from vic3d.pipeline import Result
from vic3d.pipeline.summary import Summary

_ROWS = 2000


def telling_columns(result: Result, summary: Summary) -> list[str]:
    """The clustered columns that have medians. Of more than three, those in which the clusters differ most come first.

    Medians are compared by their ranks in the column, so that neither its unit nor its skew counts.
    """
    names = [name for name in result.model.columns if f"median_{name}" in summary]
    if len(names) <= 3 or np.count_nonzero(summary["rows"]) < 2:
        return names
    table = result.table
    sample = table.take(np.arange(0, len(table), 1 + len(table) // _ROWS))

    def spread(name: str) -> float:
        values, medians = np.sort(sample.numbers(table.find(name))), np.array(summary[f"median_{name}"], float)
        ranks = np.searchsorted(values, medians) + np.searchsorted(values, medians, side="right")
        return float(np.cov(ranks, aweights=summary["rows"], bias=True))

    return sorted(names, key=spread, reverse=True)
