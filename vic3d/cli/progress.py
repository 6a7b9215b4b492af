"""Showing on standard error that work is going on."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from itertools import pairwise
from typing import Any, Self, TypeVar

from rich import progress

from vic3d.cli.printing import console, print_notes
from vic3d.cli.stopping import stop_if_asked

T = TypeVar("T")

PATIENCE = 1.0
"""Seconds before the bar appears."""
COMPILING = "The first run after installing compiles vic3d's loops, which may take a minute. Later runs start at once."
COMPILING_ALWAYS = (
    "vic3d compiles its loops on every run, since it has no folder to keep them in. Set NUMBA_CACHE_DIR to one that "
    "you may write to."
)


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
        from numba.core import event

        from vic3d.core.threads import can_cache

        note, said = self.note, threading.Event()

        class Listener(event.Listener):
            def on_start(self, _: Any) -> None:
                stop_if_asked()
                if not said.is_set():
                    said.set()
                    note(COMPILING if can_cache() else COMPILING_ALWAYS)

            def on_end(self, _: Any) -> None:
                pass

        self._exits.enter_context(event.install_listener("numba:compile", Listener()))
