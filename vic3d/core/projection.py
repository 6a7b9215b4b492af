"""From columns to points in one, two or three dimensions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vic3d.core.survey import Sample
from vic3d.core.threads import ROWS_WORTH_A_THREAD, compiled, in_parts


@dataclass(frozen=True, eq=False)
class Projection:
    """points = (values - centre) @ matrix."""

    centre: np.ndarray
    matrix: np.ndarray
    axes: tuple[str, ...]
    """The axes' names."""
    proportions: np.ndarray
    """For each axis, the length in its own units that counts as the same as the others'."""

    @property
    def dimensions(self) -> int:
        return len(self.axes)

    @cached_property
    def columns(self) -> list[int] | None:
        """The column that each axis is, if the axes are plain columns."""
        picked = self.matrix.argmax(axis=0)
        plain = np.count_nonzero(self.matrix) == len(picked) and (self.matrix[picked, range(len(picked))] == 1).all()
        return picked.tolist() if plain and not self.centre.any() else None

    def apply(self, values: np.ndarray) -> np.ndarray:
        """Project (rows, columns) values. A row's point is the same to the last bit whatever rows come with it."""
        if self.columns is not None:
            return values if self.columns == list(range(values.shape[1])) else values.T[self.columns].T
        axes, matrix = np.zeros((self.dimensions, len(values))), np.ascontiguousarray(self.matrix)
        in_parts(_project, len(values), ROWS_WORTH_A_THREAD, np.ascontiguousarray(values.T), self.centre, matrix, axes)
        return axes.T


def by_column(values: np.ndarray) -> np.ndarray:
    """A (rows, columns) array with each column contiguous, as (columns, rows). It may share the array's memory."""
    if values.T.flags.c_contiguous:
        return values.T
    columns, batch = np.empty(values.T.shape, values.dtype), 1 + 2**16 // values.shape[1]

    def copy(start: int, stop: int) -> None:
        # In batches that stay in the cache while each of their columns is taken.
        for first in range(start, stop, batch):
            rows = slice(first, min(first + batch, stop))
            columns[:, rows] = values[rows].T

    in_parts(copy, len(values), 4 * batch)
    return columns


def spreads(sample: Sample, scale: str) -> np.ndarray:
    """For each column, the length that a way of scaling makes 1."""
    deviation = np.where(sample.deviation > 0, sample.deviation, 1.0)
    match scale:
        case "none":
            spread = np.ones_like(deviation)
        case "robust":
            spread = (sample.quantile(0.75) - sample.quantile(0.25)) / 1.349
        case "range":
            spread = np.ptp(sample.values, axis=0)
        case _:
            spread = deviation
    return np.where(spread > 0, spread, deviation)


def principal_components(sample: Sample, spread: np.ndarray, most: int = 3) -> tuple[np.ndarray, np.ndarray]:
    """The leading components of the scaled columns that vary at all, as matrix columns, and their shares of variance.

    A component's sign makes its largest loading positive.
    """
    scaled = (sample.tamed - sample.mean) / spread * np.sqrt(sample.weights / sample.weights.sum())[:, None]
    if len(scaled) < scaled.shape[1]:
        _, roots, vectors = np.linalg.svd(scaled, full_matrices=False)
        variances, vectors = roots**2, vectors.T
    else:
        variances, vectors = (part[..., ::-1] for part in np.linalg.eigh(scaled.T @ scaled))
    count = min(most, int((variances > 1e-12 * variances[0]).sum()))
    vectors = vectors[:, :count]
    largest = np.abs(vectors).round(9).argmax(axis=0)
    return vectors * np.sign(vectors[largest, range(count)]), variances[:count] / variances.sum()


def independent_axes(sample: Sample) -> list[int]:
    """The columns of a sample that are neither constant nor a linear function of those before them."""
    few = sample.head(4096)
    scaled = (few.tamed - few.tamed.mean(axis=0)) / spreads(few, "standard")
    kept: list[int] = []
    for axis, values in enumerate(scaled.T):
        # Any few rows lie in a plane, which says nothing of their columns.
        rest = values - scaled[:, kept] @ np.linalg.lstsq(scaled[:, kept], values)[0] if len(few) > 5 else values
        if np.ptp(sample.values[:, axis]) > 0 and (rest.std() > 1e-5 or not values.any()):
            kept.append(axis)
    return kept


@compiled
def _project(
    start: int, stop: int, columns: np.ndarray, centre: np.ndarray, matrix: np.ndarray, axes: np.ndarray
) -> None:
    for first in range(start, stop, 2048):
        rows = slice(first, min(first + 2048, stop))
        for column in range(len(columns)):
            for axis in range(len(axes)):
                values, sums, shift, factor = (
                    columns[column][rows],
                    axes[axis][rows],
                    centre[column],
                    matrix[column, axis],
                )
                for row in range(len(sums)):
                    sums[row] += (values[row] - shift) * factor
