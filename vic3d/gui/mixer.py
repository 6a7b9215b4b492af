"""Turning the projection: by dragging a column's arrow on a dial in the main view, or by a tour."""

import time
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from vic3d.errors import UserError
from vic3d.gui import theme
from vic3d.gui.lettering import paint_marks
from vic3d.gui.view3d import Tool, View3D
from vic3d.scene.lettering import Text, shortened
from vic3d.scene.steering import screen_axes
from vic3d.workspace.frame import Frame
from vic3d.workspace.mixing import Mixture, Pool, Tour

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_RADIUS, _GRIP, _MOST_NAMED = 72, 10, 8
_RADIANS_A_SECOND, _TICK_MS, _LONGEST_TICK = 0.3, 40, 0.25


class Mixer(QObject, Tool):
    changed = Signal()

    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self._main, self._view, self._workspace = main, main.view, main.workspace
        self._worker = main.workspace.new_worker("mixtures")
        self.mixture: Mixture | None = None
        self.shown = False
        """Whether the dial is."""
        self.column: str | None = None
        """The one that a drag moves when it does not begin on another's arrow."""
        self._of: Frame | None = None
        self._tour: Tour | None = None
        self._pulled_from: Mixture | None = None
        self._ticked, self._ticks = 0.0, QTimer(self, interval=_TICK_MS)
        self._ticks.timeout.connect(self._tick)
        main.view.tools.append(self)
        main.workspace.listen("frame", self._follow)
        main.workspace.listen("recipe", self.stop)

    @property
    def touring(self) -> bool:
        return self._ticks.isActive()

    @property
    def turning(self) -> bool:
        return self.touring or self._pulled_from is not None

    @property
    def names(self) -> list[str]:
        return [one.name for one in self.mixture.pool.inputs] if self.mixture else []

    @property
    def centre(self) -> QPointF:
        return QPointF(_RADIUS + 24, self._view.height() - _RADIUS - 22)

    def move_to(self, view: View3D) -> None:
        """Put the dial on a view that stands in for the main one."""
        self._view.tools.remove(self)
        self._view.overlay.update()
        self._view = view
        view.tools.append(self)

    def show(self, shown: bool) -> None:
        self.shown = shown
        self._follow()
        self._announce()

    def choose(self, column: str) -> None:
        self.column = column
        self._announce()

    def toggle_tour(self) -> None:
        if self.touring:
            self._commit("the tour")
        elif self._workspace.outcome:
            self._ticked = time.monotonic()
            self._ticks.start()
            self._follow()
            self._announce()

    def stop(self) -> None:
        """End a tour without keeping where it has got to."""
        if self.touring:
            self._ticks.stop()
            self._tour = self._of = None
            self._announce()

    def tips(self) -> list[QPointF]:
        """Where each column's arrow ends."""
        assert self.mixture
        return [self.centre + QPointF(x, -y) * _RADIUS for x, y in self.mixture.basis @ self._screen()]

    def press(self, event: QMouseEvent) -> bool:
        offset = event.position() - self.centre
        if not (self.shown and self.mixture) or np.hypot(offset.x(), offset.y()) > _RADIUS + _GRIP:
            return False
        mixture, names = self.mixture, self.names
        if self.touring:
            self._commit("the tour")
        away = np.array([(tip - event.position()).manhattanLength() for tip in self.tips()])
        away[np.abs(mixture.basis).max(axis=1) < 1e-9] = np.inf
        if away.min() <= 1.5 * _GRIP and away[names.index(self.column or names[0])] > away.min():
            self.choose(names[away.argmin()])
        self._pulled_from = mixture
        return True

    def drag(self, event: QMouseEvent) -> None:
        if self._pulled_from and self.column:
            to = (event.position() - self.centre) / _RADIUS
            column = self.names.index(self.column)
            self._preview(self._pulled_from.pulled(column, self._screen(), np.array([to.x(), -to.y()])))

    def release(self, event: QMouseEvent) -> None:
        moved, self._pulled_from = self._pulled_from is not self.mixture, None
        if moved:
            self._commit(f"mixing in {self.column}")

    def paint(self, painter: QPainter) -> None:
        if not (self.mixture and (self.shown or self.touring)):
            return
        colours, tips, names = theme.current(), self.tips(), self.names
        face = QColor(colours.panel)
        face.setAlpha(215)
        painter.setPen(QColor(colours.line))
        painter.setBrush(face)
        painter.drawEllipse(self.centre, _RADIUS, _RADIUS)
        lengths = np.linalg.norm(self.mixture.basis, axis=1)
        longest = [int(index) for index in np.argsort(-lengths)[:_MOST_NAMED] if lengths[index] > 1e-9]
        taken: list[QPointF] = []
        for index in dict.fromkeys([*([names.index(self.column)] if self.shown and self.column else []), *longest]):
            colour = colours.accent if self.shown and names[index] == self.column else colours.muted
            painter.setPen(QPen(QColor(colour), 1.5))
            painter.drawLine(self.centre, tips[index])
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colour))
            painter.drawEllipse(tips[index], 4.5, 4.5)
            name = shortened(names[index], 18)
            at = tips[index] + QPointF(0, 12 if tips[index].y() > self.centre.y() else -12)
            at.setX(max(at.x(), 4 + painter.fontMetrics().horizontalAdvance(name) / 2))
            if all(abs(at.y() - other.y()) > 11 or abs(at.x() - other.x()) > 7 * len(name) for other in taken):
                taken.append(at)
                paint_marks(
                    painter, [Text(at.x(), at.y(), name, colours.text if colour == colours.muted else colour, 11)]
                )

    def _screen(self) -> np.ndarray:
        """(axes, 2): the directions among the projection's axes that are right and up on the screen."""
        assert self.mixture
        return screen_axes(self._view.scene.camera)[:2, : self.mixture.basis.shape[1]].T

    def _follow(self) -> None:
        frame = self._workspace.outcome.frame if self._workspace.outcome else None
        if frame is None:
            self.mixture = self._of = None
        elif (self.shown or self.touring) and frame is not self._of:
            self._of = frame
            self._worker.submit(
                "mixture", lambda: Mixture.of(frame, Pool.of(frame)), partial(self._found, frame), self._failed
            )

    def _found(self, frame: Frame, mixture: Mixture) -> None:
        if frame is not self._of or self._pulled_from or self._tour:
            return
        self.mixture = mixture
        if len(self.names) < 2:
            self._failed(UserError("There is only one column of measurements, so there is nothing to mix."))
        elif self.column not in self.names:
            self.column = self.names[int(np.linalg.norm(mixture.basis, axis=1).round(6).argmin())]
        self._announce()

    def _failed(self, error: Exception) -> None:
        self.stop()
        self.mixture = self._of = None
        self.show(False)
        self._workspace.complain(error)

    def _tick(self) -> None:
        """A step of the time gone by, whenever the last one has been drawn."""
        if self.mixture and self._worker.idle and self._workspace.worker.idle:
            now, self._tour = time.monotonic(), self._tour or Tour(self.mixture)
            seconds, self._ticked = min(now - self._ticked, _LONGEST_TICK), now
            self._preview(self._tour.advance(seconds * _RADIANS_A_SECOND))

    def _preview(self, mixture: Mixture) -> None:
        self.mixture = mixture
        self._workspace.preview(mixture.applied())
        self._view.overlay.update()

    def _commit(self, label: str) -> None:
        unmoved = self.touring and self._tour is None
        self.stop()
        if self.mixture and not unmoved:
            self._workspace.commit(self.mixture.applied(), label)

    def _announce(self) -> None:
        self._view.overlay.update()
        self.changed.emit()
