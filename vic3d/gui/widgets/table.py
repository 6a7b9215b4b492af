"""A sortable table of columns held as sequences."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QItemSelection, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from vic3d.gui.theme import blend, current
from vic3d.gui.widgets.basic import swatch, tip
from vic3d.gui.widgets.numbers import number_text

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
Cells = Sequence[Any] | np.ndarray

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_ROOT = QModelIndex()


def cell_text(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, Integral):
        return f"{value:,}"
    if isinstance(value, Real):
        return f"{value:,.0f}" if 100 <= abs(float(value)) < 1e7 else number_text(float(value))
    return str(value)


class _Model(QAbstractTableModel):
    edited = Signal(int, str)

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.titles: list[str] = []
        self.columns: list[Cells] = []
        self.colours: Sequence[str] = ()
        self.faint: Sequence[bool] = ()
        self.hints: Mapping[str, str] = {}
        self.title_colours: Mapping[str, str] = {}
        self.order, self.editable = np.arange(0), False

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.titles):
            return None
        if role == Role.DisplayRole:
            return self.titles[section]
        if role == Role.ToolTipRole:
            return tip(self.hints.get(self.titles[section], self.titles[section]))
        if role == Role.DecorationRole and self.titles[section] in self.title_colours:
            return swatch(self.title_colours[self.titles[section]])
        return self._alignment(section) if role == Role.TextAlignmentRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = int(self.order[index.row()]), index.column()
        if role in (Role.DisplayRole, Role.EditRole):
            return cell_text(self.columns[column][row])
        if role == Role.ToolTipRole and isinstance(text := self.columns[column][row], str):
            return tip(text)
        if role == Role.DecorationRole and column == 0 and self.colours:
            return swatch(self.colours[row])
        if role == Role.ForegroundRole and self.faint and self.faint[row]:
            return blend(current().muted, current().background, 0.35)
        return self._alignment(column) if role == Role.TextAlignmentRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if self.editable and index.column() == 0 else flags

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.data(index):
            self.edited.emit(int(self.order[index.row()]), value)
        return True

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return _LEFT if (isinstance(self.columns[column][0], str) if len(self.order) else column == 0) else _RIGHT


class DataTable(QTableView):
    """Rows are always numbered as they were given, however the user sorts them."""

    chosen = Signal(list)
    """The user has selected these rows."""
    edited = Signal(int, str)
    """The user has typed another text for a row's first cell."""

    def __init__(self, hints: Mapping[str, str] | None = None, editable: bool = False) -> None:
        super().__init__(showGrid=False, wordWrap=False, cornerButtonEnabled=False)
        self._model, self._quiet = _Model(self), False
        self._model.hints, self._model.editable = hints or {}, editable
        self._model.edited.connect(self.edited)
        self.setModel(self._model)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setEditTriggers(QAbstractItemView.EditTrigger.DoubleClicked)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(24)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setResizeContentsPrecision(20)
        header.sortIndicatorChanged.connect(lambda: self._arrange(self._model.titles, self._model.columns))
        self.selectionModel().selectionChanged.connect(self._selected)

    def fill(self, columns: Mapping[str, Cells], colours: Sequence[str] = (), faint: Sequence[bool] = ()) -> None:
        """`colours` puts a dot before each row, and `faint` greys some out. Sorting and selection are kept."""
        new = list(columns) != self._model.titles
        self._model.colours, self._model.faint = colours, faint
        self._arrange(list(columns), list(columns.values()))
        if new:
            self.resizeColumnsToContents()

    def colour_titles(self, colours: Mapping[str, str]) -> None:
        """Put a dot before some columns' titles."""
        self._model.title_colours = colours
        self.horizontalHeader().viewport().update()

    def tighten(self) -> None:
        """Make the columns no wider than their titles and cells, for a table that has many."""
        for column, title in enumerate(self._model.titles):
            room = self.fontMetrics().horizontalAdvance(title) + 16 + 22 * (title in self._model.title_colours)
            self.setColumnWidth(column, max(room, self.sizeHintForColumn(column) + 6))

    def stretch(self, column: int = 0) -> None:
        """Give one column the spare width. For a table that has been filled."""
        self.horizontalHeader().setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)

    @property
    def selected(self) -> list[int]:
        spans = self.selectionModel().selection()
        shown = {row for at in range(spans.count()) for row in range(spans.at(at).top(), spans.at(at).bottom() + 1)}
        return sorted(self._model.order[list(shown)].tolist())

    def select(self, rows: Iterable[int]) -> None:
        """Without a `chosen` signal."""
        if (wanted := sorted(rows)) == self.selected:
            return
        selection, model = QItemSelection(), self.selectionModel()
        for shown in np.flatnonzero(np.isin(self._model.order, wanted)).tolist():
            selection.select(self._model.index(shown, 0), self._model.index(shown, len(self._model.titles) - 1))
        self._quiet = True
        model.select(selection, model.SelectionFlag.ClearAndSelect)
        self._quiet = False

    def row_of(self, index: Index) -> int:
        return int(self._model.order[index.row()])

    def index_of(self, row: int, column: int = 0) -> QModelIndex:
        return self._model.index(int(np.flatnonzero(self._model.order == row)[0]), column)

    def _arrange(self, titles: list[str], columns: list[Cells]) -> None:
        model, header, selected = self._model, self.horizontalHeader(), self.selected
        by, order = header.sortIndicatorSection(), np.arange(len(columns[0]) if columns else 0)
        if 0 <= by < len(columns):
            order = _sorted(columns[by], header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder)
        if titles == model.titles and len(order) == len(model.order):
            model.columns, model.order = columns, order
            self.viewport().update()
        else:
            model.beginResetModel()
            model.titles, model.columns, model.order = titles, columns, order
            model.endResetModel()
        self.select(selected)

    def _selected(self) -> None:
        if not self._quiet:
            self.chosen.emit(self.selected)


def _sorted(cells: Cells, falling: bool) -> np.ndarray:
    """Empty cells come last either way."""
    if any(isinstance(cell, str) for cell in cells[:100]):
        # By length too, so that "cluster 2" comes before "cluster 10".
        keys = [(text.rstrip("0123456789").casefold(), len(text), text) for text in map(cell_text, cells)]
        return np.array(sorted(range(len(keys)), key=keys.__getitem__, reverse=falling), int)
    return np.argsort(np.array(cells, float) * (-1 if falling else 1), kind="stable")
