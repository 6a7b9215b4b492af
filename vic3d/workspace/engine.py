"""Recipes into frames: exactly when at rest, and quickly during a drag. Only the worker thread calls this."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from vic3d.pipeline import Result, Runner
from vic3d.pipeline.model import steps_of
from vic3d.pipeline.stages import Memo
from vic3d.readers.arrays import from_numpy
from vic3d.recipe import Recipe, Selection, Step, StepPath
from vic3d.workspace.colours import ColourKeeper
from vic3d.workspace.edits import with_inputs
from vic3d.workspace.frame import Frame

DRAFT_ROWS = 40_000
_ROWS_QUICK_TO_CUT = 2_000_000
_WEIGHT = "(draft weight)"


@dataclass(frozen=True, eq=False)
class Outcome:
    """A recipe's exact result, and the frame of the step that is shown."""

    recipe: Recipe
    result: Result
    path: StepPath
    frame: Frame


class Engine:
    def __init__(self, runner: Runner) -> None:
        self.runner, self._colours = runner, ColourKeeper(len(runner.table))
        self._memos: dict[StepPath, Memo] = defaultdict(Memo)

    def settle(self, recipe: Recipe, path: StepPath) -> Outcome:
        """If the step at `path` has lost its rows, the nearest above it is shown."""
        result = self.runner.run(recipe)
        self._colours.keep_only({step for step, _ in steps_of(result.model)})
        result = self._recoloured(result, ())
        while (shown := result.at(path)) is None:
            path = path[:-1]
        return Outcome(recipe, result, path, Frame(shown, self._order(shown, path)))

    def draft(self, last: Outcome, step: Step) -> Frame:
        """What the step shown would be with other settings."""
        step, path, frame = step.replace(children=()), last.path, last.frame
        was, rows = frame.result.model, frame.order[:DRAFT_ROWS]
        same_field = (step.projection, step.field) == (was.step.projection, was.step.field)
        if self.runner.whole and len(self.runner.table) <= (_ROWS_QUICK_TO_CUT if same_field else DRAFT_ROWS):
            result = self.runner.run(last.recipe.with_step(path, step)).at(path)
            assert result
            order = self._order(result, path)
            rows, labels = order[:DRAFT_ROWS], result.solid_labels[order[:DRAFT_ROWS]]
        else:
            runner = self._memos[path].get("sample", frame.result.rows, lambda: _sample_runner(frame, rows))
            result = runner.run(Recipe(root=_for_sample(step, frame)))
            order, labels = np.flatnonzero(result.used), result.solid_labels
        return Frame(self._colours.recoloured(result, path, rows, labels), order, settled=False)

    def _order(self, result: Result, path: StepPath) -> np.ndarray:
        rows = result.rows if self.runner.whole else result.used.tobytes()
        return self._memos[path].get("order", rows, lambda: Frame.of(result).order)

    def _recoloured(self, result: Result, path: StepPath) -> Result:
        rows, below = self._order(result, path)[:DRAFT_ROWS], result.children
        result = self._colours.recoloured(result, path, rows, result.solid_labels[rows])
        children = tuple(child and self._recoloured(child, (*path, index)) for index, child in enumerate(below))
        model = replace(result.model, children=tuple(child.model if child else None for child in children))
        return replace(result, model=model, fitted=children)


def _sample_runner(frame: Frame, rows: np.ndarray) -> Runner:
    """On some rows, weighted to stand for all, so that densities and thresholds keep their meaning."""
    table = frame.result.table.take(rows)
    # Whole weights would be taken for counts, and so for more evidence than a sample has.
    weights = from_numpy(frame.weights(len(rows)) * (1 + 1e-9))
    values = table.values.append_column(_WEIGHT, weights)
    return Runner(replace(table, cells=values, values=values))


def _for_sample(step: Step, frame: Frame) -> Step:
    """With what was chosen automatically held still, which the sample would choose a little differently."""
    model = frame.result.model
    if step.projection.columns is None:
        step = with_inputs(step, model.inputs, frame.result.table)
    bandwidth = model.field_tree.grid.bandwidth.tolist() if step.field.bandwidth == "auto" else step.field.bandwidth
    return step.replace(selection=Selection(), field=step.field.replace(weight=_WEIGHT, bandwidth=bandwidth))
