"""Starting the window. The table is read and clustered on the worker while the slow imports go on."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from vic3d.errors import UserError

if TYPE_CHECKING:
    from vic3d.estimator import SolidClustering
    from vic3d.recipe import Recipe
    from vic3d.table import Table
    from vic3d.workspace.workspace import Workspace

_SAMPLE = "shapes.csv"
_GRACE_SECONDS = 1
_SWITCH_SECONDS = 0.001
"""How long a worker may keep the interpreter from the event loop, which asks for it many times in one event."""


def launch(location: str | None = None) -> int:
    """Open a table, a recipe or else a sample, and give the exit code once the window has closed."""
    workspace = _run(location or _sample(), None, asking=True)
    # Work that has been told to stop gets a moment to remove its unfinished files.
    deadline = time.monotonic() + _GRACE_SECONDS
    while not workspace.resting and time.monotonic() < deadline:
        time.sleep(0.02)
    if not workspace.resting:
        # Compiled code cannot be stopped, and would crash if the interpreter were taken down round it.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)
    return 0


def view(subject: Any = None) -> "SolidClustering | None":
    """Open the window on a data frame, an array, a fitted model, a recipe or a file, and wait for it to close.

    Returns the clustering as it then stands, with its recipe as `recipe_`; None if there is no result.
    """
    from vic3d.estimator import SolidClustering

    workspace = _run(*_subject(subject), asking=False)
    final = workspace.final()
    return SolidClustering.fitted(*final) if final else None


def _sample() -> str:
    return str(files("vic3d.data") / _SAMPLE)


def _subject(subject: Any) -> "tuple[Recipe | str, Table | None]":
    from vic3d.estimator import SolidClustering, as_table, is_frame
    from vic3d.recipe import ProjectionSettings, Recipe, Step

    if subject is None or isinstance(subject, str | os.PathLike):
        return os.fspath(subject or _sample()), None
    if isinstance(subject, Recipe):
        return subject, None
    if isinstance(subject, SolidClustering):
        if (result := getattr(subject, "result_", None)) is None:
            raise UserError("This model holds no rows to show. Fit it first, or view its table.")
        return subject.recipe_, None if result.table.sampled_from else result.table
    table = as_table(subject)
    return Recipe(
        root=Step(projection=ProjectionSettings(columns=None if is_frame(subject) else tuple(table.columns)))
    ), table


def _run(subject: "Recipe | str", table: "Table | None", asking: bool) -> "Workspace":
    from vic3d.gui.display import start_qt

    start_qt()
    from PySide6.QtCore import QEventLoop

    from vic3d.gui.crossing import Crossing
    from vic3d.gui.files import first_recipe, not_opened
    from vic3d.pipeline.compiling import announcing_compilation
    from vic3d.workspace.workspace import Workspace

    recipe, saved_at = first_recipe(subject) if isinstance(subject, str) else (subject, None)
    workspace, loop = Workspace(Crossing().deliver), QEventLoop()
    # These are called only from the event loop, by when there is a window.
    with announcing_compilation(lambda note: workspace.deliver(lambda: main.say(note, lasting=True))):
        workspace.open(recipe, table, lambda error: not_opened(main, recipe, saved_at, error))
        from vic3d.gui.window import Window

        main = Window(workspace)
        main.saved_at, main.asks_before_closing = saved_at, asking
        main.closing.connect(loop.quit)
        main.show()
        with responsive(), _interruptible(main.close_without_asking), _reporting(workspace.complain):
            loop.exec()
    # A script goes on without an event loop, and the window would stay on the screen until one ran.
    main.hide()
    loop.processEvents()
    main.deleteLater()
    return workspace


@contextmanager
def responsive() -> Iterator[None]:
    """A search of all that the imports made for garbage would stall the window, so they are set aside."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(usual)


@contextmanager
def _interruptible(close: Callable[[], None]) -> Iterator[None]:
    """Ctrl-C in the terminal closes the window. Python sees a signal only when it runs, so a timer wakes it."""
    from PySide6.QtCore import QTimer

    asked, timer = threading.Event(), QTimer(interval=200)
    timer.timeout.connect(lambda: close() if asked.is_set() else None)
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    usual = {number: signal.signal(number, lambda *_: asked.set()) for number in numbers}
    timer.start()
    try:
        yield
    finally:
        timer.stop()
        for number, handler in usual.items():
            signal.signal(number, handler)


@contextmanager
def _reporting(complain: Callable[[Exception], None]) -> Iterator[None]:
    """An exception that escapes from a slot becomes a message in the window."""
    usual = sys.excepthook
    sys.excepthook = lambda kind, error, trace: (
        complain(error) if isinstance(error, Exception) else usual(kind, error, trace)
    )
    try:
        yield
    finally:
        sys.excepthook = usual
