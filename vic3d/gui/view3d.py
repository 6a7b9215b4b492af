"""The 3-D view: a scene in a widget, the camera's gestures, and the tools that may take the mouse first."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget
from vtkmodules.vtkRenderingCore import vtkRenderer

from vic3d.gui import theme
from vic3d.gui.canvas import Canvas
from vic3d.gui.lettering import paint_marks
from vic3d.scene import steering
from vic3d.scene.lettering import Text
from vic3d.scene.scene import Drawing, Scene
from vic3d.scene.themes import fractions

_CLICK_PIXELS = 4
_DEGREES_A_PIXEL = 0.35
_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class Tool:
    """Something that paints over a view and may take a drag from the camera. Positions are in the widget's pixels."""

    def press(self, event: QMouseEvent) -> bool:
        """Whether to take the drag that begins here."""
        return False

    def drag(self, event: QMouseEvent) -> None: ...

    def release(self, event: QMouseEvent) -> None: ...

    def hover(self, at: QPointF | None) -> None:
        """The mouse has moved with no button down; None when it leaves, or begins a drag."""

    def paint(self, painter: QPainter) -> None: ...


class View3D(QWidget):
    turned = Signal()
    """The user has moved the camera."""
    clicked = Signal(QMouseEvent)
    """A press and a release in one place, which no tool took."""
    rendered = Signal(float)
    """A picture has been drawn, in so many seconds."""

    def __init__(self) -> None:
        super().__init__()
        self.scene, self.tools = Scene(vtkRenderer()), list[Tool]()
        self.scene.renderer.SetBackground(fractions(theme.current().background))
        self._canvas, self.overlay = Canvas(self, self.scene), _Overlay(self)
        self._canvas.rendered.connect(self.rendered)
        self._tool: Tool | None = None
        self._pressed = self._last = QPointF()
        self._dragging, self._fitted = False, True
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(160, 120)

    @property
    def extent(self) -> tuple[int, int]:
        """The size, as the scene's methods take it."""
        return self.width(), self.height()

    @property
    def idle(self) -> bool:
        return self._canvas.idle

    @property
    def drawing(self) -> Drawing | None:
        """In full, whereas the scene's may be the rough one."""
        return self._canvas.drawing

    @property
    def detail(self) -> float:
        """What this view can draw quickly, for `Drawing.of`."""
        return self._canvas.pace.detail

    def draw(self, drawing: Drawing | None, rough: Drawing | None = None) -> None:
        """`rough` is the same with less detail, shown first and while the camera moves. None empties the view."""
        before, self._canvas.drawing, self._canvas.rough = self.drawing, drawing, rough
        if drawing is None:
            self.scene.clear()
            self.scene.renderer.SetBackground(fractions(theme.current().background))
        self.redraw()
        if drawing and (before is None or before.box.dimensions != drawing.box.dimensions):
            self.fit()
        elif drawing and before and self._fitted and before.box.half != drawing.box.half:
            self.scene.fit(self.extent)

    def say_if_empty(self, text: str) -> None:
        self.overlay.text = text
        if self.drawing is None:
            self.overlay.update()

    def set_rough(self, rough: Drawing) -> None:
        self._canvas.rough = rough

    def redraw(self, moving: bool = False) -> None:
        """After a change to the camera or to an actor. For what tools paint, `overlay.update()` is enough."""
        self._canvas.renew(moving)
        self.overlay.update()

    def fit(self, towards: tuple[float, ...] | None = None, around: np.ndarray | None = None) -> None:
        self.scene.fit(self.extent, towards, around)
        self._fitted = towards is None and around is None
        self.redraw()
        self.turned.emit()

    def refit(self, afresh: bool = False, around: np.ndarray | None = None) -> None:
        """Fit the view from the direction that the user has turned it to."""
        unturned = afresh or (self._fitted and around is None)
        self.fit(None if unturned else tuple(steering.screen_axes(self.scene.camera)[2]), around)

    def moved(self) -> None:
        """The camera is moving: draw roughly now, and in full when it rests."""
        self.redraw(moving=True)

    def follow(self, other: "View3D") -> None:
        """Take another view's camera."""
        self.scene.viewpoint, self._fitted = other.scene.viewpoint, other._fitted
        self.moved()

    def face(self, other: "View3D") -> None:
        """Fit the view from the direction that another is seen from, whatever its size."""
        self.fit(None if other._fitted else tuple(steering.screen_axes(other.scene.camera)[2]))

    def close(self) -> bool:
        """Let go of OpenGL. The window does this for every view in it."""
        self.scene.close()
        self._canvas.release()
        return super().close()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._canvas.setGeometry(self.rect())
        self.overlay.setGeometry(self.rect())
        if self._fitted:
            self.scene.fit(self.extent)
        self.redraw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._last = event.position()
        self._dragging = False
        self._tool = next((tool for tool in self.tools if tool.press(event)), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():
            self._hover(event.position())
        elif self._tool:
            self._tool.drag(event)
        elif self._dragging or (event.position() - self._pressed).manhattanLength() > _CLICK_PIXELS:
            self._hover(None)
            step, self._last, self._dragging = event.position() - self._last, event.position(), True
            self._steer(step.x(), step.y(), event.buttons() != Qt.MouseButton.LeftButton or _shifted(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        tool, self._tool = self._tool, None
        if tool:
            tool.release(event)
        elif not self._dragging:
            self.clicked.emit(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._hover(None)
        steering.zoom(self.scene.camera, 1.15 ** (event.angleDelta().y() / 120))
        self._steered()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if arrow := _ARROWS.get(Qt.Key(event.key())):
            self._steer(15 * arrow[0], 15 * arrow[1], _shifted(event))
        elif event.text() in ("+", "=", "-"):
            steering.zoom(self.scene.camera, 1 / 1.15 if event.text() == "-" else 1.15)
            self._steered()
        else:
            event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def _hover(self, at: QPointF | None) -> None:
        for tool in self.tools:
            tool.hover(at)

    def _steer(self, right: float, down: float, sliding: bool) -> None:
        if sliding or self.scene.camera.GetParallelProjection():
            steering.slide(self.scene.camera, right / self.height(), down / self.height())
        else:
            steering.orbit(self.scene.camera, right * _DEGREES_A_PIXEL, down * _DEGREES_A_PIXEL)
        self._steered()

    def _steered(self) -> None:
        self._fitted = False
        self.moved()
        self.turned.emit()


class _Overlay(QWidget):
    def __init__(self, view: View3D) -> None:
        super().__init__(view)
        self._view, self.text = view, ""
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._view.drawing is None:
                paint_marks(painter, [Text(self.width() / 2, self.height() / 2, self.text, theme.current().muted, 14)])
            paint_marks(painter, self._view.scene.lettering(self._view.extent))
            for tool in reversed(self._view.tools):
                painter.save()
                tool.paint(painter)
                painter.restore()


def _shifted(event: QMouseEvent | QKeyEvent) -> bool:
    return bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
