"""One method's result in a 3-D view, under its name."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPolygonF, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from vic3d.comparison.catalogue import title_of
from vic3d.gui import theme
from vic3d.gui.compare.desk import Desk
from vic3d.gui.compare.offer import Offer
from vic3d.gui.compare.picking import Picker
from vic3d.gui.compare.wording import found_by
from vic3d.gui.view3d import Tool, View3D
from vic3d.gui.widgets.basic import Line, column, label, row, tool_button
from vic3d.readers.names import counted
from vic3d.recipe.comparison import SOLIDS, Entry
from vic3d.scene.centres import Centre
from vic3d.scene.compared import Pane
from vic3d.scene.shading import shading_name

_ROOM_FOR_LABELS = 450, 330
_USUAL_HEIGHT = 520
_FAR_OFF = 1e5


class CentresTool(Tool):
    """Centres are painted over the picture, since in the scene their own rows would bury them."""

    def __init__(self, view: View3D) -> None:
        self._view = view
        self.centres: Sequence[Centre] = ()

    def paint(self, painter: QPainter) -> None:
        colours = theme.current()
        for centre in self.centres:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(theme.blend(centre.colour, colours.text, 0.45), 1.3))
            for ring in centre.rings:
                painter.drawPolyline(self._line(ring))
            painter.setPen(QPen(QColor(colours.text), 1.5))
            painter.drawPolyline(self._line(centre.trail))
        for centre in self.centres:
            at = self._line(centre.trail[-1:]).at(0)
            diamond = QPolygonF([at + QPointF(*step) for step in ((0, -8), (8, 0), (0, 8), (-8, 0))])
            painter.setBrush(QColor(centre.colour))
            for colour, width in ((colours.background, 4.5), (colours.text, 1.6)):
                painter.setPen(QPen(QColor(colour), width))
                painter.drawPolygon(diamond)

    def _line(self, points: np.ndarray) -> QPolygonF:
        places = self._view.scene.project(points, self._view.extent).clip(-_FAR_OFF, _FAR_OFF)
        return QPolygonF([QPointF(*place) for place in places.tolist()])


class _View(View3D):
    def resizeEvent(self, event: QResizeEvent) -> None:
        self.scene.point_scale = float(np.clip(min(self.extent) / _USUAL_HEIGHT, 0.6, 1))
        self.scene.labelled = self.width() >= _ROOM_FOR_LABELS[0] and self.height() >= _ROOM_FOR_LABELS[1]
        super().resizeEvent(event)
        # A pane changes shape far more than the main view does, and would cut the picture off.
        with QSignalBlocker(self):
            self.refit()


class PaneView(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self.name = desk, ""
        self.view, self.offer, self._stack = _View(), Offer(), QStackedWidget()
        self.marks = CentresTool(self.view)
        self.view.tools.append(self.marks)
        Picker(desk, self.view, self._cluster_of)
        self.title, self.found, self.exported = Line("heading"), Line("muted"), label("exported", "muted")
        self.shade = tool_button("", "Shade the rows by how sure the method is of them", self._shade, "Shade")
        self.shade.setCheckable(True)
        self._stack.addWidget(self.view)
        self._stack.addWidget(self.offer)
        first, second = row(8, self.title, self.exported, 8), row(8, self.found, self.shade, 4)
        for line in (first, second):
            line.setStretch(1, 1)
        self.found.setFixedHeight(self.shade.sizeHint().height())
        self.setLayout(column(3, first, second, self._stack, spacing=0))

    def fill(self, entry: Entry, exported: str) -> Pane | None:
        """Bring the words up to date, and say what there is to draw."""
        desk, self.name = self._desk, entry.name
        pane = desk.spread.panes.get(entry.name) if desk.spread and not desk.failure(entry.name) else None
        self.title.setText(title_of(entry.name, entry.method))
        self.exported.setVisible(exported == entry.name != SOLIDS)
        self._stack.setCurrentWidget(self.view if pane else self.offer)
        if failure := desk.failure(entry.name):
            self.offer.say(failure, "Run again", desk.comparing.retry)
        else:
            self.offer.say("Running…")
        outcome = desk.spread.comparison[entry.name] if pane and desk.spread else None
        shading = shading_name(outcome) if outcome else None
        self.shade.setText(shading or "")
        self.shade.setVisible(bool(shading))
        self.shade.setChecked(entry.name in desk.showing.shaded)
        if outcome and (step := desk.showing.step_of(outcome)) is not None:
            self.found.setText(f"Iteration {step} of {outcome.iterations - 1}" if step else "The start")
        elif outcome and desk.workspace.frame and entry.method == SOLIDS and not desk.workspace.frame.settled:
            self.found.setText(counted(len(desk.workspace.frame.clusters), "cluster"))
        else:
            self.found.setText(
                "" if not outcome else "Running…" if entry.name in desk.comparing.pending else found_by(outcome)
            )
        if pane and (placed := desk.showing.placed) is not None:
            places = [pane.drawing.box.to_scene(np.array([place])) for place in placed]
            self.marks.centres = [Centre(theme.current().warning, place) for place in places]
        else:
            self.marks.centres = pane.centres if pane and (desk.showing.centres or desk.showing.step) else ()
        self.view.overlay.update()
        return pane

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._desk.show(current=self.name)

    def _cluster_of(self, row: int) -> str:
        """On the pointer's thread."""
        spread, name = self._desk.spread, self.name
        known = spread and name in spread.panes
        return (
            spread.comparison.cluster_name(name, int(spread.comparison[name].labels[row])) if spread and known else ""
        )

    def _shade(self) -> None:
        self._desk.show(shaded=self._desk.showing.shaded ^ {self.name})
