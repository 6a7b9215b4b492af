"""A workspace's comparison, kept up with its recipe by a thread that waits on the child process."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from vic3d.comparison.child import CancelledError, Child
from vic3d.comparison.compared import Comparison, Curves
from vic3d.comparison.comparer import Comparer, running
from vic3d.core.ladder import Ladder
from vic3d.core.survey import Sample
from vic3d.errors import UserError
from vic3d.pipeline import Result, Runner
from vic3d.recipe.comparison import ComparisonSettings
from vic3d.workspace.engine import Outcome
from vic3d.workspace.worker import SupersededError
from vic3d.workspace.workspace import Workspace

_PATIENCE = 1.5
"""The seconds that a fit which is no longer wanted has to finish in. Ending it costs the start of a new process."""


@dataclass(eq=False)
class _Job:
    comparer: Comparer
    outcome: Outcome
    settings: ComparisonSettings
    result: Result
    curves_of: str | None
    stopped: bool
    """Whether only what is already known is to be gathered."""
    so_far: Comparison | None = None
    complete: bool = False


class Comparing:
    """All public calls are for the workspace's thread. Nothing is run until `watch` or `exact` asks for it."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self._child = workspace, Child()
        self.comparison: Comparison | None = None
        self.pending: set[str] = set()
        """The entries still to be fitted. Until then, the comparison has their earlier outcomes."""
        self.stage = ""
        """What the child process is doing."""
        self.curves: dict[str, Curves | str] = {}
        """For the entry that they are wanted of: its curves, or why it has none."""
        self._worker, self._listeners = workspace.new_worker("methods"), list[Callable[[], None]]()
        self._comparer: Comparer | None = None
        self._followed: Outcome | None = None
        self._job: _Job | None = None
        self._working_on: _Job | None = None
        self._watched = False
        self._curves_of: str | None = None
        self._awaiting: list[tuple[Callable[[Comparison], None], Callable[[Exception], None]]] = []
        workspace.listen("table", self._start_over)
        workspace.listen("frame", self._follow)
        self._start_over()

    def listen(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)

    def close(self) -> None:
        self._job = None
        self._listeners.clear()
        (self._comparer or self._child).close()

    def watch(self, watched: bool) -> None:
        """Say whether the comparison is on show."""
        self._watched = watched
        if watched:
            self._child.start("vic3d.comparison.run", "sklearn.metrics")
        self._follow()

    def exact(self, done: Callable[[Comparison], None], failed: Callable[[Exception], None]) -> None:
        """Hand over the comparison of the current recipe once it is complete, as for an export."""
        self._awaiting.append((done, failed))
        self._follow()
        self._hand_over()

    def want_curves(self, name: str | None) -> None:
        """Keep up the count curves of one entry."""
        changed, self._curves_of = name != self._curves_of, name
        if changed and name and name not in self.curves:
            self._ask()

    def stop(self) -> None:
        """End the work under way. What it leaves undone waits for other settings, or for `retry`."""
        if self._comparer:
            self._ask(stopped=True)
            self._comparer.cancel()

    def retry(self) -> None:
        """Run again whatever was stopped or has failed."""
        if self._comparer:
            self._comparer.forget_failures()
            self.curves = {}
            self._ask()

    def _start_over(self) -> None:
        if self._comparer:
            self._comparer.cancel()
        runner = self.workspace.runner
        self._comparer = Comparer(runner, self._child, self._report) if runner else None
        self._followed = None
        self._drop(UserError("Another table was opened before the methods had finished."))

    def _follow(self) -> None:
        outcome = self.workspace.outcome
        if outcome and outcome is not self._followed and (self._watched or self._awaiting):
            self._followed, self.curves = outcome, {}
            self._ask()

    def _ask(self, stopped: bool = False) -> None:
        comparer, outcome = self._comparer, self._followed
        if not (comparer and outcome):
            return
        settings = outcome.recipe.comparison
        if not (settings and (result := _compared(outcome.result, settings))):
            self._drop(_no_comparison())
        else:
            job = self._job = _Job(comparer, outcome, settings, result, self._curves_of, stopped)
            # The runner belongs to the results' thread, which must not wait for a fit.
            ground = partial(_ground, comparer.runner, job)
            self.workspace.worker.submit("comparison", ground, partial(self._begin, job), partial(self._failed, job))
        if (old := self._working_on) and not (self._job and _still_wanted(self.stage, old, self._job)):
            timer = threading.Timer(_PATIENCE, lambda: old.comparer.cancel() if self._working_on is old else None)
            timer.daemon = True
            timer.start()

    def _begin(self, job: _Job, ground: tuple[Sample, Ladder | None]) -> None:
        if job is self._job:
            work = partial(self._work, job, *ground)
            self._worker.submit("comparison", work, partial(self._finished, job), partial(self._failed, job))

    def _work(self, job: _Job, sample: Sample, ladder: Ladder | None) -> dict[str, Curves | str]:
        """On the methods' thread."""
        self._working_on = job
        try:
            for so_far in _growing(job, sample):
                job.so_far = so_far
            job.complete = True
            if not (job.so_far and job.curves_of and job.curves_of in job.so_far.outcomes):
                return {}
            try:
                return {job.curves_of: job.comparer.curves(job.so_far, job.curves_of, ladder)}
            except UserError as error:
                return {job.curves_of: str(error)}
        finally:
            self._working_on = None

    def _report(self, stage: str) -> None:
        """On the methods' thread, before each call to the child."""
        job = self._working_on
        if job is None or job is not self._job or job.so_far is None:
            raise SupersededError
        if job.stopped:
            raise UserError("It was stopped.")
        self.workspace.deliver(partial(self._progressed, job, job.so_far, stage))

    def _progressed(self, job: _Job, so_far: Comparison, stage: str) -> None:
        if job is not self._job:
            return
        names, before = [entry.name for entry in job.settings.entries], self.comparison
        self.stage, self.pending = stage, set(names) - so_far.outcomes.keys() - so_far.failures.keys()
        if self.pending and before and before.settings.step == job.settings.step:
            known = {name: one for name, one in before.outcomes.items() if name in self.pending} | {**so_far.outcomes}
            so_far = replace(so_far, outcomes={name: known[name] for name in names if name in known}, _fields={})
        self.comparison = so_far
        self._tell()
        self._hand_over()

    def _finished(self, job: _Job, curves: dict[str, Curves | str]) -> None:
        if job is self._job and job.so_far:
            self.curves |= curves
            self._progressed(job, job.so_far, "")

    def _failed(self, job: _Job, error: Exception) -> None:
        if job is self._job and isinstance(error, CancelledError):
            # An ending meant for the job before it came a moment late.
            self._ask(job.stopped)
        elif job is self._job:
            self._drop(error)
            self.workspace.complain(error)

    def _hand_over(self) -> None:
        if self._followed is None or self._followed.recipe != self.workspace.recipe:
            return
        if self._job is None:
            self._refuse(_no_comparison())
        elif self._job.complete and self._job.so_far:
            awaiting, self._awaiting = self._awaiting, []
            for done, _ in awaiting:
                done(self._job.so_far)

    def _drop(self, reason: Exception) -> None:
        self._job, self.comparison, self.pending, self.stage, self.curves = None, None, set(), "", {}
        self._tell()
        self._refuse(reason)

    def _refuse(self, reason: Exception) -> None:
        awaiting, self._awaiting = self._awaiting, []
        for _, failed in awaiting:
            failed(reason)

    def _tell(self) -> None:
        for listener in self._listeners:
            listener()


