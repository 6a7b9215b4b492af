"""Drawing an outline on a view by hand."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPolygonF

from vic3d.gui import theme
from vic3d.gui.view3d import Tool, View3D

_LEAST_PIXELS = 6


class OutlineTool(Tool):
    """While it is armed, a drag draws. `done` is given the outline as (n, 2) pixels, unless it encloses nothing."""

    def __init__(self, view: View3D, done: Callable[[np.ndarray], None]) -> None:
        self._view, self._done, self._points = view, done, list[QPointF]()
        self.armed = False

    def arm(self, armed: bool) -> None:
        self.armed, self._points = armed, []
        self._view.setCursor(Qt.CursorShape.CrossCursor) if armed else self._view.unsetCursor()
        self._view.overlay.update()

    def press(self, event: QMouseEvent) -> bool:
        self._points = [event.position()] if self.armed and event.button() == Qt.MouseButton.LeftButton else []
        return bool(self._points)

    def drag(self, event: QMouseEvent) -> None:
        if self._points:
            self._points.append(event.position())
            self._view.overlay.update()

    def release(self, event: QMouseEvent) -> None:
        outline, self._points = np.array([point.toTuple() for point in self._points]), []
        self._view.overlay.update()
        if len(outline) >= 3 and np.linalg.svd(outline - outline.mean(axis=0), compute_uv=False)[1] > _LEAST_PIXELS:
            self._done(outline)

    def paint(self, painter: QPainter) -> None:
        colour = QColor(theme.current().accent)
        painter.setPen(QPen(colour, 1.5))
        colour.setAlpha(36)
        painter.setBrush(colour)
        painter.drawPolygon(QPolygonF(self._points))
