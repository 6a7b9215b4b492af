"""Typed values: those of a query's chosen part, and moments and lengths of time."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from vic3d.core.lasso import Lasso
from vic3d.core.primitives import Sphere
from vic3d.core.query_solid import Primitive
from vic3d.gui.widgets.basic import Choice, Line, column, heading, holding, label, row, tip
from vic3d.gui.widgets.entry import Entry
from vic3d.gui.widgets.numbers import NumberEdit
from vic3d.pipeline.times import interval_of, time_columns, typed_time
from vic3d.workspace.querying import Querying

Attempt = Callable[..., None]
"""Makes a call, and tells the user if it is refused."""

_ROWS = 3


class TextEdit(Entry):
    """Text that counts once it is entered. Until then it is left alone, and Escape brings back what was there."""

    entered = Signal(str)

    def __init__(self, placeholder: str = "", hint: str = "") -> None:
        super().__init__(placeholderText=placeholder)
        self.setToolTip(tip(hint))
        self.editingFinished.connect(self._finish)

    def set_value(self, text: str) -> None:
        if text != self._shown or not self.isModified():
            self._shown = text
            self.setText(text)
            self.setCursorPosition(0)

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.entered.emit(self.text())


class ValuesForm(QWidget):
    def __init__(self, querying: Querying, attempt: Attempt) -> None:
        super().__init__()
        self._querying, self._names = querying, list[str]()
        self._title, self._note, grid = label(role="heading"), label(role="muted", wrap=True), QGridLayout()
        self._axes, self._labels = [Line("muted") for _ in range(3)], [label(role="muted") for _ in range(_ROWS)]
        self.edits = [[NumberEdit(width=68, digits=10) for _ in range(3)] for _ in range(_ROWS)]
        grid.addWidget(self._title, 0, 0)
        for axis, title in enumerate(self._axes):
            title.setAlignment(Qt.AlignmentFlag.AlignCenter)
            title.setFixedWidth(68)
            grid.addWidget(title, 0, axis + 1)
        for line, edits in enumerate(self.edits):
            grid.addWidget(self._labels[line], line + 1, 0)
            for axis, edit in enumerate(edits):
                edit.entered.connect(partial(attempt, self._entered, line, axis))
                grid.addWidget(edit, line + 1, axis + 1)
        grid.setSpacing(3)
        grid.setColumnStretch(0, 1)
        self.setLayout(column(grid, self._note))

    def refresh(self) -> None:
        shape, term, selector = self._querying.shape, self._querying.term, self._querying.selector
        values, axes, note = dict[str, list[float]](), tuple[str, ...](), ""
        if shape and shape.space:
            values, axes, note = _values_of(shape), shape.space.axes, _note_on(shape)
        elif term and selector and term.action == "grow":
            values, note = (
                {"grow by": [term.distance]},
                f"In {selector.gates.spaces[()].unit_name}. Below 0, it shrinks.",
            )
        self._names = list(values)
        self.setVisible(bool(values or note))
        self._title.setText("Values")
        self._note.setText(note)
        self._note.setVisible(bool(note))
        for axis, title in enumerate(self._axes):
            title.setVisible(bool(values) and axis < len(axes))
            title.setText(axes[axis] if axis < len(axes) else "")
            title.setToolTip(tip(title.text()))
        for line, edits in enumerate(self.edits):
            name = self._names[line] if line < len(values) else ""
            self._labels[line].setText(name.capitalize() + " °" * (name == "turn"))
            self._labels[line].setVisible(bool(name))
            for axis, edit in enumerate(edits):
                edit.setVisible(given := axis < len(values.get(name, ())))
                edit.set_value(values[name][axis] if given else None)

    def _entered(self, line: int, axis: int, value: float) -> None:
        if not (shape := self._querying.shape):
            self._querying.set_distance(value)
            return
        name = self._names[line]
        numbers = _values_of(shape)[name]
        numbers[axis] = value
        self._querying.drag(shape.replace(**{name: numbers if len(numbers) > 1 else value}))
        self._querying.drop()


class IntervalForm(QWidget):
    def __init__(self, querying: Querying, attempt: Attempt) -> None:
        super().__init__()
        self._querying = querying
        self.column = Choice(hint="Take only the rows of some stretch of a column of dates or numbers")
        self.start = TextEdit("the first", "The first time that counts, such as 12.5 or 2024-01-31 12:00")
        self.stop = TextEdit("the last", "The first time that no longer counts")
        self._ends = holding(row(label("From", "muted"), self.start, label("until", "muted"), self.stop))
        self.column.activated.connect(lambda: attempt(self._set, "", ""))
        for edit in (self.start, self.stop):
            edit.entered.connect(lambda: attempt(self._set, self.start.text(), self.stop.text()))
        self.setLayout(column(heading("Time"), self.column, self._ends))

    def refresh(self) -> None:
        query, selector = self._querying.query, self._querying.selector
        self.setVisible(bool(query and selector))
        if query and selector:
            table, interval = selector.result.table, query.interval
            self.column.offer({None: "At any time"} | {name: name for name in time_columns(table)})
            self.column.value = interval.column if interval else None
            self._ends.setVisible(interval is not None)
            if interval:
                dated = interval.column in table.columns and table.kind(interval.column) == "date"
                self.start.set_value(typed_time(interval.start, dated))
                self.stop.set_value(typed_time(interval.stop, dated))

    def _set(self, start: str, stop: str) -> None:
        assert self._querying.selector
        table, name = self._querying.selector.result.table, self.column.value
        interval = None if name is None else interval_of(table, name, start.strip() or None, stop.strip() or None)
        self._querying.change("time of query", interval=interval)


def _values_of(shape: Primitive) -> dict[str, list[float]]:
    values = {name: getattr(shape, name) for name in shape.settings() if name != "outline"}
    if values.get("turn", 0) is None and shape.dimensions > 1 and shape.bounded:
        values["turn"] = [0] * (3 if shape.dimensions == 3 else 1)
    return {name: np.ravel(value).astype(float).tolist() for name, value in values.items() if value is not None}


def _note_on(shape: Primitive) -> str:
    if isinstance(shape, Lasso):
        return f"An outline of {len(shape.outline)} corners."
    if isinstance(shape, Sphere) and shape.space and shape.space.in_bandwidths:
        return "The axes differ in unit, so a sphere looks squashed. An ellipsoid has a radius for each."
    return ""
