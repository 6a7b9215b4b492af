"""What the parts of the page share: the comparison, how it is shown, and the way to change either."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from vic3d.comparison.outcome import Outcome
from vic3d.errors import UserError
from vic3d.gui.compare.keeper import comparing_of
from vic3d.gui.panel import Panel
from vic3d.gui.window import Window
from vic3d.pipeline.stages import Memo
from vic3d.recipe import Recipe
from vic3d.recipe.comparison import ComparisonSettings
from vic3d.scene.spread import Spread
from vic3d.workspace import entries
from vic3d.workspace.engine import DRAFT_ROWS
from vic3d.workspace.showing import Showing
from vic3d.workspace.workspace import Topic


class Desk(QObject):
    changed = Signal()
    """The recipe, the comparison or the `showing` is another."""
    drawn = Signal()
    """The `spread` is another."""

    def __init__(self, main: Window) -> None:
        super().__init__(main)
        self.main, self.workspace, self.comparing = main, main.workspace, comparing_of(main)
        self.showing = Showing()
        self.spread: Spread | None = None
        self.worker, self._memo, self._open = self.workspace.new_worker("panes"), Memo(), False
        self._asked: tuple = ()
        self.detail = 1.0
        """How much a view can draw while something moves."""
        self.comparing.listen(self._compared)
        self.workspace.listen("table", self._start_over)
        self.workspace.listen("recipe", self._follow)
        self.workspace.listen("frame", self._follow)
        self.workspace.listen("look", self._draw)

    @property
    def settings(self) -> ComparisonSettings | None:
        """The recipe's comparison, if it is of the step shown."""
        settings = self.workspace.recipe.comparison
        return settings if settings and settings.step == self.workspace.path else None

    def outcome(self, name: str) -> Outcome | None:
        """An entry's outcome, unless it has none yet, or only one of earlier settings."""
        settings, comparison = self.settings, self.comparing.comparison
        found = comparison.outcomes.get(name) if comparison and name not in self.comparing.pending else None
        return found if found and settings and found.entry in settings.entries else None

    def failure(self, name: str) -> str:
        return self.comparing.comparison.failures.get(name, "") if self.comparing.comparison else ""

    def set_open(self, is_open: bool) -> None:
        self._open = is_open
        self.comparing.watch(is_open)
        self._follow()

    def show(self, showing: Showing | None = None, **changes: Any) -> None:
        showing = replace(showing or self.showing, **changes)
        if showing != self.showing:
            self.showing = showing
            self.changed.emit()
            self._draw()

    def edit(self, label: str, edit: Callable[..., Recipe], /, *arguments: Any, **changes: Any) -> None:
        """Commit what a function makes of the recipe, or else say why it cannot be."""
        try:
            self.workspace.commit_recipe(edit(self.workspace.recipe, *arguments, **changes), label)
        except UserError as error:
            self.workspace.complain(error)
            self.changed.emit()

    def set_parameters(self, name: str, **changes: Any) -> None:
        self.edit(f"changing {name}", entries.with_parameters, name, **changes)

    def _start_over(self) -> None:
        self.showing, self.spread, self._memo, self._asked = Showing(), None, Memo(), ()
        self.drawn.emit()

    def _follow(self) -> None:
        if self._open and (self.workspace.frame is None or self.workspace.frame.settled):
            settings = self.workspace.recipe.comparison
            self.showing = self.showing.among([entry.name for entry in settings.entries] if settings else [])
            self.changed.emit()
        self._draw()

    def _compared(self) -> None:
        cut, step, comparison = self.showing.cut, self.showing.step, self.comparing.comparison
        fits = [outcome.fit for outcome in comparison.outcomes.values()] if comparison else []
        cut, step = cut if cut and cut[0].fit in fits else None, step if step and step[0] in fits else None
        self.showing = replace(self.showing, cut=cut, step=step, placed=self.showing.placed and ())
        self._follow()

    def _draw(self) -> None:
        comparison, frame, exact = self.comparing.comparison, self.workspace.frame, self.workspace.outcome
        if not (self._open and comparison and frame and exact and comparison.settings.step == exact.path):
            return
        # What is only painted over the panes needs no new ones.
        showing = replace(self.showing, current="", centres=True, placed=self.showing.placed and ())
        asked = comparison, showing, frame, self.workspace.look
        if asked != self._asked:
            self._asked = asked
            taken = None if frame.result.table is exact.frame.result.table else exact.frame.order[:DRAFT_ROWS]
            work = partial(Spread.of, *asked, taken, self.detail, self._memo)
            self.worker.submit("panes", work, partial(self._take, self._memo), partial(self._fail, frame.settled))

    def _take(self, memo: Memo, spread: Spread) -> None:
        if memo is self._memo:
            self.spread = spread
            self.drawn.emit()

    def _fail(self, settled: bool, error: Exception) -> None:
        if settled or not isinstance(error, UserError):
            self.workspace.complain(error)


class Part(Panel):
    """A panel that follows the desk."""

    follows: tuple[Topic, ...] = ()

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.main)
        self.desk = desk
        desk.changed.connect(self._changed)
