"""One step's stages, in the four passes over its rows: survey, bin, count and label."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import numpy as np

from vic3d.core.counts import Counts, quantum_for
from vic3d.core.field import FieldTooLargeError
from vic3d.core.field_tree import FieldTree, Reading, usual_floor
from vic3d.core.grid import Grid, Located
from vic3d.core.ladder import Ladder
from vic3d.core.projection import Projection
from vic3d.core.survey import SAMPLE_ROWS, Sample, Totals
from vic3d.errors import UserError
from vic3d.pipeline import notes
from vic3d.pipeline.axes import Axes, choose_axes
from vic3d.pipeline.bandwidth import best_ladder, given_bandwidth
from vic3d.pipeline.chunks import Chunks, total
from vic3d.pipeline.clusters import Weighed, find_clusters
from vic3d.pipeline.columns import Columns
from vic3d.pipeline.inputs import Input, Rows, rows_of
from vic3d.pipeline.levels import deep_enough
from vic3d.pipeline.model import Model, basins_at
from vic3d.recipe import Selection, Step
from vic3d.table import Table

T = TypeVar("T")

Handed = tuple[Table, np.ndarray | None]
"""A chunk, and in a drill-down the rows of it that the parent step hands down."""

_MOST_COUNTED_BRICKS = 4_000_000


@dataclass(frozen=True, eq=False)
class Work:
    """A chunk on its way through the stages, each of which adds a part."""

    table: Table
    rows: Rows
    points: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    located: Located | None = None
    reading: Reading | None = None


@dataclass(frozen=True, eq=False)
class Survey:
    work: Chunks[Work]
    totals: Totals
    sample: Sample
    notes: tuple[str, ...]

    def larger_sample(self, size: int) -> Sample:
        return _sample(self.work, self.totals, size)


class Memo:
    """The last outcome of each stage, reused for as long as what it was made from is equal."""

    def __init__(self) -> None:
        self._last: dict[str, tuple[Any, Any]] = {}

    def get(self, stage: str, made_from: Any, make: Callable[[], T]) -> T:
        last = self._last.get(stage)
        if last is None or last[0] != made_from:
            self._last.pop(stage, None)
            last = self._last[stage] = made_from, make()
        return last[1]


@dataclass(frozen=True, eq=False)
class Stages:
    """The stages of one step, each run when it is asked for unless the memo has it."""

    step: Step
    handed: Chunks[Handed]
    columns: Columns
    memo: Memo
    report: Callable[[str], None]

    def survey(self) -> Survey:
        settings = self.columns.inputs, self.step.selection.replace(within=()), self.step.field.weight
        return self._run("Surveying the rows", (self.handed, settings), lambda: _survey(self.handed, *settings))

    def axes(self) -> Axes:
        survey, settings = self.survey(), self.step.projection
        made_from = survey, settings.method, settings.scale
        return self._run("Projecting", made_from, lambda: choose_axes(survey.sample, self.columns.inputs, settings))

    def ladder(self) -> Ladder:
        survey, axes, kernel = self.survey(), self.axes(), self.step.field.kernel
        climb = partial(best_ladder, survey.sample, survey.larger_sample, survey.totals, axes, kernel)
        return self._run("Choosing the bandwidth", (axes, kernel), climb)

    def fit(self) -> tuple[Model, Chunks[Work]]:
        """The step's model, without its children, and its chunks with all their parts."""
        survey, axes, step = self.survey(), self.axes(), self.step
        try:
            field_tree, work, threshold = self._deep_enough()
        except FieldTooLargeError:
            low, high = (", ".join(f"{h:.2g}" for h in self.ladder().choice.bandwidth * times) for times in (0.3, 10))
            raise UserError(
                f"At this bandwidth and threshold the field would exhaust memory. Try a bandwidth from {low} to {high}."
            ) from None
        find = partial(basins_at, inputs=self.columns.inputs, projection=axes.projection, field_tree=field_tree)
        count = partial(find_clusters, field_tree, work.map(_weighed), step.cut, threshold, step.edits, find)
        clusters = self._run("Counting the clusters' rows", (field_tree, step.cut, step.edits), count)
        flat = notes.on_constants(self.columns.reasons, axes.projection.dimensions)
        said = (*survey.notes, *flat, *axes.notes, *notes.on_clusters(clusters, bool(step.edits)))
        children = (None,) * len(step.children)
        return Model(
            step,
            self.columns.inputs,
            self.columns.reasons,
            axes.projection,
            clusters,
            survey.totals.rows,
            said,
            children,
        ), work

    def _binned(self) -> tuple[Grid, Counts, Chunks[Work]]:
        survey, axes, given = self.survey(), self.axes(), self.step.field.bandwidth
        bandwidth = self.ladder().choice.bandwidth if given == "auto" else given_bandwidth(given, axes)
        projected = self.memo.get("points", axes, lambda: survey.work.map(partial(_project, axes.projection)))
        return self._run("Binning", (axes, bandwidth.tolist()), lambda: _bin(projected, survey, axes, bandwidth))

    def _deep_enough(self) -> tuple[FieldTree, Chunks[Work], float | None]:
        (grid, counts, located), kernel = self._binned(), self.step.field.kernel
        row_weight = self.survey().totals.row_weight

        def build(floor: float) -> tuple[FieldTree, Chunks[Work]]:
            field_tree = FieldTree.of(grid, kernel, counts, row_weight, floor)
            return field_tree, located.map(partial(_read, field_tree))

        def reuse(floor: float, attempt: int) -> tuple[FieldTree, Chunks[Work]]:
            stage = "Summing the field" + " further down" * bool(attempt)
            return self._run(stage, (counts, kernel, floor), partial(build, floor))

        return deep_enough(self.step, usual_floor(grid, kernel, counts, row_weight), reuse, _weighed)

    def _run(self, stage: str, made_from: Any, make: Callable[[], T]) -> T:
        def announced() -> T:
            self.report(stage)
            return make()

        return self.memo.get(stage, made_from, announced)


