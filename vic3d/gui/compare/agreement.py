"""The contingency table of two results, or of the truth and one. Its cells pick their rows."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableWidget, QTableWidgetItem

from vic3d import palette
from vic3d.analysis.agreement import Agreement
from vic3d.comparison.catalogue import title_of
from vic3d.comparison.compared import Comparison
from vic3d.comparison.tables import class_name
from vic3d.gui import theme
from vic3d.gui.compare.desk import Desk, Part
from vic3d.gui.compare.tab import SIDE
from vic3d.gui.panel import MARGIN
from vic3d.gui.widgets.basic import Choice, column, holding, label, row, swatch, tip
from vic3d.gui.widgets.table import Index

_MOST_SHOWN = 60
_LETTERS = 24

Heading = tuple[str, str | None]
"""A text, and a cluster's colour."""


@dataclass(frozen=True, eq=False)
class _Crossed:
    """The largest classes and clusters, in the order that puts the agreeing rows on the diagonal."""

    agreement: Agreement
    down: np.ndarray
    across: np.ndarray
    left: list[Heading]
    top: list[Heading]

    @classmethod
    def of(cls, comparison: Comparison, first: str | None, second: str) -> "_Crossed":
        found = comparison.against_truth[second] if first is None else comparison.agreement(first, second)
        down, across = (np.sort(np.argsort(-found.table.sum(axis), kind="stable")[:_MOST_SHOWN]) for axis in (1, 0))
        if first is not None:
            down = down[np.argsort(found.classes[down] < 0, kind="stable")]
        across = across[np.lexsort([found.table[np.ix_(down, across)].argmax(axis=0), found.clusters[across] < 0])]
        classes: list[Heading] = [(str(class_name(value)), None) for value in found.classes[down]]
        left = classes if first is None else _headings(comparison, first, found.classes[down])
        return cls(found, down, across, left, _headings(comparison, second, found.clusters[across]))

    def rows_in(self, cells: list[tuple[int, int]]) -> np.ndarray:
        down, across = np.array(cells, int).reshape(-1, 2).T
        return self.agreement.rows_in(self.down[down], self.across[across])


def _headings(comparison: Comparison, name: str, labels: np.ndarray) -> list[Heading]:
    colours = comparison.colours[name]
    return [(comparison.cluster_name(name, at), palette.NOISE if at < 0 else colours[at]) for at in labels.tolist()]


class _Shading(QStyledItemDelegate):
    """The style sheet's rule for cells would otherwise paint over their own backgrounds."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if brush := index.data(Qt.ItemDataRole.BackgroundRole):
            painter.fillRect(option.rect.adjusted(1, 1, -1, -1), brush)
        super().paint(painter, option, index)


class AgreementTab(Part):
    follows = ("look",)

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.first, self.second = Choice(hint="Down the side of the table"), Choice(hint="Along its top")
        self.scores, self.table = (
            label(role="muted", wrap=True),
            QTableWidget(),
        )
        self._pair: list[str | None] = ["", ""]
        self._asked: tuple = ()
        self._crossed: _Crossed | None = None
        self._picked: np.ndarray | None = None
        for index, choice in enumerate((self.first, self.second)):
            choice.activated.connect(partial(self._choose, index, choice))
        self.table.setShowGrid(False)
        self.table.setCornerButtonEnabled(False)
        self.table.setItemDelegate(_Shading(self.table))
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.verticalHeader().setDefaultSectionSize(24)
        self.table.itemSelectionChanged.connect(self._select)
        side = holding(column(self.first, self.second, self.scores, None))
        side.setFixedWidth(SIDE)
        self.setLayout(row(side, self.table, spacing=MARGIN, margin=MARGIN))

    def refresh(self) -> None:
        if self.workspace.look.picked is not self._picked:
            with QSignalBlocker(self.table):
                self.table.clearSelection()
        comparison = self.desk.comparing.comparison
        if not (comparison and comparison.outcomes):
            return
        names = {name: title_of(name, one.entry.method) for name, one in comparison.outcomes.items()}
        firsts: dict[str | None, str] = (
            {} if comparison.truth is None else {None: f"Truth: {comparison.settings.truth}"}
        )
        firsts.update(names.items())
        first = self._pair[0] if self._pair[0] in firsts else next(iter(firsts))
        wishes = self._pair[1], *(name for name in (self.desk.showing.current, *names) if name != first), first
        second = next(name for name in wishes if name in names)
        self.first.offer(firsts)
        self.second.offer(names)
        self.first.value, self.second.value = first, second
        asked = comparison, first, second, self.workspace.look.theme
        if asked != self._asked:
            self._asked = asked
            self.workspace.study("agreement", partial(_Crossed.of, comparison, first, second), self._fill)

    def _choose(self, index: int, choice: Choice, *_: object) -> None:
        self._pair[index] = choice.value
        self.refresh()

    def _fill(self, crossed: _Crossed) -> None:
        self._crossed, found, colours = crossed, crossed.agreement, theme.current()
        cut = " Only the largest are shown." if max(found.table.shape) > _MOST_SHOWN else ""
        lines = (
            f"Adjusted Rand index {found.adjusted_rand:.3f}",
            f"Normalised mutual inf. {found.normalised_mutual_information:.3f}",
            f"Variation of inf. {found.variation_of_information:.3f} bits",
            f"Click a cell to pick its rows.{cut}",
        )
        self.scores.setText("\n".join(lines))
        f1, table = list(found.f1.values()), self.table
        with QSignalBlocker(table):
            table.clear()
            table.setRowCount(len(crossed.down))
            table.setColumnCount(len(crossed.across) + 1)
            for place, (down, heading) in enumerate(zip(crossed.down, crossed.left, strict=True)):
                table.setVerticalHeaderItem(place, _header(*heading))
                counts = found.table[down]
                for at, count in enumerate(counts[crossed.across].tolist()):
                    item = _cell(f"{count:,}" if count else "", selectable=True)
                    item.setBackground(
                        theme.blend(colours.background, colours.muted, 0.4 * (count / counts.sum()) ** 0.5)
                    )
                    table.setItem(place, at, item)
                table.setItem(place, len(crossed.across), _cell(f"{f1[down]:.3f}", selectable=False))
            for at, heading in enumerate([*crossed.top, ("F1", None)]):
                table.setHorizontalHeaderItem(at, _header(*heading))
        table.resizeColumnsToContents()

    def _select(self) -> None:
        if self._crossed:
            self._picked = self._crossed.rows_in([(one.row(), one.column()) for one in self.table.selectedIndexes()])
            self.workspace.set_look(picked=self._picked)


def _header(text: str, colour: str | None) -> QTableWidgetItem:
    item = QTableWidgetItem(text if len(text) <= _LETTERS else text[: _LETTERS - 1] + "…")
    item.setToolTip(tip(text))
    if colour:
        item.setIcon(swatch(colour))
    return item


def _cell(text: str, selectable: bool) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
    if not selectable:
        item.setFlags(Qt.ItemFlag.ItemIsEnabled)
    return item
