"""Showing on standard error that work is going on."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from itertools import pairwise
from typing import Self, TypeVar

from rich import progress

from vic3d.cli.printing import console, print_notes
from vic3d.cli.stopping import stop_if_asked

T = TypeVar("T")

PATIENCE = 1.0
"""Seconds before the bar appears."""


class Progress:
    """A bar that appears in a terminal once a job has taken a second, and leaves no trace.

    Within `with Progress() as progress`, call `progress(stage)` as each stage starts.
    """

    def __init__(self) -> None:
        self._bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=console(errors=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._bar.add_task("Starting", total=None)
        self._exits = ExitStack()
        self._starts: list[tuple[str, float]] = []

    def __enter__(self) -> Self:
        if self._bar.console.is_interactive:
            timer = threading.Timer(PATIENCE, self._bar.start)
            for undo in (self._bar.live.stop, timer.join, timer.cancel):
                self._exits.callback(undo)
            timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def __call__(self, stage: str, done: float = 0, total: float | None = None) -> None:
        """With a `total`, the bar shows how much of it is `done`."""
        stop_if_asked()
        if not self._starts or self._starts[-1][0] != stage:
            self._starts.append((stage, time.perf_counter()))
        # `update` takes None for "unchanged", so it cannot bring back the bar of unknown length.
        self._bar.tasks[0].total = total
        self._bar.update(self._task, description=stage, completed=done)

    def through(self, chunks: Iterable[T], count: int) -> Iterator[T]:
        """Pass on about `count` chunks, moving the bar as the present stage gets through them."""
        stage = self._bar.tasks[0].description
        for done, chunk in enumerate(chunks):
            self(stage, done, max(count, done + 1))
            yield chunk

    def seconds(self) -> dict[str, float]:
        """How long each stage has taken so far."""
        taken: dict[str, float] = {}
        for (stage, start), (_, stop) in pairwise([*self._starts, ("", time.perf_counter())]):
            taken[stage] = round(taken.get(stage, 0) + stop - start, 3)
        return taken

    def note(self, note: str) -> None:
        """Print at once, above the bar."""
        print_notes([note], self._bar.console)

    def closing(self, resource: AbstractContextManager[T]) -> T:
        """Keep something open until the work ends."""
        return self._exits.enter_context(resource)

    def announce_compiling(self) -> None:
        """Say so, once, if numba finds something missing from its cache. This loads numba."""
        from vic3d.pipeline.compiling import announcing_compilation

        self._exits.enter_context(announcing_compilation(self.note, stop_if_asked))
