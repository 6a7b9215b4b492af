"""Choosing the bandwidth that some settings ask for."""

from collections.abc import Callable

import numpy as np

from vic3d.core.ladder import Ladder
from vic3d.core.survey import SAMPLE_ROWS, Sample, Totals
from vic3d.errors import UserError
from vic3d.pipeline.axes import Axes

_LARGER_SAMPLE = 8 * SAMPLE_ROWS


def given_bandwidth(value: float | tuple[float, ...], axes: Axes) -> np.ndarray:
    """One number for each of the projection's axes."""
    values, dimensions = np.atleast_1d(np.array(value, dtype=float)), axes.projection.dimensions
    if len(values) == len(axes.kept):
        values = values[list(axes.kept)]
    if len(values) not in (1, dimensions):
        names = ", ".join(axes.projection.axes)
        raise UserError(f"Give one bandwidth, or one for each of the {dimensions} axes ({names}).")
    if not 1e-250 < values.min() ** dimensions <= values.max() ** dimensions < 1e250:
        raise UserError("At this bandwidth the densities would overflow. Rescale the columns.")
    return np.resize(values, dimensions)


def best_ladder(sample: Sample, larger: Callable[[int], Sample], totals: Totals, axes: Axes, kernel: str) -> Ladder:
    """The ladder whose choice is the automatic bandwidth. `larger` draws a sample, if more rows are needed."""
    ladder = _climb(sample, totals, axes, kernel)
    # A weak winner, or one with few rows to a cluster, may be all that the sample can show of something finer.
    if len(sample) == SAMPLE_ROWS and (ladder.support < 5 or ladder.choice.clusters > SAMPLE_ROWS / 100):
        ladder = _climb(larger(_LARGER_SAMPLE), totals, axes, kernel)
    return ladder


def _climb(sample: Sample, totals: Totals, axes: Axes, kernel: str) -> Ladder:
    points = sample.with_values(axes.projection.apply(sample.values))
    finest = sample.finest_bandwidth(axes.projection.matrix)
    ladders = [Ladder.climb(points, sample.row_weight(totals), kernel, shape, finest) for shape in axes.shapes]
    return max(ladders, key=lambda ladder: ladder.support * (1.25 if ladder is ladders[0] else 1))
