"""The points that the methods get, and the way between them and the axes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vic3d.analysis.sample import sample_rows
from vic3d.core.projection import Projection, spreads
from vic3d.core.survey import Sample
from vic3d.pipeline import LEFT_OUT, Result
from vic3d.pipeline.column_names import share_a_unit
from vic3d.pipeline.inputs import Input
from vic3d.recipe.comparison import SpaceName

_ROWS_TO_PLACE_BY = 20_000
_NEIGHBOURS = 10


@dataclass(frozen=True, eq=False)
class Space:
    """A step's rows as points between which a distance makes sense.

    Columns are divided but never centred, so that with `scale="none"` lengths and directions are the table's own.
    """

    projection: Projection
    """From a step's values to these points, which may have any number of dimensions."""
    units: np.ndarray
    """What each column or axis was divided by."""
    values: np.ndarray
    """The step's values, NaN for a row that is left out."""
    sample: Sample
    inputs: tuple[Input, ...]
    """Only a view of the same inputs can show its points."""

    @classmethod
    def of(cls, result: Result, sample: Sample, name: SpaceName) -> "Space":
        view, titles = result.model.projection, [one.title for one in result.model.inputs]
        if name == "projection":
            centre, matrix, axes, units = view.centre, view.matrix, view.axes, view.proportions
        else:
            centre, matrix, axes = np.zeros(len(titles)), np.eye(len(titles)), tuple(titles)
            units = _column_units(result, sample, titles)
        projection = Projection(centre, matrix / units, axes, np.ones(len(axes)))
        return cls(projection, units, result.rows.values, sample, result.model.inputs)

    @property
    def key(self) -> tuple:
        """Equal for spaces that have the same points."""
        return self.sample, self.projection.centre.tobytes(), self.projection.matrix.tobytes()

    @cached_property
    def rows(self) -> np.ndarray:
        """The row of the table that each point is."""
        return np.flatnonzero(~np.isnan(self.values[:, 0]))

    @cached_property
    def points(self) -> np.ndarray:
        values = self.values if len(self.rows) == len(self.values) else self.values[self.rows]
        if np.array_equal(self.projection.matrix, np.diag(1 / self.units)) and not self.projection.centre.any():
            return np.divide(values, self.units, order="C")
        return np.ascontiguousarray(self.projection.apply(values))

    def for_all_rows(self, per_point: np.ndarray, missing: float = LEFT_OUT) -> np.ndarray:
        """An array with an entry for each point, as one with an entry for each row of the table."""
        if len(self.rows) == len(self.values):
            return per_point
        per_row = np.full((len(self.values), *per_point.shape[1:]), missing, per_point.dtype)
        per_row[self.rows] = per_point
        return per_row

    def slope(self, view: Projection) -> np.ndarray:
        """The matrix from a step between points to the step in a view's axes.

        It is exact unless these points are the axes of another view: what they leave unsaid then counts as average.
        """
        deviation = spreads(self.sample, "standard")[:, None]
        return np.linalg.pinv(deviation * self.projection.matrix, rtol=0) @ (deviation * view.matrix)

    def to_axes(self, points: np.ndarray, view: Projection) -> np.ndarray:
        mean = self.sample.mean[None]
        return view.apply(mean) + (points - self.projection.apply(mean)) @ self.slope(view)

    def from_axes(self, places: np.ndarray, view: Projection) -> np.ndarray:
        """Points that a view shows at some places. In what the view hides, each is like the rows shown there."""
        from scipy.spatial import KDTree

        few = self.values[self.rows[sample_rows(len(self.rows), _ROWS_TO_PLACE_BY)]]
        ranks = range(1, min(_NEIGHBOURS, len(few)) + 1)
        near = KDTree(view.apply(few) / view.proportions).query(places / view.proportions, list(ranks))[1]
        alike = np.median(few[near], axis=1)
        back = np.linalg.pinv(self.slope(view) / view.proportions)
        return self.projection.apply(alike) + (places - view.apply(alike)) / view.proportions @ back

    def lengths(self, along_axes: np.ndarray, view: Projection) -> np.ndarray | None:
        """A length on each of a view's axes, as lengths between points; None if the view does not show all of them."""
        if self.projection.dimensions != view.dimensions:
            return None
        return 1 / np.linalg.svd(self.slope(view) / along_axes, compute_uv=False)

    @property
    def note(self) -> str | None:
        """What a user who gives a radius must know."""
        if (self.units == 1).all():
            return None
        parts = [f"{axis} / {unit:.3g}" for axis, unit in zip(self.projection.axes[:4], self.units, strict=False)]
        more = ", ..." if len(self.units) > 4 else ""
        return f"The methods get scaled columns ({', '.join(parts)}{more}). With scale none they are unscaled."


def _column_units(result: Result, sample: Sample, titles: list[str]) -> np.ndarray:
    """Columns that are the axes have the view's proportions; others are scaled as for principal components."""
    view, scale = result.model.projection, result.model.step.projection.scale
    if view.columns is not None and len(view.columns) == len(titles):
        return view.proportions[np.argsort(view.columns)]
    return spreads(sample, "none" if share_a_unit(titles) and scale == "auto" else scale)
