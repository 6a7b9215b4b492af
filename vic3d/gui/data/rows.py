"""The Rows tab: the step's rows as a table, which picks the same rows as the picture."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QMouseEvent

from vic3d.export.csv_text import for_clipboard
from vic3d.export.labels import with_columns
from vic3d.gui.data.grid import Grid
from vic3d.gui.panel import Panel
from vic3d.gui.widgets.basic import Choice, button, column, holding, label, row
from vic3d.pipeline import Result
from vic3d.readers.arrays import from_texts
from vic3d.readers.names import counted
from vic3d.table import to_floats

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_SHOWN = {"used": "Rows in use", "chosen": "Chosen clusters", "picked": "Picked rows", "all": "All rows"}
_MOST_CELLS_COPIED = 200_000
_SHIFT, _CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


def listed_rows(result: Result, shown: str, among: np.ndarray, section: int, falling: bool) -> np.ndarray:
    """`among` are the chosen clusters or the picked rows. Section 0 sorts by cluster, and -1 not at all."""
    table = result.table
    if shown == "picked":
        rows = np.sort(among)
    elif shown == "all":
        rows = np.arange(len(table))
    else:
        rows = np.flatnonzero(np.isin(result.step_labels, among) if shown == "chosen" else result.used)
    if section < 0:
        return rows
    if section == 0:
        keys = np.where(result.step_labels < 0, np.nan, result.step_labels)
    elif table.kind(name := table.columns[section - 1]) == "text":
        cells = table.values[name]
        keys = np.where(to_floats(cells.is_null()), np.nan, to_floats(pc.rank(pc.utf8_lower(cells), tiebreaker="min")))
    else:
        keys = table.numbers(name)
    return rows[np.argsort(-keys[rows] if falling else keys[rows], kind="stable")]


def _as_cells(result: Result, rows: np.ndarray) -> str:
    ways, which = result.paths
    return for_clipboard(with_columns(result.table.take(rows), {"cluster": from_texts(ways[at] for at in which[rows])}))


class PickingGrid(Grid):
    """Clicks, drags and keys select as they do in any table, but say so as the table's rows."""

    picked = Signal(object)
    copied = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._anchor, self._before = 0, np.arange(0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        at, marked = self.indexAt(event.position().toPoint()).row(), self.cells.marked
        if at < 0 or event.button() != Qt.MouseButton.LeftButton:
            return
        self._before = np.flatnonzero(marked) if event.modifiers() & _CONTROL else np.arange(0)
        if self.cells.rows[at] in self._before:
            self.picked.emit(np.setdiff1d(self._before, self.cells.rows[at]))
        else:
            self._reach(at, bool(event.modifiers() & _SHIFT))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before = self.currentIndex().row()
        super().mouseMoveEvent(event)
        if event.buttons() & Qt.MouseButton.LeftButton and (at := self.currentIndex().row()) not in (before, -1):
            self._reach(at, True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex().row()
        if event.matches(QKeySequence.StandardKey.SelectAll):
            self.picked.emit(np.sort(self.cells.rows))
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copied.emit()
        elif event.text().isalnum():
            # Qt would search all the rows for the letter.
            event.ignore()
        else:
            super().keyPressEvent(event)
            if (at := self.currentIndex().row()) != before and at >= 0:
                self._before = np.arange(0)
                self._reach(at, bool(event.modifiers() & _SHIFT))

    def _reach(self, at: int, from_anchor: bool) -> None:
        self._anchor = self._anchor if from_anchor else at
        first, last = sorted((self._anchor, at))
        marked = np.zeros_like(self.cells.marked)
        marked[self._before] = marked[self.cells.rows[first : last + 1]] = True
        self.picked.emit(np.flatnonzero(marked))


class RowsPanel(Panel):
    follows = ("frame", "look")

    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self._asked: tuple | None = None
        self._picked = self._own = np.arange(0)
        self.grid, self.shown, self.count = (
            PickingGrid(),
            Choice(_SHOWN, "The rows to list"),
            label(role="muted", wrap=True),
        )
        self.copy = button("Copy", self._copy, "Copy the picked rows, to paste into a spreadsheet (Ctrl+C)", "copy")
        side = holding(column(self.shown, self.count, None, self.copy))
        side.setFixedWidth(150)
        self.setLayout(row(side, self.grid, spacing=8, margin=8))
        header = self.grid.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(lambda: self.refresh())
        header.sortIndicatorChanged.connect(lambda: self.grid.scrollToTop())
        self.workspace.listen("table", lambda: header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder))
        self.shown.activated.connect(lambda: self.refresh())
        self.grid.picked.connect(self._pick)
        self.grid.copied.connect(self._copy)

    def refresh(self) -> None:
        frame, look, header = self.workspace.frame, self.workspace.look, self.grid.horizontalHeader()
        if frame is None:
            self._asked = None
            self.grid.fill(None)
            self.count.clear()
            return
        if not frame.settled:
            return
        shown = self.shown.value
        # Picking some of the picked rows must not take the others out of the list, from under the pointer.
        self._picked = self._picked if look.picked is self._own else look.picked
        among = self._picked if shown == "picked" else np.array(look.chosen if shown == "chosen" else (), int)
        order = header.sortIndicatorSection(), header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        if (asked := (frame, shown, among.tobytes(), order)) != self._asked:
            self._asked = asked
            work = partial(listed_rows, frame.result, shown, among, *order)
            self.workspace.study("rows", work, partial(self._list, asked, frame.result))
        self._mark()

    def _list(self, asked: tuple, result: Result, rows: np.ndarray) -> None:
        if asked is self._asked:
            self.grid.fill(result.table, rows, result)
            self._mark()

    def _mark(self) -> None:
        cells, picked = self.grid.cells, self.workspace.look.picked
        if cells.table is None or cells.table is not self.workspace.table:
            return
        marked = np.zeros(len(cells.table), bool)
        marked[picked] = True
        found = marked[cells.rows]
        if picked is not self._own and found.any() and not np.array_equal(marked, cells.marked):
            self.grid.scrollTo(cells.index(int(found.argmax()), max(self.grid.columnAt(0), 0)))
        cells.marked = marked
        self.grid.viewport().update()
        self.count.setText(counted(len(cells.rows), "row") + f"\n{len(picked):,} picked" * bool(len(picked)))
        self.copy.setEnabled(bool(len(picked)))

    def _pick(self, rows: np.ndarray) -> None:
        self._own = rows
        self.workspace.set_look(picked=rows)

    def _copy(self) -> None:
        outcome, picked = self.workspace.outcome, self.workspace.look.picked
        if outcome is None or not len(picked):
            return
        if len(picked) * len(outcome.result.table.columns) > _MOST_CELLS_COPIED:
            self.main.say("That is too much for the clipboard. Pick fewer rows, or export the labels.", problem=True)
        else:
            self.workspace.study("copy", partial(_as_cells, outcome.result, picked), partial(self._copied, len(picked)))

    def _copied(self, rows: int, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self.main.say(f"Copied {counted(rows, 'row')}.")
