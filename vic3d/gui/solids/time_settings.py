"""Choosing the column of times, and the windows over it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QFormLayout

from vic3d.errors import UserError
from vic3d.export.wording import figure
from vic3d.gui.panel import Panel
from vic3d.gui.solids.forms import TextEdit
from vic3d.gui.widgets.basic import Choice, button, column, heading, holding, label
from vic3d.pipeline.times import time_columns, timeline_of, typed_length, typed_time, with_timeline
from vic3d.pipeline.windows import Tracks
from vic3d.workspace.edits import with_threshold

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_LENGTH = "For dates, with a unit: 90min, 6h, 7d, 2w or 1y."
_FIELDS = {
    "width": ("Width", f"How much time each window holds. {_LENGTH}"),
    "stride": ("Stride", f"From one window to the next. Less than the width gives smoother motion. {_LENGTH}"),
    "start": ("From", "The first time that counts, such as 12.5 or 2024-01-31 12:00"),
    "stop": ("Until", "The first time that no longer counts"),
}


class TimeSettings(Panel):
    follows = ("recipe", "frame")

    def __init__(self, main: "Window", export: Callable[[], None]) -> None:
        super().__init__(main)
        self.column, form = Choice(hint="A column of dates or numbers"), QFormLayout()
        self.column.activated.connect(lambda: self.choose(self.column.value))
        self.edits = {name: TextEdit("", hint) for name, (_, hint) in _FIELDS.items()}
        for name, edit in self.edits.items():
            form.addRow(label(_FIELDS[name][0], "muted"), edit)
            edit.entered.connect(self._typed)
        form.setContentsMargins(0, 0, 0, 0)
        self._about = label("", "muted", True)
        warning = "The threshold is fixed, and one window has fewer rows to reach it than all times together."
        automatic = button("Choose it automatically", self._automatic)
        self._fixed = holding(column(label(warning, "warning", True), automatic))
        self.export = button("Export tracks…", export, "Write the tracks, their events and each row's track", "export")
        self.meshes = QCheckBox("With each window's solids, as GLB")
        self._windows = holding(
            column(heading("Windows"), form, self._about, self._fixed, 6, heading("Export"), self.export, self.meshes)
        )
        self.set_scrolling(column(heading("Time column"), self.column, 6, self._windows, None))
        self.describe(None)

    def refresh(self) -> None:
        table, timeline = self.workspace.table, self.workspace.recipe.timeline
        self.column.offer({None: "None"} | {name: name for name in (time_columns(table) if table is not None else ())})
        self.column.value = timeline.column if timeline else None
        self._windows.setVisible(timeline is not None)
        self._fixed.setVisible(self.workspace.recipe.root.cut.threshold != "auto")
        if timeline and table is not None:
            dated = timeline.column in table.columns and table.kind(timeline.column) == "date"
            for name in ("width", "stride"):
                length = getattr(timeline, name)
                self.edits[name].set_value("" if length == "auto" else typed_length(length, dated))
            for name in ("start", "stop"):
                self.edits[name].set_value(typed_time(getattr(timeline, name), dated))

    def describe(self, tracks: Tracks | None) -> None:
        """Show what was chosen automatically."""
        width, about = "auto", ""
        if tracks is not None:
            windows, first = tracks.windows, tracks.frames[0].interval
            width = f"auto ({typed_length(float(f'{first.stop - first.start:.9g}'), windows.dated)})"
            widths = zip(windows.result.model.projection.axes, windows.grid.bandwidth, strict=True)
            about = f"One bandwidth for all windows: {', '.join(f'{axis} {figure(h)}' for axis, h in widths)}."
            if windows.result.table.sampled_from:
                about += " These tracks are of a sample; vic3d track follows and exports all rows."
        for edit, text in zip(self.edits.values(), (width, "the width", "the first", "the last"), strict=True):
            edit.setPlaceholderText(text)
        self._about.setText(about)
        self.export.setEnabled(tracks is not None and not tracks.windows.result.table.sampled_from)

    def choose(self, name: str | None, **values: str) -> None:
        table, recipe = self.workspace.table, self.workspace.recipe
        try:
            if name is None or table is None:
                self.workspace.commit_recipe(recipe.replace(timeline=None), "time column")
            else:
                timed = with_timeline(recipe, timeline_of(table, name, **values))
                self.workspace.commit_recipe(timed, "time windows" if values else "time column")
        except UserError as error:
            self.workspace.complain(error)
        self.refresh()

    def _typed(self) -> None:
        self.choose(
            self.column.value, **{name: text for name, edit in self.edits.items() if (text := edit.text().strip())}
        )

    def _automatic(self) -> None:
        recipe = self.workspace.recipe
        self.workspace.commit_recipe(recipe.replace(root=with_threshold(recipe.root)), "automatic threshold")
