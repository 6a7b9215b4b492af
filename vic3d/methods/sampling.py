"""Running a costly method on a sample of the rows, and extending its result to the others."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from vic3d.analysis.sample import sample_rows
from vic3d.methods.distances import Distance
from vic3d.methods.result import MethodResult
from vic3d.recipe.methods import MethodSettings

Fit = Callable[[np.ndarray, Any], MethodResult]


def fit_within(limit: int | None, fit: Fit, points: np.ndarray, settings: MethodSettings) -> MethodResult:
    """Fit all the rows, or past the limit that many; the rest join the nearest centre, or else the nearest row."""
    if limit is None or len(points) <= limit:
        return fit(points, settings)
    rows = sample_rows(len(points), limit, settings.seed)
    result = fit(points[rows], settings.replace(**_in_proportion(settings, settings, limit / len(points))))
    distance = Distance.of(settings)
    prepared = distance.prepare(points)
    note = f"Ran on a sample of {limit:,} of the {len(points):,} rows; each other row joined the cluster of its nearest"
    if result.centres is not None:
        return replace(result, labels=distance.nearest(prepared, result.centres)[0]).noting(f"{note} centre.")

    leaves = distance.nearest(prepared, prepared[rows])[0]
    leaves[rows] = np.arange(limit)
    linkage = result.linkage and replace(result.linkage, rows=rows, leaves=leaves)
    used = tuple(_in_proportion(settings, result.used, len(points) / limit).items())
    return replace(result, labels=result.labels[leaves], linkage=linkage, used=used).noting(f"{note} sampled row.")


def _in_proportion(settings: MethodSettings, values: Iterable[tuple[str, Any]], factor: float) -> dict[str, Any]:
    """Parameters' values as they would be for `factor` times as many rows."""
    scaled = dict(values)
    for name in settings.counting_rows:
        if value := scaled.get(name):
            scaled[name] = max(round(value * factor), min(value, 2)) if isinstance(value, int) else value * factor
    return scaled
