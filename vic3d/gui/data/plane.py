"""The scatter's plot: a picture painted on another thread, with axes around it and a box to pick rows with."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip, QWidget

from vic3d.gui.theme import current
from vic3d.scene.box import ticks
from vic3d.scene.scatter import Scatter, Span
from vic3d.workspace.workspace import Workspace

_REACH = 6
_CENTRED = Qt.AlignmentFlag.AlignCenter


class Plane(QWidget):
    picked = Signal(object, bool)
    """Rows, and whether they are to be added to those picked."""
    hovered = Signal(int, QPoint)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.dated = workspace, [False, False]
        self.scatter: Scatter | None = None
        self._spans: list[Span] = [(0, 1), (0, 1)]
        self._image, self._image_spans = QImage(), self._spans
        self._start: QPointF | None = None
        self._box, self._left = QRectF(), 50
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumSize(160, 110)

    @property
    def area(self) -> QRectF:
        return QRectF(self.rect().adjusted(self._left, 1, -1, -36))

    def set_scatter(self, scatter: Scatter | None, fit: bool = True) -> None:
        self.scatter = scatter
        if fit:
            self._image = QImage()
        self._look_at(scatter.spans if scatter and fit else self._spans)

    def paint_again(self) -> None:
        if self.scatter:
            pixel, spans = self.devicePixelRatioF(), self._spans
            size = max(round(self.area.width() * pixel), 1), max(round(self.area.height() * pixel), 1)
            work = partial(self.scatter.picture, self._workspace.look, spans, size, pixel)
            self._workspace.study("scatter's picture", work, partial(self._painted, self.scatter, spans))
        self.update()

    def point_of(self, x: float, y: float) -> QPointF:
        area, ((left, right), (low, high)) = self.area, self._spans
        across, up = (x - left) / (right - left), (y - low) / (high - low)
        return QPointF(area.left() + across * area.width(), area.bottom() - up * area.height())

    def values_at(self, point: QPointF) -> tuple[float, float]:
        area, ((left, right), (low, high)) = self.area, self._spans
        across, up = (point.x() - area.left()) / area.width(), (area.bottom() - point.y()) / area.height()
        return left + across * (right - left), low + up * (high - low)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            row = self._row_at(QPointF(event.pos()))
            QToolTip.hideText() if row is None else self.hovered.emit(row, event.globalPos())
            return True
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.paint_again()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._start = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._start is None:
            return
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._box = QRectF(self._start, event.position()).normalized()
            self.update()
        else:
            shifts = np.subtract(self.values_at(self._start), self.values_at(event.position()))
            self._start = event.position()
            self._look_at([(low + by, high + by) for (low, high), by in zip(self._spans, shifts, strict=True)])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        box, self._box, pressed, self._start = self._box, QRectF(), self._start, None
        self.update()
        if self.scatter is None or pressed is None or event.button() != Qt.MouseButton.LeftButton:
            return
        if box.width() + box.height() > _REACH:
            rows = self.scatter.rows_within(
                *zip(self.values_at(box.topLeft()), self.values_at(box.bottomRight()), strict=True)
            )
        else:
            rows = np.array([] if (row := self._row_at(event.position())) is None else [row], int)
        self.picked.emit(
            rows, bool(event.modifiers() & (Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier))
        )

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.scatter:
            self._look_at(self.scatter.spans)

    def wheelEvent(self, event: QWheelEvent) -> None:
        factor, about = 0.998 ** event.angleDelta().y(), self.values_at(event.position())
        spans = [
            (at + (low - at) * factor, at + (high - at) * factor)
            for (low, high), at in zip(self._spans, about, strict=True)
        ]
        if all(1e-9 * max(abs(low), abs(high)) < high - low < 1e200 for low, high in spans):
            self._look_at(spans)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, area, metrics = current(), self.area, self.fontMetrics()
        with QPainter(self) as painter:
            painter.fillRect(area, QColor(theme.background))
            painter.setPen(QColor(theme.muted))
            if self.scatter:
                for value, text in self._ticks(0, area.width() / 90):
                    x = self.point_of(value, self._spans[1][0]).x()
                    if x + metrics.horizontalAdvance(text) / 2 < self.width():
                        painter.drawText(QRectF(x - 80, area.bottom() + 3, 160, 15), _CENTRED, text)
                for value, text in self._ticks(1, area.height() / 32):
                    y = max(self.point_of(self._spans[0][0], value).y(), 7)
                    painter.drawText(QRectF(0, y - 8, area.left() - 5, 16), Qt.AlignmentFlag.AlignRight, text)
                self._paint_titles(painter, self.scatter.titles)
            painter.setPen(QColor(theme.line))
            painter.drawRect(area.adjusted(-1, -1, 0, 0))
            painter.setClipRect(area)
            (left, right), (low, high) = self._image_spans
            painter.drawImage(QRectF(self.point_of(left, high), self.point_of(right, low)), self._image)
            if not self._box.isNull():
                veil = QColor(theme.accent)
                painter.setPen(veil)
                veil.setAlpha(36)
                painter.setBrush(veil)
                painter.drawRect(self._box)

    def _paint_titles(self, painter: QPainter, titles: tuple[str, ...]) -> None:
        area, elided = self.area, self.fontMetrics().elidedText
        across = elided(titles[0], Qt.TextElideMode.ElideMiddle, int(area.width()))
        painter.setPen(QColor(current().text))
        painter.drawText(QRectF(area.left(), area.bottom() + 19, area.width(), 16), _CENTRED, across)
        painter.rotate(-90)
        up = elided(titles[1], Qt.TextElideMode.ElideMiddle, int(area.height()))
        painter.drawText(QRectF(-area.bottom(), 0, area.height(), 16), _CENTRED, up)
        painter.resetTransform()

    def _ticks(self, axis: int, most: float) -> Iterator[tuple[float, str]]:
        low, high = self._spans[axis]
        if not self.dated[axis] or max(abs(low), abs(high)) > 1e11:
            yield from ticks(low, high, most).items()
            return
        unit, shown = (86_400, slice(10)) if high - low > 3 * 86_400 else (60, slice(5, 16))
        for value in ticks(low / unit, high / unit, most * 0.8):
            yield value * unit, str(np.datetime64(round(value * unit), "s"))[shown].replace("T", " ")

    def _look_at(self, spans: list[Span]) -> None:
        self._spans = spans
        widths = (self.fontMetrics().horizontalAdvance(text) for _, text in self._ticks(1, self.area.height() / 32))
        self._left = max(max(widths, default=0), 24) + 28
        self.paint_again()

    def _painted(self, scatter: Scatter, spans: list[Span], picture: np.ndarray) -> None:
        if scatter is self.scatter:
            height, width, _ = picture.shape
            self._image = QImage(picture[::-1].tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()
            self._image_spans = spans
            self.update()

    def _row_at(self, point: QPointF) -> int | None:
        if self.scatter is None:
            return None
        (x, y), (further, higher) = self.values_at(point), self.values_at(point + QPointF(_REACH, -_REACH))
        return self.scatter.row_near((x, y), (further - x, higher - y))
