"""The dialog that makes one condition of a filter: a range dragged on a histogram, or ticked categories."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QListWidgetItem, QStackedWidget, QWidget

from vic3d.gui.theme import current
from vic3d.gui.widgets.basic import Choice, button, column, holding, label, row, tool_button
from vic3d.gui.widgets.numbers import parsed_number
from vic3d.pipeline.where import rows_where
from vic3d.table import Table
from vic3d.workspace.filters import MOST_CHOICES, Categories, Range, Spread

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked
_NAME = Qt.ItemDataRole.UserRole


class Histogram(QWidget):
    """Dragging across it gives a range, which is open on a side where the drag reaches the edge."""

    dragged = Signal(float, float)

    def __init__(self) -> None:
        super().__init__()
        self.spread: Spread | None = None
        self.kept, self._start = (-math.inf, math.inf), 0.0
        self.setMinimumHeight(120)
        self.setCursor(Qt.CursorShape.SizeHorCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._start = event.position().x()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.spread:
            shares = sorted(x / self.width() for x in (self._start, event.position().x()))
            low, high = np.interp(shares, (0, 1), self.spread.edges[[0, -1]])
            self.dragged.emit(low if shares[0] > 0.01 else -math.inf, high if shares[1] < 0.99 else math.inf)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.spread:
            return
        theme, counts, floor = current(), self.spread.counts, self.height() - 20
        low, high = np.interp(self.kept, self.spread.edges[[0, -1]], (0, self.width()))
        heights, width = (floor - 8) * np.sqrt(counts / max(counts.max(), 1)), self.width() / len(counts)
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.muted))
            for side, end in ((Qt.AlignmentFlag.AlignLeft, 0), (Qt.AlignmentFlag.AlignRight, -1)):
                painter.drawText(
                    self.rect(), side | Qt.AlignmentFlag.AlignBottom, self.spread.text(self.spread.edges[end])
                )
            painter.fillRect(0, 0, self.width(), floor, QColor(theme.background))
            for colour, (left, right) in ((theme.line, (0, self.width())), (theme.accent, (low, high))):
                painter.setClipRect(QRectF(left, 0, max(right - left, 0), floor))
                for at, height in enumerate(heights):
                    painter.fillRect(QRectF(at * width, floor - height, width - 1, height), QColor(colour))


class ConditionDialog(QDialog):
    def __init__(
        self, main: "Window", table: Table, condition: Range | Categories | None, then: Callable[[str], None]
    ) -> None:
        super().__init__(main)
        self._table, self._given, self._worker = table, condition, main.workspace.new_worker("conditions")
        self._spread: Spread | None = None
        self.column, self.histogram, self.categories = Choice(table.columns), Histogram(), QListWidget()
        self.low, self.high = QLineEdit(placeholderText="lowest"), QLineEdit(placeholderText="highest")
        self.search, self.count = QLineEdit(placeholderText="Find", clearButtonEnabled=True), label(wrap=True)
        self.keep = button("Keep these rows", self.accept)
        self.keep.setProperty("role", "primary")
        self.keep.setDefault(True)
        self._lay_out()
        self.column.value = condition.column if condition else table.columns[0]
        self.column.activated.connect(self._survey)
        self.histogram.dragged.connect(self._dragged)
        for changed in (self.low.textChanged, self.high.textChanged, self.categories.itemChanged):
            changed.connect(self._count)
        self.search.textChanged.connect(self._find)
        self.accepted.connect(lambda: then(self.condition.text))
        self.finished.connect(lambda: self._worker.close())
        self._survey()

    @property
    def condition(self) -> Range | Categories:
        name = self.column.value
        if self._forms.currentIndex() == 0:
            return Range(name, self._end(self.low), self._end(self.high))
        items = self._items()
        kept, dropped = (
            tuple(item.data(_NAME) for item in items if item.checkState() == one) for one in (_TICKED, _UNTICKED)
        )
        # The shorter list makes the filter that is easier to read, and quicker.
        return Categories(name, kept) if len(kept) <= len(dropped) else Categories(name, dropped, kept=False)

    def _lay_out(self) -> None:
        self._forms = QStackedWidget()
        ends = row(label("From", "muted"), self.low, label("to", "muted"), self.high)
        ranges = column(self.histogram, label("Drag across the bars, or type the ends.", "muted"), ends)
        ranges.setStretchFactor(self.histogram, 1)
        self._forms.addWidget(holding(ranges))
        ticks = (
            tool_button("", "", partial(self._tick, state), text)
            for text, state in (("All", _TICKED), ("None", _UNTICKED))
        )
        self._forms.addWidget(holding(column(row(self.search, *ticks), self.categories)))
        buttons = row(None, button("Cancel", self.reject), self.keep)
        layout = column(
            row(label("Column", "muted"), self.column), self._forms, self.count, buttons, spacing=10, margin=14
        )
        layout.setStretchFactor(self._forms, 1)
        self.setLayout(layout)
        self.setWindowTitle("Filter the rows")
        self.resize(440, 380)

    def _items(self) -> list[QListWidgetItem]:
        return [self.categories.item(at) for at in range(self.categories.count())]

    def _end(self, edit: QLineEdit) -> str:
        """Numbers may be typed with a decimal comma, and a date's time after a space."""
        text = edit.text().strip().replace("−", "-")
        number = parsed_number(text) if self._table.kind(self.column.value) == "number" else math.nan
        return repr(number).removesuffix(".0") if math.isfinite(number) else text.replace(" ", "T")

    def _survey(self) -> None:
        self._spread = None
        self.keep.setEnabled(False)
        self._worker.submit("spread", partial(Spread.of, self._table, self.column.value), self._offer, self._refuse)

    def _offer(self, spread: Spread) -> None:
        if spread.column != self.column.value:
            return
        given = self._given if self._given and self._given.column == spread.column else None
        ranged = len(spread.edges) > 0 and (isinstance(given, Range) or not spread.categories)
        if ranged and isinstance(given, Categories) and given.kept and len(given.values) == 1:
            given = Range(given.column, given.values[0], given.values[0])
        self._forms.setCurrentIndex(0 if ranged else 1)
        self.histogram.spread = spread if ranged else None
        self.low.setText(given.low if isinstance(given, Range) else "")
        self.high.setText(given.high if isinstance(given, Range) else "")
        self.categories.clear()
        self.search.clear()
        listed = given if isinstance(given, Categories) else Categories(spread.column, (), kept=False)
        named = {value.casefold() for value in listed.values}
        for name, rows in spread.categories.items():
            item = QListWidgetItem(f"{' '.join(name.split())[:200]}   ({rows:,})")
            item.setData(_NAME, name)
            item.setSizeHint(QSize(0, 24))
            item.setCheckState(_TICKED if (name.casefold() in named) == listed.kept else _UNTICKED)
            self.categories.addItem(item)
        self._spread = spread
        self._count()

    def _dragged(self, low: float, high: float) -> None:
        if self._spread:
            for edit, end in ((self.low, low), (self.high, high)):
                edit.setText(self._spread.text(end) if math.isfinite(end) else "")

    def _find(self, wanted: str) -> None:
        for item in self._items():
            item.setHidden(wanted.casefold() not in item.data(_NAME).casefold())

    def _tick(self, state: Qt.CheckState) -> None:
        spread, self._spread = self._spread, None
        for item in self._items():
            if not item.isHidden():
                item.setCheckState(state)
        self._spread = spread
        self._count()

    def _count(self) -> None:
        if self._spread is None:
            return
        condition = self.condition
        if isinstance(condition, Range):
            self.histogram.kept = (
                self._spread.value(condition.low, -math.inf),
                self._spread.value(condition.high, math.inf),
            )
            self.histogram.update()
        self._worker.submit(
            "count", lambda: int(rows_where(condition.text, self._table).sum()), self._counted, self._refuse
        )

    def _counted(self, rows: int) -> None:
        if spread := self._spread:
            missing = f" {spread.missing:,} have no value, and are left out." if spread.missing else ""
            more = (
                f" The {MOST_CHOICES:,} commonest texts are listed." if len(spread.categories) == MOST_CHOICES else ""
            )
            self.count.setText(f"{rows:,} of {len(self._table):,} rows meet this.{missing}{more}")
            self.keep.setEnabled(rows > 0)

    def _refuse(self, error: Exception) -> None:
        self.count.setText(str(error).splitlines()[0][:300])
        self.keep.setEnabled(False)
