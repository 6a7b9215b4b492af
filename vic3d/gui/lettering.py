"""The scene's labels and legend, in Qt's own sharp text."""

from collections.abc import Iterable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from vic3d.scene.lettering import Patch, Text


def paint_marks(painter: QPainter, marks: Iterable[Text | Patch]) -> None:
    for mark in marks:
        painter.save()
        if isinstance(mark, Text):
            _write(painter, mark)
        else:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(mark.colour))
            painter.drawRoundedRect(QRectF(mark.x, mark.y, mark.width, mark.height), mark.radius, mark.radius)
        painter.restore()


def _write(painter: QPainter, text: Text) -> None:
    font = painter.font()
    font.setPixelSize(text.size)
    painter.setFont(font)
    painter.setPen(QColor(text.colour))
    painter.translate(text.x, text.y)
    painter.rotate(text.angle)
    metrics = painter.fontMetrics()
    left = -metrics.horizontalAdvance(text.text) / 2 if text.centred else 0
    painter.drawText(QPointF(left, metrics.capHeight() / 2), text.text)
