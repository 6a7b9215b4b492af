"""Showing on standard error that work is going on."""

import threading
from collections.abc import Iterable, Iterator, Sized
from contextlib import ExitStack
from typing import Any, Self, TypeVar

from rich import progress

from vic3d.cli.printing import console, print_notes
from vic3d.cli.stopping import stop_if_asked

T = TypeVar("T", bound=Sized)

PATIENCE = 1.0
"""Seconds before the bar appears."""
COMPILING = "The first run after installing compiles vic3d's loops, which may take a minute. Later runs start at once."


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
        # `update` takes None for "unchanged", so it cannot bring back the bar of unknown length.
        self._bar.tasks[0].total = total
        self._bar.update(self._task, description=stage, completed=done)

    def through(self, chunks: Iterable[T], rows: int) -> Iterator[T]:
        """Pass on the chunks of a table, moving the bar as the present stage gets through its rows."""
        stage, done = self._bar.tasks[0].description, 0
        for chunk in chunks:
            self(stage, done, rows)
            yield chunk
            done += len(chunk)

    def announce_compiling(self) -> None:
        """Say so, once, if numba finds something missing from its cache. This loads numba."""
        from numba.core import event

        bar, said = self._bar, threading.Event()

        class Listener(event.Listener):
            def on_start(self, _: Any) -> None:
                stop_if_asked()
                if not said.is_set():
                    said.set()
                    print_notes([COMPILING], bar.console)

            def on_end(self, _: Any) -> None:
                pass

        self._exits.enter_context(event.install_listener("numba:compile", Listener()))