def _compared(result: Result, settings: ComparisonSettings) -> Result | None:
    try:
        return result.at(settings.step)
    except IndexError:
        return None


def _no_comparison() -> UserError:
    return UserError("The clustering that was compared is no longer there. Compare again.")


def _ground(runner: Runner, job: _Job) -> tuple[Sample, Ladder | None]:
    """On the results' thread, where a drag may have run other settings since."""
    runner.run(job.outcome.recipe)
    stages = runner.stages(job.settings.step)
    return stages.survey().sample, stages.ladder() if job.curves_of else None


def _growing(job: _Job, sample: Sample) -> Iterator[Comparison]:
    """A truth column that cannot serve, as when it has been mixed into the view, costs only its own scores."""
    try:
        yield from job.comparer.growing(job.settings, job.result, sample)
    except UserError as error:
        for so_far in job.comparer.growing(job.settings.replace(truth=None), job.result, sample):
            yield replace(so_far, notes=(str(error), *so_far.notes))


def _still_wanted(stage: str, old: _Job, new: _Job) -> bool:
    """Whether a stage is the fit of an entry that is as it was."""
    same = old.result.rows is new.result.rows and old.settings.on == new.settings.on
    kept = (entry for entry in old.settings.entries if entry in new.settings.entries)
    return same and old.settings.clusters == new.settings.clusters and stage in (running(one.name) for one in kept)
