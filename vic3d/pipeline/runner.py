"""Running recipes on one table, reusing every stage whose settings did not change."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from vic3d.errors import UserError
from vic3d.pipeline.chunks import Chunks, Held
from vic3d.pipeline.columns import Columns, choose_columns
from vic3d.pipeline.inputs import selected
from vic3d.pipeline.model import Model, Result
from vic3d.pipeline.stages import Handed, Memo, Stages, Work
from vic3d.recipe import Recipe, Step, StepPath
from vic3d.table import Table


def silent(stage: str) -> None:
    pass


class Runner:
    """One table's pipeline. Results are frozen and may be shared, but only one thread at a time may run it."""

    def __init__(
        self, table: Table, chunks: Chunks[Table] | None = None, report: Callable[[str], None] = silent
    ) -> None:
        """For a table too large to hold, `chunks` are all its rows and `table` is a sample of them.

        `report` is told of each stage as it starts, and may raise to stop the run.
        """
        self.table, self.report = table, report
        self.whole = chunks is None
        """Whether `table` has all the rows."""
        self.chunks: Chunks[Table] = chunks or Held([table])
        self._handed = self.chunks.map(_with_all_rows)
        self._memos: dict[StepPath, Memo] = defaultdict(Memo)
        self._stages: dict[StepPath, Stages] = {}

    def run(self, recipe: Recipe) -> Result:
        """The model of all rows, with the per-row arrays of `table`."""
        if not len(self.table):
            raise UserError("There are no rows to cluster: the table is empty.")
        return self._run(recipe.root, (), self._handed, None)

    def results(self, result: Result) -> Chunks[Result]:
        """The result for all rows, chunk by chunk, given the one that `run` gave."""
        return Held([result]) if self.whole else self.chunks.map(result.model.apply)

    def stages(self, path: StepPath = ()) -> Stages:
        """A step's stages as last run, for its survey, axes or ladder."""
        return self._stages[path]

    def _run(self, step: Step, path: StepPath, handed: Chunks[Handed], among: np.ndarray | None) -> Result:
        memo = self._memos[path]
        choose = partial(self._columns, step, among)
        columns = memo.get("columns", (handed, step.selection.where, _choosing(step)), choose)
        stages = self._stages[path] = Stages(step, handed, columns, memo, self.report)
        model, work = stages.fit()
        model = replace(model, read_as=self.table.read_as)
        result = _result(model, next(iter(work))) if self.whole else model.apply(self.table, among)
        if not step.children:
            return result
        children = [self._drill(result, work, path, index) for index in range(len(step.children))]
        model = replace(model, children=tuple(child.model if child else None for child in children))
        return replace(result, model=model, fitted=tuple(children))

    def _drill(self, parent: Result, work: Chunks[Work], path: StepPath, index: int) -> Result | None:
        model, taken, below = parent.model, parent.model.drilled[index], (*path, index)
        if not len(taken):
            return None
        # Renaming or recolouring a cluster leaves the rows handed down as they are.
        solids = [member for number in taken for member in model.clusters[number].members]
        made_from = (
            model.field_tree,
            model.step.cut.assign,
            model.clusters.cut.branches.tolist(),
            model.clusters.cut.thresholds.tolist(),
            solids,
        )
        handed = self._memos[below].get("handed", made_from, lambda: work.map(partial(_hand_down, model, taken)))
        return self._run(model.step.children[index], below, handed, np.isin(parent.step_labels, taken))

    def _columns(self, step: Step, among: np.ndarray | None) -> Columns:
        """Default columns are judged on the step's own rows, but not on a time window's, so that all windows agree."""
        chosen = None if step.projection.columns else selected(self.table, step.selection.replace(interval=None), among)
        table = self.table if chosen is None or not chosen.any() else self.table.take(np.flatnonzero(chosen))
        return choose_columns(table, step.projection, step.field.weight)


def _choosing(step: Step) -> tuple:
    """The settings that decide a step's columns. A matrix does so only by its size."""
    method = step.projection.method
    return (
        step.projection.replace(method="auto"),
        len(method) if isinstance(method, tuple) else method,
        step.field.weight,
    )


def _with_all_rows(table: Table) -> Handed:
    return table, None


def _result(model: Model, work: Work) -> Result:
    assert work.reading
    return Result(model, work.table, work.rows, work.points, work.reading)


def _hand_down(model: Model, taken: np.ndarray, work: Work) -> Handed:
    return work.table, np.isin(_result(model, work).step_labels, taken)
