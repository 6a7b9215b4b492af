"""The heat map of a co-clustering: rows and columns ordered by their clusters."""

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from vic3d.comparison.blocks import Blocks
from vic3d.comparison.catalogue import Method
from vic3d.comparison.outcome import Outcome
from vic3d.gui import theme
from vic3d.gui.compare.desk import Desk
from vic3d.gui.compare.tab import MethodTab
from vic3d.gui.widgets.basic import label
from vic3d.gui.widgets.numbers import number_text
from vic3d.readers.names import counted
from vic3d.recipe.methods import CoclusterSettings
from vic3d.scene.colouring import ramp

_NAMES, _BAND, _LINE = 120, 10, 13
_HOW = "Red is above a column's median, and blue below. Click a block to pick its rows."


class HeatMap(QWidget):
    """The table lies on its side, since the tab is wide and names read best across."""

    pointed = Signal(int, int)
    clicked = Signal(int)
    """By place in the blocks; -1 off the map."""

    def __init__(self) -> None:
        super().__init__(mouseTracking=True)
        self.blocks: Blocks | None = None
        self.colours, self._image = list[str](), QImage()

    @property
    def area(self) -> QRectF:
        return QRectF(_NAMES, _BAND + 2, self.width() - _NAMES, self.height() - _BAND - 2)

    def set_blocks(self, blocks: Blocks) -> None:
        pixels = np.ascontiguousarray(ramp(0.5 + blocks.values.T / (2 * blocks.reach), "RdBu_r"))
        self.blocks = blocks
        self._image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBA8888).copy()

    def paintEvent(self, event: QPaintEvent) -> None:
        blocks, area, colours = self.blocks, self.area, theme.current()
        if blocks is None:
            return
        width, height = area.width() / len(blocks.rows), area.height() / len(blocks.names)
        with QPainter(self) as painter:
            painter.drawImage(area, self._image)
            edges = [0, *blocks.row_edges, len(blocks.rows)]
            for start, stop in zip(edges, edges[1:] if self.colours else (), strict=False):
                band = QRectF(area.left() + start * width, 0, (stop - start) * width, _BAND)
                painter.fillRect(band, QColor(self.colours[blocks.labels[start]]))
            painter.setPen(QColor(colours.text))
            for x in area.left() + blocks.row_edges * width:
                painter.drawLine(QLineF(x, 0, x, area.bottom()))
            for y in area.top() + blocks.column_edges * height:
                painter.drawLine(QLineF(area.left() - 4, y, area.right(), y))
            painter.setPen(QColor(colours.muted))
            every = int(np.ceil(_LINE / height))
            for index in range(every // 2, len(blocks.names), every):
                name = painter.fontMetrics().elidedText(blocks.names[index], Qt.TextElideMode.ElideRight, _NAMES - 8)
                place = QRectF(0, area.top() + (index + 0.5) * height - 10, _NAMES - 8, 20)
                painter.drawText(place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, name)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointed.emit(*self._cell_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(self._cell_at(event.position())[0])

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(-1, -1)

    def _cell_at(self, at: QPointF) -> tuple[int, int]:
        area = self.area
        if self.blocks is None or not (area.left() <= at.x() < area.right() and 0 <= at.y() < area.bottom()):
            return -1, -1
        shares = (at.x() - area.left()) / area.width(), max(at.y() - area.top(), 0) / area.height()
        return int(shares[0] * len(self.blocks.rows)), int(shares[1] * len(self.blocks.names))


class BlocksTab(MethodTab):
    lacking, usual = "Co-clustering groups the rows and the columns together.", "cocluster"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.map, self.about = HeatMap(), label(role="muted", wrap=True)
        self._outcome: Outcome | None = None
        self.map.pointed.connect(self._point)
        self.map.clicked.connect(self._select)
        desk.drawn.connect(self._changed)
        self.lay_out(self.map, self.about, None)

    def suits(self, method: Method) -> bool:
        return issubclass(method.parameters, CoclusterSettings)

    def fill(self, outcome: Outcome) -> None:
        before, self._outcome, spread = self._outcome, outcome, self.desk.spread
        if before is None or before.fit is not outcome.fit:
            self.map.set_blocks(Blocks.of(outcome))
            self._point(-1, -1)
        drawn = spread.comparison.outcomes.get(outcome.name) if spread else None
        self.map.colours = (
            spread.comparison.colours[outcome.name] if spread and drawn and drawn.fit is outcome.fit else []
        )
        self.map.update()

    def _point(self, row: int, column: int) -> None:
        if not (blocks := self.map.blocks) or not self._outcome:
            return
        if row < 0:
            rows = len(self._outcome.fit.labels)
            sample = f" It shows {len(blocks.rows):,} of the {rows:,} rows." if len(blocks.rows) < rows else ""
            groups = counted(len(blocks.row_edges) + 1, "cluster")
            self.about.setText(f"{groups} of rows by {len(blocks.column_edges) + 1} of columns. {_HOW}{sample}")
        else:
            value = blocks.values[row, column] * self._outcome.space.units[blocks.columns[column]]
            self.about.setText(
                f"Row {blocks.rows[row] + 1:,}, in cluster {blocks.labels[row]}.\n{blocks.names[column]} is "
                f"{number_text(abs(value))} {'below' if value < 0 else 'above'} its median."
            )

    def _select(self, row: int) -> None:
        if row >= 0 and self.map.blocks and self._outcome:
            self.workspace.set_look(picked=np.flatnonzero(self._outcome.labels == self.map.blocks.labels[row]))
