"""Running a recipe's comparison, reusing each fit whose points and settings did not change."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np

from vic3d.analysis.validity import Validity, validity
from vic3d.comparison.catalogue import find_method
from vic3d.comparison.child import Child
from vic3d.comparison.compared import Comparison, Curves
from vic3d.comparison.counts import count_curves, leaving_count_open
from vic3d.comparison.outcome import Outcome
from vic3d.comparison.plan import compared_step, parameters_of, truth_is_clustered
from vic3d.comparison.proposal import Proposal
from vic3d.comparison.proposing import propose
from vic3d.comparison.run import timed_method
from vic3d.comparison.space import Space
from vic3d.core.ladder import Ladder
from vic3d.core.survey import Sample
from vic3d.errors import UserError
from vic3d.methods.result import MethodResult
from vic3d.pipeline import Result, Runner
from vic3d.pipeline.stages import Memo
from vic3d.pipeline.where import texts_of
from vic3d.recipe import Recipe
from vic3d.recipe.comparison import SOLIDS, ComparisonSettings, Entry, SpaceName
from vic3d.recipe.methods import CentredSettings


class Comparer:
    """Compares methods on a runner's table, in one child process. Only `cancel` and `close` are for any thread."""

    def __init__(self, runner: Runner, child: Child | None = None, report: Callable[[str], None] | None = None) -> None:
        """`report` is told of each call to the child, instead of the runner's."""
        self.runner, self._child, self._report = runner, child or Child(), report
        self._memo, self._cancelled = Memo(), threading.Event()
        self._trees: dict[str, tuple[Any, Outcome]] = {}
        self._failed: dict[str, tuple[Any, str]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def cancel(self) -> None:
        """Make the work under way raise `CancelledError`. Fits that have finished are kept."""
        self._cancelled.set()
        self._child.cancel()

    def close(self) -> None:
        self._cancelled.set()
        self._child.close()

    def forget_failures(self) -> None:
        """Until this is called, what failed is not tried again with the same points and settings."""
        self._failed = {}

    def run(self, recipe: Recipe, scores: bool = True) -> Comparison:
        """Fit the recipe and its comparison's methods. One that fails is listed in `failures`, and the others go on."""
        settings = recipe.comparison
        if settings is None:
            raise UserError("This recipe compares no methods. Name some.")
        compared_step(recipe, settings)
        result = self.runner.run(recipe).at(settings.step)
        if result is None:
            raise UserError("The clusters that the compared drill-down takes are not there. Compare another step.")
        *_, comparison = self.growing(settings, result, self.runner.stages(settings.step).survey().sample, scores)
        return comparison

    def growing(
        self, settings: ComparisonSettings, result: Result, sample: Sample, scores: bool = True
    ) -> Iterator[Comparison]:
        """The comparison so far, before the first fit and after each; then with the scores.

        It leaves the runner alone, so another thread may be using that.
        """
        self._cancelled.clear()
        truth = _truth(result, settings.truth) if settings.truth else None
        outcomes, failures = dict[str, Outcome](), dict[str, str]()

        def so_far() -> Comparison:
            notes = _notes(result, [one for one in outcomes.values() if one.entry.method != SOLIDS])
            return Comparison(settings, result, {**outcomes}, {**failures}, truth, notes=tuple(dict.fromkeys(notes)))

        yield so_far()
        for entry in settings.entries:
            try:
                space = self._space(entry.on or settings.on, result, sample)
                outcomes[entry.name] = self._outcome(entry, parameters_of(entry, settings), space, result)
            except UserError as error:
                failures[entry.name] = str(error)
            yield so_far()
        if scores:
            # All are judged in one space, or their scores could not be set side by side.
            space = self._space(settings.on, result, sample)
            outcomes = {name: self._scored(outcome, space) for name, outcome in outcomes.items()}
            yield so_far()

    def curves(self, comparison: Comparison, name: str, ladder: Ladder | None = None) -> Curves:
        """The curves that choose one method's number of clusters; none if it takes no number.

        Given the step's `ladder`, it leaves the runner alone.
        """
        self._cancelled.clear()
        outcome = comparison[name]
        entry, space = outcome.entry, outcome.space
        if entry.method == SOLIDS or not find_method(entry.method).criteria:
            return {}
        rungs = (ladder or self.runner.stages(comparison.settings.step).ladder()).rungs
        counts = tuple((float(np.exp(np.log(rung.bandwidth).mean())), rung.clusters) for rung in rungs)
        proposal = replace(propose(comparison.result, space), peak_counts=counts)
        parameters = leaving_count_open(entry.parameters)
        made_from = space.key, entry.method, parameters, proposal.key_for(CentredSettings()), counts
        arguments = entry.method, space.points, parameters, proposal
        return self._call(f"Trying numbers of clusters for {name}", made_from, count_curves, *arguments)

    def with_curves(self, comparison: Comparison) -> Comparison:
        """With the curves of every method that has some."""
        curves, notes = {}, list(comparison.notes)
        for name in comparison.outcomes:
            try:
                if found := self.curves(comparison, name):
                    curves[name] = found
            except UserError as error:
                notes.append(f"{name} has no count curves. {error}")
        return replace(comparison, curves=curves, notes=tuple(notes))

    def _space(self, name: SpaceName, result: Result, sample: Sample) -> Space:
        space = Space.of(result, sample, name)
        return self._memo.get(name, space.key, lambda: space)

    def _outcome(self, entry: Entry, parameters: dict[str, Any], space: Space, result: Result) -> Outcome:
        if entry.method == SOLIDS:
            return Outcome(entry, space, MethodResult(result.step_labels[space.rows].astype(np.int32)))
        tree = space.key, entry.method, leaving_count_open(parameters)
        cut = parameters.get("clusters"), parameters.get("cut_distance")
        if cut != (None, None) and (known := self._trees.get(entry.name)) and known[0] == tree:
            # A count that the tree cannot give is left to a fit, which says why.
            recut = known[1].cut(*cut)
            if cut[0] in (None, recut.fit.n_clusters):
                return replace(recut, entry=entry)
        proposal: Proposal = self._memo.get("proposal", (space, result), lambda: propose(result, space))
        heeded = proposal.key_for(find_method(entry.method).settings(**parameters))
        made_from, arguments = (*tree, parameters, heeded), (entry.method, space.points, parameters, proposal)
        outcome = Outcome(entry, space, *self._call(running(entry.name), made_from, timed_method, *arguments))
        if outcome.fit.linkage:
            self._trees[entry.name] = tree, outcome
        return outcome

    def _scored(self, outcome: Outcome, space: Space) -> Outcome:
        labels = outcome.fit.labels
        try:
            scores = self._call(
                f"Scoring {outcome.name}", (space.key, labels.tobytes()), validity, space.points, labels
            )
        except UserError as error:
            scores = Validity(np.nan, np.nan, np.nan, np.nan, (f"It could not be scored. {error}",))
        return replace(outcome, validity=scores)

    def _call(self, stage: str, made_from: Any, function: Callable[..., Any], *arguments: Any) -> Any:
        def call() -> Any:
            if (failed := self._failed.get(stage)) and failed[0] == made_from:
                raise UserError(failed[1])
            try:
                (self._report or self.runner.report)(stage)
                return self._child.call_unless(self._cancelled, function, *arguments)
            except UserError as error:
                self._failed[stage] = made_from, str(error)
                raise

        return self._memo.get(stage, made_from, call)


def running(name: str) -> str:
    """What is reported as an entry's fit begins."""
    return f"Running {name}"


def _truth(result: Result, name: str) -> np.ndarray:
    table = result.table
    column = table.find(name)
    if column in (one.column for one in result.model.inputs):
        raise truth_is_clustered(column)
    if table.kind(column) == "text":
        texts, which = texts_of(table, column)
        truth, known = np.array([*texts, None], object)[which], which >= 0
    else:
        truth = table.numbers(column)
        known = ~np.isnan(truth)
    if not (known & result.used).any():
        raise UserError(f"No row that is clustered has a value in {column!r}. Name another column as the truth.")
    return truth


def _notes(result: Result, others: list[Outcome]) -> Iterator[str]:
    yield from filter(None, (outcome.space.note for outcome in others))
    if others and result.model.step.field.weight:
        yield "The weights shape the solids, but the other methods and the scores count every row once."
    if (rows := int(np.count_nonzero(result.used))) < result.model.rows:
        yield (
            f"The methods and scores are of a sample of {rows:,} of the {result.model.rows:,} rows; each other row "
            "goes by a method's centres, or else by its nearest sampled row."
        )
