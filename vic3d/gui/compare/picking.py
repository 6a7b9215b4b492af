"""The mouse among a pane's rows: a click picks a row or places a centre, and the window's lasso picks many."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent

from vic3d.gui.compare.desk import Desk
from vic3d.gui.view3d import Tool, View3D
from vic3d.scene.box import Box
from vic3d.scene.centres import place_under
from vic3d.scene.lens import Lens
from vic3d.scene.placing import Placer
from vic3d.workspace.frame import Frame

_REACH = 10


class Picker(Tool):
    """It lends its pane the window's pointer, which shows the row under the mouse and draws the lasso."""

    def __init__(self, desk: Desk, view: View3D, naming: Callable[[int], str]) -> None:
        self._desk, self._workspace, self._view, self._naming = desk, desk.workspace, view, naming
        view.tools.append(self)
        view.clicked.connect(self._click)

    def hover(self, at: QPointF | None) -> None:
        if at is not None:
            self._desk.main.pointer.move_to(self._view, self._naming)

    def press(self, event: QMouseEvent) -> bool:
        self.hover(event.position())
        if (pointer := self._desk.main.pointer).armed:
            pointer.arm(True, self._lassoed)
        return False

    def _click(self, event: QMouseEvent) -> None:
        view, placed, at = self._view, self._desk.showing.placed, (event.position().x(), event.position().y())
        if not (drawing := view.drawing) or event.button() != Qt.MouseButton.LeftButton:
            return
        if placed is not None:
            place = Placer(drawing.box).from_scene(place_under(view.scene, at, view.extent))
            self._desk.show(placed=(*placed, tuple(place.tolist())))
        else:
            found = view.scene.lens(view.extent).nearest(drawing.points.positions, at, _REACH)
            self._workspace.set_look(picked=drawing.points.rows[[] if found is None else [found]])

    def _lassoed(self, outline: np.ndarray) -> None:
        if (exact := self._workspace.outcome) and (drawing := self._view.drawing):
            within = partial(_within, exact.frame, drawing.box, self._view.scene.lens(self._view.extent), outline)
            self._workspace.study("lasso in a pane", within, lambda rows: self._workspace.set_look(picked=rows))


def _within(frame: Frame, box: Box, lens: Lens, outline: np.ndarray) -> np.ndarray:
    """Of all rows, though a pane may draw only some."""
    return np.sort(frame.order[lens.within(box.rows_in_scene(frame, frame.order), outline)])
