"""The state of a session, with no window: a table, its recipes, and what is shown of them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Literal, TypeVar

from vic3d.errors import UserError
from vic3d.pipeline import Result, Runner
from vic3d.pipeline.opening import Access
from vic3d.pipeline.runner import silent
from vic3d.recipe import Recipe, Step, StepPath
from vic3d.storage.recipes import fingerprint
from vic3d.table import Table
from vic3d.workspace.colours import with_colours
from vic3d.workspace.engine import Engine, Outcome
from vic3d.workspace.frame import Frame, Look
from vic3d.workspace.history import Entry, History
from vic3d.workspace.worker import Deliver, Worker

T = TypeVar("T")

Topic = Literal["table", "recipe", "frame", "look", "stage", "problem"]
"""Listeners to "stage" are given the stage that has begun, and those to "problem" an exception; others, nothing."""


class Workspace:
    """All calls are for the owner's thread, and return at once. Listeners hear of what comes of them."""

    def __init__(self, deliver: Deliver) -> None:
        self.deliver, self._workers = deliver, list[Worker]()
        self.worker = self.new_worker("results")
        # Searches and exports take seconds, and must not hold up a drag.
        self.helper = self.new_worker("studies")
        self._listeners: dict[Topic, list[Callable[..., None]]] = defaultdict(list)
        self._engine: Engine | None = None
        self.history, self.saved = History(Recipe()), Recipe()
        self.outcome: Outcome | None = None
        """The last exact result."""
        self.frame: Frame | None = None
        """What is shown: the outcome's frame, or a draft during a drag."""
        self.look = Look()
        self.unread: tuple[Recipe, Exception] | None = None
        """The last recipe whose table could not be read, and why."""

    def listen(self, topic: Topic, listener: Callable[..., None]) -> None:
        self._listeners[topic].append(listener)

    def new_worker(self, name: str) -> Worker:
        """Another thread, for long work that must hold up no other. It counts towards `idle`."""
        self._workers = [*(worker for worker in self._workers if not worker.closed), Worker(self.deliver, name)]
        return self._workers[-1]

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        self._listeners.clear()

    @property
    def runner(self) -> Runner | None:
        return self._engine.runner if self._engine else None

    @property
    def table(self) -> Table | None:
        return self.runner.table if self.runner else None

    @property
    def recipe(self) -> Recipe:
        return self.history.recipe

    @property
    def path(self) -> StepPath:
        """Of the step shown."""
        path, step = self.outcome.path if self.outcome else (), self.recipe.root
        for depth, index in enumerate(path):
            if index >= len(step.children):
                return path[:depth]
            step = step.children[index]
        return path

    @property
    def step(self) -> Step:
        return self.recipe.step(self.path)

    @property
    def unsaved(self) -> bool:
        return self.recipe != self.saved

    @property
    def idle(self) -> bool:
        return all(worker.idle for worker in self._workers)

    @property
    def resting(self) -> bool:
        return all(worker.resting for worker in self._workers)

    def final(self) -> tuple[Recipe, Result, Runner] | None:
        """After `close`: the last recipe that can be met, worked out now if the worker had not got to it."""
        if self.runner is None:
            return None
        runner = (
            self.runner
            if self.worker.resting
            else Runner(self.runner.table, None if self.runner.whole else self.runner.chunks)
        )
        runner.report = silent
        try:
            return (recipe := self.recipe_to_keep()), runner.run(recipe), runner
        except UserError:
            return (self.outcome.recipe, self.outcome.result, runner) if self.outcome else None

    def open(
        self,
        recipe: Recipe,
        table: Table | None = None,
        failed: Callable[[Exception], None] | None = None,
        opened: Callable[[], None] = lambda: None,
    ) -> None:
        """Start on a table, or else on the recipe's source. If that cannot be read, all stays as it was."""

        def load() -> tuple[Engine, str]:
            if table is not None:
                runner = Runner(table, report=self._report)
            elif recipe.source:
                runner = Access(watch=self._watch).runner(recipe.source, self._report)
            else:
                raise UserError("This recipe names no table. Open the table, and then the recipe.")
            return Engine(runner), fingerprint(runner.table)

        def start(loaded: tuple[Engine, str]) -> None:
            opened()
            self._start(recipe, *loaded)

        def refuse(error: Exception) -> None:
            self.unread = recipe, error
            (failed or self.complain)(error)

        self.worker.submit("table", load, start, refuse)

    def apply(self, recipe: Recipe, label: str = "applying a recipe") -> None:
        """Take another recipe's settings for the table that is open."""
        own = {"source": self.recipe.source, "fingerprint": self.recipe.fingerprint}
        self.commit_recipe(recipe.replace(**own), label, ())

    def commit(self, step: Step, label: str, leads_to: StepPath | None = None) -> None:
        """Change the step shown, as one entry in the history."""
        self.commit_recipe(self.recipe.with_step(self.path, step), label, leads_to)

    def commit_recipe(self, recipe: Recipe, label: str, leads_to: StepPath | None = None) -> None:
        leads_to = self.path if leads_to is None else leads_to
        self.history.add(Entry(recipe, label, self.path, leads_to))
        self.go(leads_to)

    def preview(self, step: Step) -> None:
        """Show what a change would do, during a drag that will end in `commit`."""
        if self._engine and self.outcome:
            draft = partial(self._engine.draft, self.outcome, step)
            self.worker.submit("result", draft, partial(self._drafted, self._engine), self._passing)

    def undo(self) -> None:
        if entry := self.history.undoable:
            self.history.undo()
            self.go(entry.made_at)

    def redo(self) -> None:
        if entry := self.history.redoable:
            self.history.redo()
            self.go(entry.leads_to)

    def go(self, path: StepPath) -> None:
        """Show a step of the current recipe."""
        if engine := self._engine:
            settle, refused = partial(self._settle, engine, self.recipe, path), partial(self._refused, self.recipe)
            self.worker.submit("result", settle, partial(self._settled, engine), refused)
        self._tell("recipe")

    def recipe_to_keep(self) -> Recipe:
        """The recipe to save or to export with: it also gives the colours that the clusters have come to have."""
        current = self.outcome and self.outcome.recipe == self.recipe
        return with_colours(self.recipe, self.outcome.result) if self.outcome and current else self.recipe

    def mark_saved(self, recipe: Recipe) -> None:
        self.saved = recipe
        self._tell("recipe")

    def set_look(self, **changes: Any) -> None:
        self.look = replace(self.look, **changes)
        self._tell("look")

    def study(self, kind: Hashable, work: Callable[[], T], done: Callable[[T], None]) -> None:
        """Work something out beside the results. It is dropped if another table has been opened meanwhile."""
        engine = self._engine
        self.helper.submit(kind, work, lambda found: done(found) if engine is self._engine else None, self.complain)

    def complain(self, error: Exception) -> None:
        self._tell("problem", error)

    def _tell(self, topic: Topic, *details: Any) -> None:
        for listener in list(self._listeners[topic]):
            listener(*details)

    def _report(self, stage: str) -> None:
        """On whichever thread is running a stage."""
        self.deliver(partial(self._tell, "stage", stage))

    def _watch(self, chunks: Iterable[T], count: int) -> Iterator[T]:
        """A pass over a streamed table may take minutes, so it shows its progress and gives way to a newer request."""
        for done, chunk in enumerate(chunks):
            self.worker.check()
            self._report(f"Going through the table: {min(done / count, 1):.0%}")
            yield chunk

    def _settle(self, engine: Engine, recipe: Recipe, path: StepPath) -> Outcome:
        """On the worker's thread. Unlike a draft, an exact result gives way to a newer request."""

        def report(stage: str) -> None:
            self.worker.check()
            self._report(stage)

        engine.runner.report = report
        try:
            return engine.settle(recipe, path)
        finally:
            engine.runner.report = silent

    def _start(self, recipe: Recipe, engine: Engine, found: str) -> None:
        self._engine, self.outcome, self.frame = engine, None, None
        self.saved = recipe.replace(fingerprint=found)
        self.history = History(self.saved)
        self.look = replace(self.look, colour_by=None, chosen=(), picked=Look().picked)
        self._tell("table")
        self._tell("frame")
        self.go(())
        if recipe.fingerprint not in (None, found):
            self.complain(UserError("The table has changed since this recipe was saved, so the clusters may differ."))

    def _drafted(self, engine: Engine, frame: Frame) -> None:
        if engine is self._engine:
            self._show(frame)

    def _settled(self, engine: Engine, outcome: Outcome) -> None:
        if engine is self._engine:
            self.outcome = outcome
            self._show(outcome.frame)

    def _show(self, frame: Frame) -> None:
        if self.frame and _sizes(frame) != _sizes(self.frame):
            self.look = replace(self.look, chosen=())
        self.frame = frame
        self._tell("frame")

    def _passing(self, error: Exception) -> None:
        """A drag may pass through settings that cannot be met; only where it ends is worth a message."""
        if not isinstance(error, UserError):
            self.complain(error)

    def _refused(self, recipe: Recipe, error: Exception) -> None:
        if recipe is not self.recipe:
            return
        if self.outcome and self.outcome.recipe != recipe and self.history.undoable:
            self.history.withdraw()
            self.go(self.path)
        self.complain(error)


def _sizes(frame: Frame) -> list[int]:
    return [cluster.rows for cluster in frame.clusters.items]
