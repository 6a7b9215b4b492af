"""A table's cells on the screen. Only those in sight are ever turned into text, so its size does not matter."""

from datetime import datetime
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from vic3d.gui.widgets.basic import swatch, tip
from vic3d.gui.widgets.table import Index, Role
from vic3d.palette import NOISE
from vic3d.pipeline import Result
from vic3d.table import Table

_ROOT = QModelIndex()
_SIZED_COLUMNS, _SIZED_ROWS = 60, 25
_MOST_LETTERS = 400
_KINDS = {"number": "Numbers", "date": "Dates", "text": "Text"}


def cell_at(table: Table, column: str, row: int, parsed: bool = False) -> str:
    """A cell as it was typed, or as it was understood."""
    cell = (table.values if parsed else table.cells)[column][row]
    value = cell.as_py()
    if isinstance(value, float):
        # The digits that a single-precision number gains on being widened mean nothing.
        single = abs(value) < 1e38 and float(np.float32(value)) == value and not value.is_integer()
        value = f"{value:.{7 if single else 12}g}"
    elif isinstance(value, datetime):
        value = str(value).removesuffix(" 00:00:00")
    return "" if value is None else " ".join(str(value)[:_MOST_LETTERS].split())


def cluster_of(result: Result, row: int) -> tuple[str, str]:
    """The name and colour of a row's cluster in one step."""
    number = result.step_labels[row]
    if number < 0:
        return "noise" if result.used[row] else "left out", NOISE
    return result.model.clusters[number].name, result.model.clusters[number].colour


class GridModel(QAbstractTableModel):
    """With a result, the first column is each row's cluster."""

    def __init__(self, parent: QTableView, parsed: bool) -> None:
        super().__init__(parent)
        self._parsed = parsed
        self.table: Table | None = None
        self.result: Result | None = None
        self.titles: list[str] = []
        self.rows, self.marked = np.arange(0), np.zeros(0, bool)

    def column_at(self, section: int) -> str | None:
        """None for the cluster's."""
        return None if self.result and section == 0 else self.titles[section]

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return f"{self.rows[section] + 1:,}" if role == Role.DisplayRole and section < len(self.rows) else None
        if self.table is None or section >= len(self.titles):
            return None
        column = self.column_at(section)
        kind = self.table.kind(column) if column else "text"
        if role == Role.DisplayRole:
            return f"{column}\n{kind}" if self._parsed else self.titles[section]
        if role == Role.ToolTipRole and column:
            return tip(f"{column}\n{_KINDS[kind]}, {self.table.values[column].null_count:,} missing")
        return self._alignment(column) if role == Role.TextAlignmentRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = int(self.rows[index.row()]), self.column_at(index.column())
        if role == Role.DisplayRole:
            return self.text(row, column)
        if role == Role.ToolTipRole:
            return tip(text) if len(text := self.text(row, column)) > 20 else None
        if role == Role.DecorationRole and self.result and column is None:
            return swatch(cluster_of(self.result, row)[1])
        return self._alignment(column) if role == Role.TextAlignmentRole else None

    def text(self, row: int, column: str | None) -> str:
        assert self.table is not None
        if column is None:
            return cluster_of(self.result, row)[0] if self.result else ""
        return cell_at(self.table, column, row, self._parsed)

    def _alignment(self, column: str | None) -> Qt.AlignmentFlag:
        numbers = column and self.table is not None and self.table.kind(column) == "number"
        return Qt.AlignmentFlag.AlignVCenter | (Qt.AlignmentFlag.AlignRight if numbers else Qt.AlignmentFlag.AlignLeft)


class _Marking(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:  # noqa: N802
        super().initStyleOption(option, index)
        cells = index.model()
        assert isinstance(cells, GridModel)
        if (row := cells.rows[index.row()]) < len(cells.marked) and cells.marked[row]:
            option.state |= QStyle.StateFlag.State_Selected


class Grid(QTableView):
    """Qt's own selection is off: it takes a second for each repaint when a million rows are in it."""

    def __init__(self, parsed: bool = False) -> None:
        super().__init__(showGrid=False, wordWrap=False, cornerButtonEnabled=False)
        self.setTabKeyNavigation(False)
        self.cells = GridModel(self, parsed)
        self.setModel(self.cells)
        self.setItemDelegate(_Marking(self))
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setHighlightSections(False)
        numbers = self.verticalHeader()
        numbers.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        numbers.setSectionsClickable(False)
        numbers.setDefaultSectionSize(22)
        numbers.setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def fill(self, table: Table | None, rows: np.ndarray | None = None, result: Result | None = None) -> None:
        cells, new = self.cells, table is not self.cells.table or bool(result) != bool(self.cells.result)
        rows = np.arange(0 if table is None else len(table)) if rows is None else rows
        if not new and len(rows) == len(cells.rows):
            cells.rows, cells.result = rows, result
            self.viewport().update()
            self.verticalHeader().viewport().update()
            return
        cells.beginResetModel()
        cells.table, cells.rows, cells.result = table, rows, result
        cells.titles = [] if table is None else ["cluster"] * bool(result) + table.columns
        cells.endResetModel()
        self.scrollToTop()
        if new and table is not None:
            self._size_columns(table)

    def _size_columns(self, table: Table) -> None:
        cells, width = self.cells, self.fontMetrics().horizontalAdvance
        self.verticalHeader().setFixedWidth(width(f"{len(table):,}") + 20)
        for section, title in enumerate(cells.titles[:_SIZED_COLUMNS]):
            column = cells.column_at(section)
            texts = [title, "number", *(cells.text(row, column) for row in range(min(len(table), _SIZED_ROWS)))]
            self.setColumnWidth(section, min(max(map(width, texts)) + (22 if column else 56), 240))
