"""Projections that mix columns: turned by hand, toured, or suggested by a search."""

from dataclasses import dataclass, replace

import numpy as np

from vic3d.core.projection import spreads
from vic3d.core.search import View, search
from vic3d.core.survey import Sample, Totals
from vic3d.pipeline.column_names import share_a_unit
from vic3d.pipeline.columns import choose_columns
from vic3d.pipeline.inputs import Input, rows_of
from vic3d.recipe import Selection, Step, Style
from vic3d.table import Table
from vic3d.workspace.edits import with_axes, with_field, with_inputs, with_threshold
from vic3d.workspace.frame import Frame

_ROWS = 10_000
_LEG = 1.2
"""The angle for which a tour steers towards one random projection."""


@dataclass(frozen=True, eq=False)
class Pool:
    """The columns that could be mixed in, those in use first, and a sample of their values."""

    table: Table
    inputs: tuple[Input, ...]
    values: np.ndarray
    """Of the first rows in the frame's order."""
    sample: Sample
    spread: np.ndarray

    @classmethod
    def of(cls, frame: Frame) -> "Pool":
        model, table = frame.result.model, frame.result.table.take(frame.order[:_ROWS])
        usual = model.step.projection.replace(columns=None, method="auto")
        used = {one.column for one in model.inputs}
        others = [one for one in choose_columns(table, usual, model.step.field.weight).inputs if one.column not in used]
        inputs = (*model.inputs, *others)
        if np.isnan((values := rows_of(table, inputs, Selection()).values)[:, 0]).all():
            inputs, values = model.inputs, rows_of(table, model.inputs, Selection()).values
        sample, titles = Sample.of(values, None, Totals.of(values, None)), [one.title for one in inputs]
        spread = spreads(sample, "standard")
        # Coordinates share a unit, so turning them must not stretch them.
        if share_a_unit(titles):
            spread[:] = spread.max()
        return cls(table, inputs, values, sample, spread)

    def suggestions(self, count: int) -> list[View]:
        return search(self.sample, self.spread, count)

    def showing(self, step: Step, view: View) -> Step:
        if view.columns is None or any(self.inputs[column].category for column in view.columns):
            return self.with_matrix(with_axes(step), view.matrix)
        inputs = [self.inputs[column] for column in view.columns]
        return with_inputs(with_axes(step, method="columns"), inputs, self.table)

    def with_matrix(self, step: Step, matrix: np.ndarray) -> Step:
        """Columns with no part in the view are left out, so that their missing values cost no rows."""
        mixed = {
            one.column
            for one, row in zip(self.inputs, matrix * self.spread[:, None], strict=True)
            if abs(row).max() > 1e-9
        }
        kept = [index for index, one in enumerate(self.inputs) if one.column in mixed]
        step = with_inputs(step, [self.inputs[index] for index in kept], self.table)
        return step.replace(projection=step.projection.replace(method=matrix[kept].tolist(), scale="none"))


@dataclass(frozen=True, eq=False)
class Mixture:
    """A projection as orthonormal axes among the pool's scaled columns."""

    pool: Pool
    basis: np.ndarray
    """(columns, axes). A row is where that column points in the view."""
    step: Step
    """With its bandwidth fixed, and that and its threshold in the units of the mixed axes."""

    @classmethod
    def of(cls, frame: Frame, pool: Pool) -> "Mixture":
        model = frame.result.model
        scaled = np.zeros((len(pool.inputs), model.projection.dimensions))
        scaled[: len(model.inputs)] = model.projection.matrix * pool.spread[: len(model.inputs), None]
        units = np.linalg.norm(scaled, axis=0)
        step, cut = model.step, model.step.cut
        step = with_field(step, bandwidth=(model.field_tree.grid.bandwidth / units).tolist())
        step = with_threshold(step, "auto" if cut.threshold == "auto" else cut.threshold * units.prod(), cut.enclose)
        step = step.replace(edits=[edit for edit in step.edits if isinstance(edit, Style)])
        return cls(pool, _orthonormal(scaled / units), step)

    def applied(self) -> Step:
        return self.pool.with_matrix(self.step, self.basis / self.pool.spread[:, None])

    def pulled(self, column: int, screen: np.ndarray, to: np.ndarray) -> "Mixture":
        """With a column pointing `to` a place in the plane of `screen`, (axes, 2), and the others moved the least."""
        count, axes = self.basis.shape
        flat = screen @ to
        flat /= max(np.linalg.norm(flat), 1)
        depth = self.basis[column] - screen @ (screen.T @ self.basis[column])
        room = np.sqrt(max(1 - flat @ flat, 0))
        if count == axes == 3:
            normal = np.cross(*screen.T)
            target = flat + normal * np.copysign(room, normal @ depth)
        elif count == axes:
            target = flat / np.linalg.norm(flat) if flat.any() else self.basis[column]
        else:
            target = flat + depth * min(1, room / max(np.linalg.norm(depth), 1e-12))
        # The other rows must make up the rest of the identity; this is the square root of that rest.
        rest = np.eye(axes) - np.outer(target, target) / (1 + np.sqrt(max(1 - target @ target, 0)))
        others = _orthonormal(np.delete(self.basis, column, axis=0) @ rest) @ rest
        return replace(self, basis=np.insert(others, column, target, axis=0))


class Tour:
    """A smooth, endless wander through projections, at a steady angular speed."""

    def __init__(self, mixture: Mixture, seed: int | None = None) -> None:
        self.mixture, self._random = mixture, np.random.default_rng(seed)
        self._heading = self._goal = np.zeros_like(mixture.basis)
        self._to_go = 0.0

    def advance(self, angle: float) -> Mixture:
        basis = self.mixture.basis
        self._to_go -= angle
        if self._to_go < 0:
            self._goal, self._to_go = _orthonormal(self._random.normal(size=basis.shape)), _LEG
        heading = self._heading + 3 * angle * self._goal
        within = basis.T @ heading
        # Turning within the axes shows nothing new, so it is left for when there are no other columns to turn towards.
        heading -= basis @ (within if len(basis) > basis.shape[1] else (within + within.T) / 2)
        self._heading = heading / (np.linalg.norm(heading) or 1)
        self.mixture = replace(self.mixture, basis=_orthonormal(basis + angle * self._heading))
        return self.mixture


def _orthonormal(matrix: np.ndarray) -> np.ndarray:
    """The nearest matrix whose columns, or rows if those are fewer, are orthonormal."""
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    return left @ right
