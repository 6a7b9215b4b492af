"""The OpenGL surface of a 3-D view. A large drawing is rendered a part at a time, so the window never stalls."""

import time
from collections.abc import Iterator

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget
from pyvistaqt.rwi import QVTKRenderWindowInteractor

from vic3d.scene.pace import Pace
from vic3d.scene.scene import Drawing, Scene

_REST_MS = 200
_AT_ONCE = 4
"""A still picture may take this many times as long as a moving one before it is drawn in parts."""


class Canvas(QVTKRenderWindowInteractor):
    rendered = Signal(float)

    def __init__(self, parent: QWidget, scene: Scene) -> None:
        super().__init__(parent)
        self.pace, self._scene = Pace(), scene
        self.drawing: Drawing | None = None
        self.rough: Drawing | None = None
        self._passes: Iterator[None] | None = None
        self._stale, self._unsized = True, True
        self._refining = QTimer(self, singleShot=True)
        self._refining.timeout.connect(self._refine)
        self.GetRenderWindow().SetMultiSamples(0)
        # The walls' lines are too faint for the usual thresholds, and the usual blend would blur the points.
        smoothing = scene.renderer.GetFXAAOptions()
        smoothing.SetRelativeContrastThreshold(1 / 20)
        smoothing.SetHardContrastThreshold(1 / 32)
        smoothing.SetSubpixelBlendLimit(0)
        self.GetRenderWindow().AddRenderer(scene.renderer)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    @property
    def idle(self) -> bool:
        return not (self.isVisible() and (self._stale or self._refining.isActive()))

    def renew(self, moving: bool = False) -> None:
        """Draw again: roughly at first if the drawing is large or `moving`, and in full and smoothed at rest."""
        drawing, self._passes, self._stale = self.drawing, None, True
        self._refining.stop()
        if drawing and self.rough and drawing.load > self.pace.detail * (1 if moving else _AT_ONCE):
            drawing = self.rough
        if drawing is not self.drawing or (drawing and moving and not drawing.hurried):
            self._refining.start(_REST_MS)
        self._scene.renderer.SetUseFXAA(bool(drawing and not (moving or drawing.hurried)))
        if drawing:
            self._scene.show(drawing, self.devicePixelRatioF())
        self.update()

    def release(self) -> None:
        self._refining.stop()
        self.drawing = self.rough = self._passes = None
        self.close()

    def initializeGL(self) -> None:
        super().initializeGL()
        self._unsized = True

    def resizeGL(self, width: int, height: int) -> None:
        super().resizeGL(width, height)
        self._unsized = True

    def paintGL(self) -> None:
        """Qt asks for pictures that have not changed, too. For those VTK only hands over the last one again."""
        if self._unsized:
            self._unsized = False
            self.renew()
        window, start = self.GetRenderWindow(), time.perf_counter()
        stale, self._stale = self._stale, False
        self._scene.renderer.SetDraw(stale)
        window.SetSwapBuffers(stale)
        super().paintGL()
        if stale:
            window.WaitForCompletion()
            seconds = time.perf_counter() - start
            if self._scene.drawing and not self._scene.renderer.GetUseFXAA():
                self.pace.note(self._scene.drawing.load, seconds)
            self.rendered.emit(seconds)

    def _refine(self) -> None:
        if self.drawing is None:
            return
        if not self.isVisible():
            self._unsized = True
            return
        if not self._stale:
            detail = self.pace.detail
            self._passes = self._passes or self._scene.passes(
                self.drawing, self.devicePixelRatioF(), detail, self._pass
            )
            if next(self._passes, self) is self:
                self._passes = None
                return
        self._refining.start(_REST_MS if self._stale else 0)

    def _pass(self, last: bool) -> None:
        """Until the last, passes gather out of sight, behind the rough picture."""
        window = self.GetRenderWindow()
        self.makeCurrent()
        window.GetState().Reset()
        self._scene.renderer.DrawOn()
        self._scene.renderer.SetUseFXAA(last)
        window.SetSwapBuffers(last)
        window.Render()
        window.WaitForCompletion()
