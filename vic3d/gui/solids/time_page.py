"""The page that shows the clusters of one window of time after another."""

from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QStackedLayout

from vic3d import palette
from vic3d.errors import UserError
from vic3d.export.destination import Destination
from vic3d.export.tracks import EVENTS, TRACKS, WINDOWS, write_tracks
from vic3d.gui.panel import MARGIN, Page
from vic3d.gui.solids.time_settings import TimeSettings
from vic3d.gui.solids.track_chart import MOST_LANES, TrackChart
from vic3d.gui.solids.writing import write_folder
from vic3d.gui.status import summary_of
from vic3d.gui.theme import icon
from vic3d.gui.view3d import View3D
from vic3d.gui.widgets.basic import Line, button, column, heading, holding, label, row, tool_button
from vic3d.gui.widgets.numbers import Slider
from vic3d.gui.widgets.table import DataTable
from vic3d.pipeline import Result
from vic3d.pipeline.times import is_like_time, time_columns, typed_time
from vic3d.pipeline.windows import Frame as TimeFrame
from vic3d.pipeline.windows import Tracks, Windows
from vic3d.readers.names import counted
from vic3d.recipe import Timeline
from vic3d.scene.box import Box
from vic3d.scene.scene import Drawing
from vic3d.scene.steering import screen_axes
from vic3d.scene.timed import drawings_at
from vic3d.workspace.frame import Frame

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_PLAY_MS, _WINDOW_MS = 8000, (40, 500)
"""How long all windows take to play, and the least and most for one."""
_VERBS = {"birth": "appears", "end": "is last seen", "merge": "merges into", "split": "splits from"}
_EMPTY = "Choose a column of dates or numbers at the left, to see how the clusters move, merge and split."


