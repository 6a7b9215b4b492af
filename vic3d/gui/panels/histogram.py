"""The threshold's slider: it runs over a histogram of the rows' densities, with the number of clusters at each."""

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QPolygonF

from vic3d.gui import theme
from vic3d.gui.widgets.chart import Chart, LogScale, write
from vic3d.readers.names import counted
from vic3d.scene.themes import Theme
from vic3d.workspace.frame import Frame
from vic3d.workspace.levels import Levels

_SIDE, _TOP, _BOTTOM = 10, 24, 22
_MOST_MARKS = 60
_KEYS = {Qt.Key.Key_Left: -3, Qt.Key.Key_Right: 3, Qt.Key.Key_PageDown: -25, Qt.Key.Key_PageUp: 25}


class Histogram(Chart):
    moved = Signal(float)
    committed = Signal(float)

    def __init__(self) -> None:
        super().__init__(framed=True)
        self.levels: Levels | None = None
        self.frame: Frame | None = None
        self._held: float | None = None
        self._hovered: float | None = None
        self.setFixedHeight(112)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Threshold")

    @property
    def ready(self) -> bool:
        return bool(self.levels and self.frame)

    @property
    def dragging(self) -> bool:
        return self._held is not None

    @property
    def scale(self) -> LogScale:
        assert self.levels
        return LogScale(self.levels.edges[0], self.levels.edges[-1], _SIDE, self.width() - _SIDE)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.ready and event.button() == Qt.MouseButton.LeftButton:
            self._hold(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.ready and self.dragging:
            self._hold(event)
        elif self.ready:
            self._hovered = self.scale.value(event.position().x())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (threshold := self._held) is not None:
            self._held = self._hovered = None
            self.committed.emit(threshold)

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.levels and self.frame and (step := _KEYS.get(Qt.Key(event.key()))):
            own = self.frame.clusters.cut.thresholds
            start = self.frame.clusters.threshold or (float(np.median(own)) if len(own) else self.scale.low)
            self.committed.emit(self.scale.value(self.scale.pixel(start) + step))
        else:
            event.ignore()

    def paint(self, painter: QPainter, colours: Theme) -> None:
        assert self.levels
        assert self.frame
        scale, floor, clusters = self.scale, self.height() - _BOTTOM, self.frame.clusters
        common = self._held or clusters.threshold
        self._paint_levels(painter, colours, scale.pixel(common or clusters.cut.thresholds.min(initial=scale.high)))
        for pixel, text in scale.ticks(44).items():
            write(painter, min(max(pixel, 18), self.width() - 18), floor + 14, text, colours.muted)
        for cluster in clusters.items[:_MOST_MARKS][::-1] if not self.dragging else ():
            if (own := clusters.cut.thresholds[cluster.members[0]]) != common:
                painter.setPen(QPen(QColor(colours.background), 1))
                painter.setBrush(QColor(cluster.colour))
                painter.drawEllipse(QPointF(scale.pixel(own), floor), 4.5, 4.5)
        if self._hovered and not self.dragging:
            painter.setPen(QPen(QColor(colours.muted), 1, Qt.PenStyle.DotLine))
            painter.drawLine(QLineF(scale.pixel(self._hovered), _TOP, scale.pixel(self._hovered), floor))
        if common:
            painter.setPen(QPen(QColor(colours.accent), 2))
            painter.setBrush(QColor(colours.accent if self.hasFocus() else colours.control))
            painter.drawLine(QLineF(scale.pixel(common), _TOP, scale.pixel(common), floor))
            painter.drawEllipse(QPointF(scale.pixel(common), floor), 5.5, 5.5)
        write(painter, _SIDE, 12, self._caption(), colours.muted, 11, centred=False)

    def _paint_levels(self, painter: QPainter, colours: Theme, parting: float) -> None:
        """Bars by the square root, so that a small cluster's rows show beside a large one's."""
        assert self.levels
        levels, floor = self.levels, self.height() - _BOTTOM
        edges, room = np.linspace(_SIDE, self.width() - _SIDE, len(levels.edges)), floor - _TOP
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        fills = QColor(colours.line), theme.blend(colours.background, colours.accent, 0.4)
        for left, right, share in zip(edges, edges[1:], np.sqrt(levels.shares / levels.shares.max()), strict=False):
            painter.fillRect(QRectF(left, floor, right - left, -share * room), fills[int(left + right > 2 * parting)])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        known = np.flatnonzero(~np.isnan(levels.clusters))
        heights = np.log1p(levels.clusters[known]) / np.log1p(levels.clusters[known].max(initial=3))
        half = (edges[1] - edges[0]) / 2
        steps = zip(edges[known].tolist(), (floor - 0.92 * room * heights).tolist(), strict=True)
        painter.setPen(QPen(QColor(colours.text), 1))
        painter.drawPolyline(QPolygonF([QPointF(x + side, y) for x, y in steps for side in (-half, half)]))

    def _caption(self) -> str:
        assert self.levels
        if self._hovered and not self.dragging:
            at = int(np.abs(np.log(self.levels.edges / self._hovered)).argmin())
            count, share = self.levels.clusters[at], self.levels.enclosed[at]
            if np.isnan(count):
                return f"here: up to {self.levels.shares[at:].sum():.0%} inside"
            return f"here: {counted(int(count), 'cluster')}, {share:.0%} inside"
        if self.frame and not (self.frame.clusters.threshold or self.dragging):
            return "Drag here for one threshold for all"
        return "bars: rows by density    line: clusters"

    def _hold(self, event: QMouseEvent) -> None:
        if (threshold := self.scale.value(event.position().x())) != self._held:
            self._held = threshold
            self.moved.emit(threshold)
            self.update()
