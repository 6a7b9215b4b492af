"""A dendrogram as a chart, with a cut to drag and branches to point at."""

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from vic3d.comparison.dendrogram import Dendrogram
from vic3d.gui import theme
from vic3d.gui.widgets.chart import Chart, write
from vic3d.gui.widgets.numbers import number_text
from vic3d.readers.names import counted
from vic3d.scene.box import ticks
from vic3d.scene.themes import Theme

_LEFT, _EDGE, _REACH = 58, 10, 6


class TreeChart(Chart):
    dragged = Signal(float)
    dropped = Signal(float)
    pointed = Signal(int)
    clicked = Signal(int)
    """Both give a branch, or -1."""

    def __init__(self) -> None:
        super().__init__(framed=True)
        self.tree: Dendrogram | None = None
        self.distance, self.colours, self.branch = 0.0, list[str | None](), -1
        self.dragging = False

    def place_of(self, x: np.ndarray | float, distance: np.ndarray | float) -> np.ndarray:
        assert self.tree
        across = _LEFT + (np.asarray(x) + 0.5) / (self.tree.x.max() + 1) * (self.width() - _LEFT - _EDGE)
        return np.array([across, _EDGE + (1 - np.asarray(distance) / self._highest) * (self.height() - 2 * _EDGE)])

    @property
    def ready(self) -> bool:
        return self.tree is not None

    def paint(self, painter: QPainter, colours: Theme) -> None:
        assert self.tree
        for distance, text in ticks(0, self._highest, self.height() / 32).items():
            y = round(self.place_of(0, distance)[1]) + 0.5
            painter.setPen(QColor(colours.grid))
            painter.drawLine(QLineF(_LEFT, y, self.width() - _EDGE, y))
            write(painter, 20 + (_LEFT - 20) / 2, y, text, colours.muted)
        write(painter, 11, self.height() / 2, "merge distance", colours.muted, angle=-90)
        self._paint_branches(painter, self.tree)
        self._paint_cut(painter, self.tree)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.tree and (self._on_cut(event.position()) or event.position().x() < _LEFT):
            self.dragging = True
            self.mouseMoveEvent(event)
        elif self.tree:
            self.clicked.emit(self._branch_at(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.tree and self.dragging:
            distance = (1 - (event.position().y() - _EDGE) / (self.height() - 2 * _EDGE)) * self._highest
            # Further down are more clusters than the chart could show.
            lowest = self.tree.distance_for(int(self.tree.x.max()) + 1)
            self.distance = float(f"{np.clip(distance, lowest, self._highest):.4g}")
            self.dragged.emit(self.distance)
        elif self.tree:
            on_cut = self._on_cut(event.position())
            self.setCursor(Qt.CursorShape.SizeVerCursor if on_cut else Qt.CursorShape.ArrowCursor)
            self.branch = -1 if on_cut else self._branch_at(event.position())
            self.pointed.emit(self.branch)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.dragging:
            self.dragging = False
            self.dropped.emit(self.distance)

    def leaveEvent(self, event: QEvent) -> None:
        self.branch = -1
        self.pointed.emit(-1)
        self.update()

    @property
    def _highest(self) -> float:
        return 1.1 * float(self.tree.bottom[0]) or 1.0 if self.tree else 1.0

    def _paint_branches(self, painter: QPainter, tree: Dendrogram) -> None:
        colours, cut = theme.current(), self.place_of(0, min(self.distance, self._highest))[1]
        (x, low), (joint, high) = self.place_of(tree.x, tree.bottom), self.place_of(tree.x[tree.parent], tree.top)
        under = np.arange(len(x)) == self.branch
        for branch in range(1, len(x)):
            under[branch] |= (inside := under[tree.parent[branch]])
            own, width = QColor(self.colours[branch] or colours.muted), 3 if under[branch] else 1.6
            middle = min(max(cut, high[branch]), low[branch])
            painter.setPen(QPen(own, width))
            painter.drawLine(QLineF(x[branch], low[branch], x[branch], middle))
            painter.setPen(QPen(own if high[branch] >= cut else QColor(colours.muted), 3 if inside else 1.6))
            painter.drawLine(QLineF(x[branch], middle, x[branch], high[branch]))
            painter.drawLine(QLineF(x[branch], high[branch], joint[branch], high[branch]))

    def _paint_cut(self, painter: QPainter, tree: Dendrogram) -> None:
        colours, y = theme.current(), self.place_of(0, min(self.distance, self._highest))[1]
        text = f"{counted(tree.clusters_at(self.distance), 'cluster')} at {number_text(self.distance)}"
        width = painter.fontMetrics().horizontalAdvance(text) + 16
        handle = QRectF(_LEFT, min(max(y - 9, 0), self.height() - 18), width, 18)
        painter.setPen(QPen(QColor(colours.accent), 2))
        painter.setBrush(QColor(colours.accent))
        painter.drawLine(QLineF(_LEFT, y, self.width() - _EDGE, y))
        painter.drawRoundedRect(handle, 9, 9)
        painter.setPen(QColor(colours.background))
        painter.drawText(handle, Qt.AlignmentFlag.AlignCenter, text)

    def _on_cut(self, at: QPointF) -> bool:
        return bool(abs(at.y() - self.place_of(0, min(self.distance, self._highest))[1]) <= _REACH + 2)

    def _branch_at(self, at: QPointF) -> int:
        """A branch is its stem, and the bar under that which joins its parts."""
        assert self.tree
        tree = self.tree
        (x, low), (joint, high) = self.place_of(tree.x, tree.bottom), self.place_of(tree.x[tree.parent], tree.top)
        to_stem = np.hypot(x - at.x(), np.clip(at.y(), high, low) - at.y())
        to_bar = np.hypot(np.clip(at.x(), np.minimum(x, joint), np.maximum(x, joint)) - at.x(), high - at.y())
        if min(to_stem.min(), to_bar.min()) > _REACH:
            return -1
        return int(to_stem.argmin() if to_stem.min() <= to_bar.min() else tree.parent[to_bar.argmin()])