class TimePage(Page):
    side_title = "Time"

    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self._worker, self._entered = self.workspace.new_worker("time"), False
        self._asked: object = None
        self.tracks: Tracks | None = None
        self._box: Box | None = None
        self._drawn: TimeFrame | None = None
        self._numbers, self._seen = list[int](), Counter[int]()
        self.side = self.settings = TimeSettings(main, self._write)
        self.view, self.message, self._suggest = View3D(), label("", "muted", True), button("", self._take_suggested)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._suggest.setProperty("role", "primary")
        self._stack = QStackedLayout()
        self._stack.addWidget(holding(column(None, self.message, row(None, self._suggest, None), None, margin=40)))
        self._stack.addWidget(self.view)
        self.centre = holding(self._stack)

        self.slider, self.chart, self.when, self._summary = Slider(), TrackChart(), Line("title"), label(role="muted")
        self.play = tool_button(
            "play", "Play the windows one after another", lambda: self._play(not self._timer.isActive())
        )
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        self.slider.setPageStep(1)
        self.slider.valueChanged.connect(self._show_window)
        self.slider.sliderPressed.connect(partial(self._play, False))
        self.chart.pointed.connect(self._go)
        top = row(self.play, self.when, self._summary)
        top.setStretchFactor(self.when, 1)
        self.strip = holding(column(top, self.slider, self.chart, margin=MARGIN, spacing=2))

        self.table, self.events = (
            DataTable({"Rows": "In the window shown", "Windows": "In which it is seen"}),
            DataTable(),
        )
        self.table.chosen.connect(self._show_window)
        self.events.chosen.connect(
            lambda rows: self._go(self.tracks.events[rows[0]].window) if rows and self.tracks else None
        )
        self.right = holding(column(heading("Tracks"), self.table, 6, heading("Events"), self.events, margin=MARGIN))
        main.view.turned.connect(self._turn_as_main)
        self.workspace.listen("frame", self._refresh)
        self.workspace.listen("look", self._show_window)

    @property
    def views(self) -> dict[str, View3D]:
        return {self.when.text(): self.view} if self.tracks is not None and self.view.drawing else {}

    def enter(self) -> None:
        """Drill-downs are of all times together, so the settings beside the windows must be the first step's."""
        self._entered = True
        self.main.pointer.move_to(self.view, self._track_of)
        if self.workspace.path:
            self.workspace.go(())
        self._refresh()
        self._show_window()

    def leave(self) -> None:
        self._entered = False
        self._play(False)
        self.main.pointer.move_to(self.main.view)
        self.main.status.stand_in("")

    def _track_of(self, row: int) -> str:
        """On the pointer's thread."""
        window = self._drawn
        label = window.labels[window.rows == row].max(initial=-1) if window else -1
        return f"track {window.tracks[label]}" if window and label >= 0 else "noise"

    def _refresh(self) -> None:
        outcome = self.workspace.outcome
        timeline = outcome.recipe.timeline if outcome else None
        asked = (outcome.result.model.field_tree, outcome.recipe.root.cut, timeline) if outcome else ()
        if asked == self._asked or (outcome and not self._entered):
            return
        self._asked = asked
        self._set_tracks(None, "Following the clusters…" if timeline else _EMPTY)
        if outcome and timeline:
            self.main.status.working("Following the clusters")
            work = partial(self._follow, outcome.result, timeline)
            self._worker.submit("tracks", work, partial(self._followed, asked), partial(self._failed, asked))
        elif self._suggested:
            self._suggest.setText(f"Follow {self._suggested.replace('&', '&&')}")
            self._suggest.show()

    @property
    def _suggested(self) -> str | None:
        table = self.workspace.table
        return None if table is None else next((one for one in time_columns(table) if is_like_time(table, one)), None)

    def _take_suggested(self) -> None:
        self.settings.choose(self._suggested)

    def _follow(self, result: Result, timeline: Timeline) -> tuple[Tracks, Box]:
        """On the worker's thread."""
        asked = self._asked

        def report(done: int, count: int) -> None:
            self._worker.check()
            self.workspace.deliver(partial(say, f"Following the clusters: window {done + 1:,} of {count:,}…"))

        def say(text: str) -> None:
            if asked is self._asked:
                self.message.setText(text)

        return Windows(result, timeline).follow(report), Box.around(Frame.of(result))

    def _followed(self, asked: object, found: tuple[Tracks, Box]) -> None:
        if asked is self._asked:
            self._box = found[1]
            self._set_tracks(found[0])

    def _failed(self, asked: object, error: Exception) -> None:
        if asked is self._asked:
            self._set_tracks(None, str(error))
        if not isinstance(error, UserError):
            self.workspace.complain(error)

    def _set_tracks(self, tracks: Tracks | None, message: str = "") -> None:
        self._play(False)
        self.tracks, frames, events = (
            tracks,
            tracks.frames if tracks is not None else [],
            tracks.events if tracks is not None else [],
        )
        self.message.setText(message)
        self._suggest.hide()
        self._stack.setCurrentIndex(tracks is not None)
        self.settings.describe(tracks)
        self._seen = Counter(track for frame in frames for track in frame.tracks)
        self._numbers = sorted(self._seen)
        ends = (self._time(frames[0].interval.start), self._time(frames[-1].interval.start)) if frames else ("", "")
        self.chart.set_tracks(tracks, ends)
        shown = f"; the {MOST_LANES} largest are charted" * (len(self._numbers) > MOST_LANES)
        self._summary.setText(
            f"{counted(len(self._numbers), 'track')} in {counted(len(frames), 'window')}{shown}" * bool(frames)
        )
        what = [f"{one.track} {_VERBS[one.kind]}" + f" {one.other}" * (one.other is not None) for one in events]
        when = [self._time(frames[one.window].interval.start) for one in events]
        self.events.fill({"Track": what, "When": when}, [palette.colour(one.track) for one in events])
        self.events.resizeColumnToContents(1)
        self.events.stretch()
        self.table.select([])
        for control in (self.play, self.slider):
            control.setEnabled(len(frames) > 1)
        if frames:
            self.slider.setRange(0, len(frames) - 1)
        self._show_window()

    def _time(self, time: float) -> str:
        return typed_time(time, self.tracks is not None and self.tracks.windows.dated)

    def _show_window(self) -> None:
        tracks, number, sizes = self.tracks, self.slider.value(), {}
        if not self._entered:
            return
        self.when.clear()
        self.main.status.stand_in("")
        if tracks is not None and self._box:
            frame = tracks.frames[number]
            sizes = {track: frame.model.clusters[n].rows for n, track in enumerate(frame.tracks) if frame.model}
            self.when.setText(f"{self._time(frame.interval.start)} until {self._time(frame.interval.stop)}")
            inside = np.count_nonzero(frame.labels >= 0) / max(len(frame.rows), 1)
            self.main.status.stand_in(f"This window: {summary_of(len(frame.tracks), inside, len(frame.rows))}")
            self.chart.set_window(number)
            chosen = [self._numbers[row] for row in self.table.selected]
            work = partial(drawings_at, tracks, number, self.workspace.look, self._box, chosen, self.view.detail)
            self._worker.submit("drawing", work, partial(self._draw, frame), self.workspace.complain)
        cells: dict[str, list] = {
            "Track": [f"track {track}" for track in self._numbers],
            "Rows": [sizes.get(track) for track in self._numbers],
            "Windows": [self._seen[track] for track in self._numbers],
        }
        self.table.fill(cells, [*map(palette.colour, self._numbers)], [track not in sizes for track in self._numbers])
        self.table.stretch()

    def _draw(self, window: TimeFrame, drawings: tuple[Drawing, Drawing | None]) -> None:
        self._drawn = window
        self.main.pointer.hover(None)
        before, (drawing, rough) = self.view.drawing, drawings
        self.view.draw(rough, None) if rough and self._timer.isActive() else self.view.draw(drawing, rough)
        if before and before.box != drawing.box:
            self.view.fit()

    def _turn_as_main(self) -> None:
        """The View menu turns the main view, which this one stands in for."""
        if self._entered:
            self.view.fit(tuple(screen_axes(self.main.view.scene.camera)[2]))

    def _go(self, window: int) -> None:
        self._play(False)
        self.slider.setValue(window)

    def _play(self, playing: bool) -> None:
        was = self._timer.isActive()
        self.play.setIcon(icon("pause" if playing else "play"))
        if playing:
            self._timer.start(min(max(_PLAY_MS // (self.slider.maximum() + 1), _WINDOW_MS[0]), _WINDOW_MS[1]))
            if self.slider.value() == self.slider.maximum():
                self.slider.setValue(0)
        elif was:
            self._timer.stop()
            self._show_window()

    def _advance(self) -> None:
        """No window is skipped, however slow the drawing."""
        if self._worker.idle and self.view.idle:
            self.slider.setValue(self.slider.value() + 1)
            if self.slider.value() == self.slider.maximum():
                self._play(False)

    def _write(self) -> None:
        tracks = self.tracks
        assert tracks is not None

        def write(destination: Destination) -> list[str]:
            with destination.drafts() as draft:
                return write_tracks(tracks, draft, mesh=["glb"] * meshes)

        meshes = self.settings.meshes.isChecked()
        write_folder(
            self.main, "Export the tracks", lambda _: [TRACKS, EVENTS, "tracked.csv", *[WINDOWS] * meshes], write
        )
