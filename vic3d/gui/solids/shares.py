"""What a model makes of many files: a table of shares or counts, and a bar for each file."""

from collections.abc import Sequence
from os.path import commonpath
from pathlib import Path

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QPlainTextEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from vic3d import palette
from vic3d.export.applied import Applied
from vic3d.export.labels import free_names
from vic3d.gui.panel import MARGIN
from vic3d.gui.widgets.basic import Choice, column, heading, label
from vic3d.gui.widgets.table import DataTable
from vic3d.pipeline import Model

_BAR, _BAR_WIDTH = 2, 200
_MOST_SAID = 4
_EMPTY = (
    "A model's solids can sort the rows of other files, as gates.\n\n"
    "Drop files here, or add them at the left, to see what share of each falls in each cluster."
)


class SharesView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.table, self.unit = DataTable(), Choice(["Shares in percent", "Counts of rows"])
        self.problems, self._empty = label("", "warning", True), label(_EMPTY, "muted", True)
        self._notes = QPlainTextEdit(readOnly=True)
        self._notes.setFixedHeight(64)
        self._shown: tuple[Model | None, Sequence[Applied], Sequence[str]] = None, (), ()
        self._bars = _Bars(self.table)
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.table.setItemDelegateForColumn(_BAR, self._bars)
        self.unit.setFixedWidth(170)
        self.unit.activated.connect(lambda: self.show_all(*self._shown))
        layout = column(
            heading("Files and clusters", self.unit), self.table, self._empty, self.problems, self._notes, margin=MARGIN
        )
        layout.setStretchFactor(self._empty, 1)
        self.setLayout(layout)

    def show_all(self, model: Model | None, outcomes: Sequence[Applied], notes: Sequence[str]) -> None:
        """An outcome with neither a tally nor an error has not been counted yet."""
        self._shown, leaves = (model, outcomes, notes), model.leaves if model else []
        names, tallies = _short([outcome.name for outcome in outcomes]), [outcome.tally for outcome in outcomes]
        sizes = [[*tally.sizes, tally.noise] if tally else [] for tally in tallies]
        self._bars.sizes, self._bars.colours = sizes, [*(leaf.cluster.colour for leaf in leaves), palette.NOISE]
        cells: dict[str, list] = {
            "File": names,
            "Rows": [tally and tally.rows for tally in tallies],
            "": [None] * len(names),
        }
        titles = free_names([*(leaf.cluster.name for leaf in leaves), "noise"], [*cells, "left out"])
        for number, title in enumerate(titles):
            if self.unit.currentIndex():
                cells[title] = [row[number] if row else None for row in sizes]
            else:
                cells[title] = [100 * row[number] / sum(row) if any(row) else None for row in sizes]
        if any(tally and tally.left_out for tally in tallies):
            cells["left out"] = [tally and tally.left_out for tally in tallies]
        self.table.fill(cells, faint=[tally is None for tally in tallies])
        self.table.colour_titles(dict(zip(titles, self._bars.colours, strict=True)))
        self.table.tighten()
        self.table.setColumnWidth(0, min(self.table.columnWidth(0), 280))
        self.table.setColumnWidth(_BAR, _BAR_WIDTH)
        errors = [f"{name}: {one.error}" for name, one in zip(names, outcomes, strict=True) if one.error]
        more = [f"And {len(errors) - _MOST_SAID:,} more."] * (len(errors) > _MOST_SAID)
        self.problems.setText("\n".join([*(error[:300] for error in errors[:_MOST_SAID]), *more]))
        self.problems.setVisible(bool(errors))
        self._notes.setPlainText("\n".join(notes))
        self._notes.setVisible(bool(notes))
        self.table.setVisible(bool(outcomes))
        self._empty.setVisible(not outcomes)


class _Bars(QStyledItemDelegate):
    def __init__(self, table: DataTable) -> None:
        super().__init__(table)
        self._table, self.sizes, self.colours = table, list[list[int]](), list[str]()

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        room, sizes = QRectF(option.rect).adjusted(10, 5, -6, -5), self.sizes[self._table.row_of(index)]
        left, total = room.left(), sum(sizes)
        for size, colour in zip(sizes if total else (), self.colours, strict=False):
            painter.fillRect(
                QRectF(left, room.top(), width := room.width() * size / total, room.height()), QColor(colour)
            )
            left += width


def _short(locations: list[str]) -> list[str]:
    """Without the folders that all have in common."""
    try:
        common = commonpath([Path(location).parent for location in locations])
    except ValueError:
        return locations
    return [str(Path(location).relative_to(common)) for location in locations]
