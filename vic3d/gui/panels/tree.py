"""The cluster tree, with a line to drag for all clusters and a handle for each."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from vic3d.gui.panel import Panel
from vic3d.gui.widgets.basic import Line, column
from vic3d.gui.widgets.chart import Chart, LogScale, write
from vic3d.recipe import Place, Step
from vic3d.scene.lettering import shortened
from vic3d.scene.themes import Theme
from vic3d.workspace.edits import with_level, with_threshold
from vic3d.workspace.frame import Frame
from vic3d.workspace.levels import Stem, stems_of

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_LEFT, _RIGHT, _TOP, _BOTTOM, _GRIP = 66, 14, 22, 10, 9


class TreeChart(Chart):
    """Each signal gives the cluster whose handle is dragged, or -1 for the line, and the threshold."""

    moved = Signal(int, float)
    committed = Signal(int, float)

    def __init__(self) -> None:
        super().__init__(framed=True)
        self.frame: Frame | None = None
        self.draft: Frame | None = None
        """During a drag, the same tree cut another way."""
        self.stems: list[Stem] = []
        self.held: tuple[int, float] | None = None
        self.setMinimumHeight(110)

    @property
    def ready(self) -> bool:
        return bool(self.frame and self.stems)

    @property
    def scale(self) -> LogScale:
        assert self.frame
        tree = self.frame.result.model.field_tree.tree
        low = min(max(tree.floor, min(stem.bottom for stem in self.stems)), tree.level.max() / 3)
        return LogScale(0.7 * low, 1.1 * tree.level.max(), self.height() - _BOTTOM, _TOP)

    def handles(self) -> dict[int, QPointF]:
        """For each cluster, where its threshold crosses the stem of its peak."""
        assert self.frame
        clusters, scale = self.frame.clusters, self.scale
        across = {stem.basin: self._x(index) for index, stem in enumerate(self.stems)}
        summits = clusters.cut.tree.summit[clusters.cut.branches]
        return {
            number: QPointF(across[summits[solid]], scale.pixel(clusters.cut.thresholds[solid]))
            for number, solid in enumerate(cluster.members[0] for cluster in clusters.items)
            if summits[solid] in across
        }

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.ready and event.button() == Qt.MouseButton.LeftButton:
            cluster = self._handle_at(event.position())
            self.held = cluster, 0.0
            if cluster < 0:
                self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.ready and self.held:
            self.held = self.held[0], self.scale.value(event.position().y())
            self.moved.emit(*self.held)
            self.update()
        elif self.ready:
            on_handle = self._handle_at(event.position()) >= 0
            self.setCursor(Qt.CursorShape.OpenHandCursor if on_handle else Qt.CursorShape.SizeVerCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, self.held = self.held, None
        if held and held[1]:
            self.committed.emit(*held)

    def paint(self, painter: QPainter, colours: Theme) -> None:
        assert self.frame
        scale, held = self.scale, self.held if self.held and self.held[1] else None
        for pixel, text in scale.ticks(24).items():
            painter.setPen(QColor(colours.grid))
            painter.drawLine(QLineF(_LEFT, pixel, self.width() - _RIGHT, pixel))
            write(painter, 24, pixel, text, colours.muted, centred=False)
        write(painter, 12, self.height() / 2, "density", colours.muted, 11, angle=-90)
        self._paint_stems(painter, colours, self.draft or self.frame)
        if common := held[1] if held and held[0] < 0 else self.frame.clusters.threshold:
            painter.setPen(QPen(QColor(colours.accent), 1.5, Qt.PenStyle.DashLine))
            painter.drawLine(QLineF(_LEFT, scale.pixel(common), self.width() - _RIGHT, scale.pixel(common)))
        handles, peaks = self.handles(), {self._x(index): stem.peak for index, stem in enumerate(self.stems)}
        for number, at in handles.items() if not (held and held[0] < 0) else ():
            cluster = self.frame.clusters[number]
            painter.setPen(QPen(QColor(cluster.colour), 2))
            painter.setBrush(QColor(colours.background))
            painter.drawEllipse(QPointF(at.x(), scale.pixel(held[1])) if held and held[0] == number else at, 5, 5)
            room = min((abs(other.x() - at.x()) for other in handles.values() if other.x() != at.x()), default=200)
            name = shortened(cluster.name, 20)
            write(
                painter,
                at.x(),
                scale.pixel(peaks[at.x()]) - 10,
                name if 6 * len(name) < room else str(number),
                colours.text,
            )

    def _paint_stems(self, painter: QPainter, colours: Theme, frame: Frame) -> None:
        """Grey, and in a cluster's colour for the part that lies inside its solid."""
        scale, clusters = self.scale, frame.clusters
        for index, stem in enumerate(self.stems):
            x, top, bottom = self._x(index), scale.pixel(stem.peak), scale.pixel(stem.bottom)
            joint = QLineF(x, bottom, x if stem.joins is None else self._x(stem.joins), bottom)
            painter.setPen(QPen(QColor(colours.muted), 1))
            painter.drawLines([QLineF(x, top, x, bottom), joint])
            if (solid := clusters.cut.owner[stem.basin]) >= 0 and stem.peak >= (
                level := clusters.cut.thresholds[solid]
            ):
                colour = QColor(clusters[clusters.of_solid[solid]].colour)
                painter.setPen(QPen(colour, 3, c=Qt.PenCapStyle.RoundCap))
                painter.drawLine(QLineF(x, top, x, min(bottom, scale.pixel(level))))
                if stem.bottom >= level:
                    painter.drawLine(joint)

    def _x(self, index: int) -> float:
        return _LEFT + (index + 0.5) * (self.width() - _LEFT - _RIGHT) / len(self.stems)

    def _handle_at(self, position: QPointF) -> int:
        away = {number: np.hypot(at.x() - position.x(), at.y() - position.y()) for number, at in self.handles().items()}
        return min((number for number in away if away[number] <= _GRIP), key=away.__getitem__, default=-1)


class TreePanel(Panel):
    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self.chart, hint = TreeChart(), Line("muted")
        self._places: dict[int, Place] = {}
        hint.setText(
            "Each stem is a peak. Drag a ring to move one cluster's threshold, or anywhere else for one for all."
        )
        self.chart.moved.connect(lambda cluster, level: self.workspace.preview(self._step(cluster, level)))
        self.chart.committed.connect(
            lambda cluster, level: self.workspace.commit(self._step(cluster, level), "the threshold")
        )
        self.setLayout(column(self.chart, hint, spacing=4, margin=6))

    def refresh(self) -> None:
        frame, shown = self.workspace.frame, self.chart.frame
        if frame is None:
            self.chart.frame = self.chart.draft = None
        elif frame.settled:
            self.workspace.study("stems", partial(stems_of, frame), partial(self._show, frame))
        elif shown and frame.result.model.field_tree is shown.result.model.field_tree:
            self.chart.draft = frame
        self.chart.update()

    def _show(self, frame: Frame, stems: list[Stem]) -> None:
        if not self.chart.held:
            self.chart.frame, self.chart.draft, self.chart.stems, self._places = frame, None, stems, {}
            self.chart.update()

    def _step(self, cluster: int, threshold: float) -> Step:
        assert self.chart.frame
        if cluster < 0:
            return with_threshold(self.workspace.step, threshold)
        if cluster not in self._places:
            self._places[cluster] = self.chart.frame.result.place(cluster)
        return with_level(self.workspace.step, self._places[cluster], threshold)