def _survey(handed: Chunks[Handed], inputs: Sequence[Input], selection: Selection, weight: str | None) -> Survey:
    work = handed.map(partial(_start, inputs, selection, weight))
    parts, *left_out = zip(*work.map(_tally), strict=True)
    totals, (filtered, incomplete) = Totals.sum(parts), map(sum, left_out)
    said = tuple(notes.on_rows(0 if selection == Selection() else filtered, incomplete, inputs))
    if not totals.rows:
        why = " ".join(said) or ("Every weight is zero." if weight else "The table has no rows.")
        raise UserError(f"There are no rows to cluster. {why}")
    sample = _sample(work, totals, SAMPLE_ROWS)
    return Survey(work, totals, sample, (*said, *notes.on_inputs(sample, inputs)))


def _sample(work: Chunks[Work], totals: Totals, size: int) -> Sample:
    return total(work.map(partial(_draw, totals, size)), partial(Sample.sum, size=size))


def _bin(work: Chunks[Work], survey: Survey, axes: Axes, bandwidth: np.ndarray) -> tuple[Grid, Counts, Chunks[Work]]:
    few = survey.sample.head(4096)
    grid = Grid(few.with_values(axes.projection.apply(few.values)).quantile(0.5), bandwidth)
    located = work.map(partial(_locate, grid))
    return grid, total(located.map(partial(_count, quantum_for(survey.totals.weight))), _add_counts), located


def _add_counts(chunks: list[Counts]) -> Counts:
    counts = Counts.sum(chunks)
    if len(counts.bricks) > _MOST_COUNTED_BRICKS:
        raise FieldTooLargeError
    return counts


# What is done to each chunk. These are plain functions, so that they can be sent to other processes.


def _start(inputs: Sequence[Input], selection: Selection, weight: str | None, handed: Handed) -> Work:
    return Work(handed[0], rows_of(handed[0], inputs, selection, weight, handed[1]))


def _tally(work: Work) -> tuple[Totals, int, int]:
    rows = work.rows
    totals = Totals.of(rows.values, rows.weights)
    left_out = len(rows.values) - totals.rows if rows.weights is None else np.isnan(rows.values[:, 0]).sum()
    return totals, rows.filtered, int(left_out) - rows.filtered


def _draw(totals: Totals, size: int, work: Work) -> Sample:
    return Sample.of(work.rows.values, work.rows.weights, totals, size)


def _project(projection: Projection, work: Work) -> Work:
    return Work(work.table, work.rows, projection.apply(work.rows.values))


def _locate(grid: Grid, work: Work) -> Work:
    return Work(work.table, work.rows, work.points, grid.locate(work.points))


def _count(quantum: float, work: Work) -> Counts:
    assert work.located
    return Counts.of(work.located, work.rows.weights, quantum)


def _read(field_tree: FieldTree, work: Work) -> Work:
    assert work.located
    return Work(work.table, work.rows, work.points, reading=field_tree.read(work.located))


def _weighed(work: Work) -> Weighed:
    assert work.reading
    return work.reading, work.rows.weights
