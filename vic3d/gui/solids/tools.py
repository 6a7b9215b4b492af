"""Taking hold of a query solid in the 3-D view."""

from contextlib import suppress

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPolygonF

from vic3d.errors import UserError
from vic3d.gui import theme
from vic3d.gui.view3d import Tool, View3D
from vic3d.scene.answers import COLOUR
from vic3d.scene.handles import Handle, handles_of
from vic3d.scene.placing import Placer, pointed_at
from vic3d.workspace.querying import Querying

_REACH = 9
"""Pixels."""
_STEEPEST = 0.985
"""The cosine beyond which a line points too nearly at the viewer to be dragged along."""


class HandlesTool(Tool):
    def __init__(self, view: View3D, querying: Querying) -> None:
        self._view, self._querying = view, querying
        self._held: Handle | None = None
        self._offset, self._hovered = QPointF(), -1

    def shown(self) -> list[tuple[Handle, QPointF]]:
        """The chosen shape's handles, and where each is on the screen."""
        shape, scene = self._querying.shape, self._view.scene
        if not (shape and shape.space and scene.drawing and shape.space.axes == scene.drawing.box.axes):
            return []
        placer, sight = Placer(scene.drawing.box), np.array(scene.camera.GetDirectionOfProjection())
        handles = [
            handle
            for handle in handles_of(shape, placer)
            if handle.along is None or abs(placer.direction(handle.along) @ sight) < _STEEPEST
        ]
        places = scene.project(placer.to_scene(np.array([handle.at for handle in handles])), self._view.extent)
        return [(handle, QPointF(*place)) for handle, place in zip(handles, places.clip(-1e5, 1e5), strict=True)]

    def press(self, event: QMouseEvent) -> bool:
        if event.button() != Qt.MouseButton.LeftButton or (index := self._near(event.position())) < 0:
            return False
        self._held, at = self.shown()[index]
        self._offset, self._hovered = at - event.position(), index
        return True

    def drag(self, event: QMouseEvent) -> None:
        if (held := self._held) and (drawing := self._view.scene.drawing) and self._querying.shape:
            placer, to = Placer(drawing.box), event.position() + self._offset
            along = None if held.along is None else placer.direction(held.along)
            start = placer.to_scene(held.at[None])[0]
            found = pointed_at(self._view.scene.lens(self._view.extent), np.array([to.toTuple()]), start, along)
            # A drag may pass through what is no shape, such as a cylinder of no length.
            with suppress(UserError):
                self._querying.drag(held.moved(placer.from_scene(found[0])))

    def release(self, event: QMouseEvent) -> None:
        self._held = None
        self._querying.drop()

    def cancel(self) -> None:
        if self._held:
            self._held = None
            self._querying.let_go()

    def hover(self, at: QPointF | None) -> None:
        if (index := self._near(at) if at is not None else -1) != self._hovered:
            self._hovered = index
            self._view.setCursor(Qt.CursorShape.OpenHandCursor) if index >= 0 else self._view.unsetCursor()
            self._view.overlay.update()

    def paint(self, painter: QPainter) -> None:
        shown, colours = self.shown(), theme.current()
        for index, (handle, at) in reversed(list(enumerate(shown))):
            ink = QColor(colours.text if index == self._hovered else COLOUR)
            if handle.kind in ("slide", "turn"):
                painter.setPen(QPen(ink, 1.5, Qt.PenStyle.SolidLine if handle.kind == "slide" else Qt.PenStyle.DotLine))
                painter.drawLine(shown[0][1], at)
            hollow = handle.kind in ("size", "turn") and index != self._hovered
            painter.setPen(QPen(ink if hollow else QColor(colours.background), 2 if hollow else 1.5))
            painter.setBrush(QColor(colours.background) if hollow else ink)
            _mark(painter, handle.kind, at, at - shown[0][1])
        if 0 <= self._hovered < len(shown) and not self._held:
            write_hint(painter, shown[self._hovered][0].hint, shown[self._hovered][1] + QPointF(14, -26))

    def _near(self, at: QPointF) -> int:
        distances = [np.hypot(*(place - at).toTuple()) for _, place in self.shown()]
        return int(np.argmin(distances)) if min(distances, default=np.inf) <= _REACH else -1


def write_hint(painter: QPainter, text: str, at: QPointF) -> None:
    """As a tooltip looks, but at once."""
    colours, width = theme.current(), painter.fontMetrics().horizontalAdvance(text) + 12
    frame = QRectF(min(at.x(), painter.device().width() - width - 2), max(at.y(), 2), width, 22)
    painter.setPen(QColor(colours.line))
    painter.setBrush(QColor(colours.control))
    painter.drawRoundedRect(frame, 4, 4)
    painter.setPen(QColor(colours.text))
    painter.drawText(frame, Qt.AlignmentFlag.AlignCenter, text)


def _mark(painter: QPainter, kind: str, at: QPointF, outwards: QPointF) -> None:
    if kind == "slide":
        forward = outwards * (7 / (np.hypot(outwards.x(), outwards.y()) or 1))
        side = QPointF(-forward.y(), forward.x()) * 0.9
        painter.drawPolygon(QPolygonF([at + forward * 1.2, at - forward + side, at - forward - side]))
    elif kind == "size":
        painter.drawRoundedRect(QRectF(at.x() - 4, at.y() - 4, 8, 8), 1.5, 1.5)
    else:
        painter.drawEllipse(at, *[7 if kind == "move" else 5] * 2)
