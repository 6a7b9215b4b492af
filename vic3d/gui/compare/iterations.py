"""Playing back how a method's centres settle, from any start."""

from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtGui import QHideEvent

from vic3d.comparison.catalogue import METHODS, Method
from vic3d.comparison.outcome import Outcome
from vic3d.gui.compare.desk import Desk
from vic3d.gui.compare.tab import MethodTab
from vic3d.gui.theme import icon
from vic3d.gui.widgets.basic import button, column, heading, holding, label, row, tool_button
from vic3d.gui.widgets.numbers import Slider
from vic3d.readers.names import counted
from vic3d.recipe.methods import CentredSettings

_WHOLE_RUN_MS, _STEP_MS = 9000, (60, 700)
_ABOUT = "Each centre leaves a trail, and the rows that have just changed sides are ringed."


class IterationsTab(MethodTab):
    lacking, usual = "Only k-means, EM and the fuzzy methods move centres step by step.", "kmeans"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.play = button("Play", self._toggle, "Play the iterations, or pause them", "play")
        self.back = tool_button("left", "One iteration back", lambda: self._step_by(-1))
        self.forward = tool_button("right", "One iteration on", lambda: self._step_by(1))
        self.slider, self.where, self.hint = Slider(), label(role="muted"), label(role="muted", wrap=True)
        self.random = button("Random rows", self._from_random, "Start again from other rows, taken at random")
        self.peaks = button("The field's peaks", self._from_peaks, "Start again as vic3d proposes")
        self.place = button("Centres that I place", self._toggle_placing, "Click in a pane where each centre starts")
        self.run = button("Run from these", self._from_placed)
        self.place.setCheckable(True)
        self.play.setFixedWidth(80)
        self.where.setFixedWidth(110)
        self.run.setProperty("role", "primary")
        self.slider.setAccessibleName("Iteration")
        self.slider.valueChanged.connect(self._scrub)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)
        self._awaited: tuple[str, bool] | None = None
        """The entry whose new fit is to be shown from its start, and whether it is then played."""
        playing = row(self.play, self.back, self.forward, self.slider, self.where)
        starts = row(self.random, self.peaks, self.place, self.run, None)
        body = holding(column(playing, 8, heading("Start from"), starts, self.hint, None))
        self.lay_out(body, label(_ABOUT, "muted", True), None)

    def suits(self, method: Method) -> bool:
        return issubclass(method.parameters, CentredSettings)

    def fill(self, outcome: Outcome) -> None:
        if self._awaited and self._awaited[0] == outcome.name and outcome.iterations:
            (_, play), self._awaited = self._awaited, None
            self._show(outcome, 0)
            self._set_playing(outcome if play else None)
        step, last = self.desk.showing.step_of(outcome), max(outcome.iterations - 1, 0)
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, last)
            self.slider.setValue(last if step is None else step)
        self.slider.setEnabled(bool(last))
        self.where.setText("The result" if step is None else f"{step} of {last}" if step else "The start")
        placed = self.desk.showing.placed
        self.place.setChecked(placed is not None)
        self.run.setVisible(placed is not None)
        self.run.setEnabled(bool(placed))
        self.hint.setText(
            ""
            if placed is None
            else f"Click in a pane where each centre is to start: {counted(len(placed), 'centre')} so far."
        )

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_playing(None)
        self._awaited = None
        self.desk.show(step=None, placed=None)

    def _toggle(self) -> None:
        if self._timer.isActive():
            self._set_playing(None)
        elif outcome := self._kept(play=True):
            if self.desk.showing.step_of(outcome) is None:
                self._show(outcome, 0)
            self._set_playing(outcome)

    def _step_by(self, steps: int) -> None:
        self._set_playing(None)
        if outcome := self._kept(play=False):
            at = self.desk.showing.step_of(outcome)
            self._show(outcome, (outcome.iterations - 2 if steps < 0 else 0) if at is None else max(at + steps, 0))

    def _scrub(self, step: int) -> None:
        self._set_playing(None)
        if outcome := self.desk.outcome(self.name):
            self._show(outcome, step)

    def _tick(self) -> None:
        outcome = self.desk.outcome(self.name)
        if not outcome or (at := self.desk.showing.step_of(outcome)) is None:
            self._set_playing(None)
        elif self.desk.worker.idle:
            self._show(outcome, at + 1)

    def _show(self, outcome: Outcome, step: int) -> None:
        """Past the last iteration comes the result."""
        at = (outcome.fit, step) if step < outcome.iterations else None
        self.desk.show(self.desk.showing.with_pane(outcome.name), step=at, placed=None)

    def _set_playing(self, outcome: Outcome | None) -> None:
        if outcome:
            self._timer.start(int(np.clip(_WHOLE_RUN_MS / outcome.iterations, *_STEP_MS)))
        else:
            self._timer.stop()
        self.play.setText("Pause" if outcome else "Play")
        self.play.setIcon(icon("pause" if outcome else "play"))

    def _kept(self, play: bool) -> Outcome | None:
        """The outcome if it has kept its iterations; if not, it is fitted again so that it does."""
        outcome = self.desk.outcome(self.name)
        if outcome and not outcome.iterations:
            self._start(play)
        return outcome if outcome and outcome.iterations else None

    def _start(self, play: bool = True, **parameters: Any) -> None:
        self._set_playing(None)
        self.desk.set_parameters(self.name, playback=True, **parameters)
        self._awaited = self.name, play
        self.refresh()

    def _from_random(self) -> None:
        if outcome := self.desk.outcome(self.name):
            seed = METHODS[outcome.entry.method].settings(**outcome.entry.parameters).seed
            self._start(start="random", restarts=1, seed=(seed + 1) % 2**32)

    def _from_peaks(self) -> None:
        self._start(start="auto")

    def _toggle_placing(self) -> None:
        self._set_playing(None)
        self.desk.show(self.desk.showing.with_pane(self.name), step=None, placed=() if self.place.isChecked() else None)

    def _from_placed(self) -> None:
        outcome, exact, placed = self.desk.outcome(self.name), self.workspace.outcome, self.desk.showing.placed
        if outcome and exact and placed:
            centres = outcome.space.from_axes(np.array(placed), exact.frame.result.model.projection)
            self._start(centres=centres, clusters=len(centres))
