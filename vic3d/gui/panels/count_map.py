"""A map of the number of clusters over bandwidth and threshold. A wide patch of one number is a sturdy choice."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen

from vic3d.gui import theme
from vic3d.gui.panel import Panel
from vic3d.gui.widgets.basic import Line, column
from vic3d.gui.widgets.chart import Chart, LogScale, write
from vic3d.scene.themes import Theme
from vic3d.workspace.edits import with_field, with_threshold
from vic3d.workspace.frame import Frame
from vic3d.workspace.levels import CountMap

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 8, 6, 19


class MapChart(Chart):
    picked = Signal(int, int)
    """A row and a column of the map."""

    def __init__(self) -> None:
        super().__init__(framed=True)
        self.counts: CountMap | None = None
        self.frame: Frame | None = None
        self.setMinimumHeight(130)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def ready(self) -> bool:
        return self.counts is not None

    def cell(self, row: int, column: int) -> QRectF:
        assert self.counts
        rows, columns = self.counts.clusters.shape
        width, height = (self.width() - _LEFT - _RIGHT) / columns, (self.height() - _TOP - _BOTTOM) / rows
        return QRectF(_LEFT + column * width, _TOP + (rows - 1 - row) * height, width, height)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for row, place in np.argwhere(~np.isnan(self.counts.clusters)).tolist() if self.counts else ():
            if self.cell(row, place).contains(event.position()):
                self.picked.emit(row, place)
                return

    def paint(self, painter: QPainter, colours: Theme) -> None:
        assert self.counts
        counts, (rows, columns) = self.counts, self.counts.clusters.shape
        most, font = np.log1p(np.nanmax(counts.clusters, initial=8)), painter.font()
        font.setPixelSize(10)
        painter.setFont(font)
        for row, place in np.argwhere(~np.isnan(counts.clusters)).tolist():
            count, cell = counts.clusters[row, place], self.cell(row, place)
            share = 0.05 + 0.85 * np.log1p(count) / most
            painter.fillRect(cell.adjusted(0, 0, -0.6, -0.6), theme.blend(colours.background, colours.accent, share))
            if count and cell.height() >= 9 and painter.fontMetrics().horizontalAdvance(f"{count:.0f}") < cell.width():
                painter.setPen(QColor(colours.background if share > 0.7 else colours.text))
                painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, f"{count:.0f}")
        first, last = self.cell(0, 0).center(), self.cell(rows - 1, columns - 1).center()
        across = LogScale(counts.thresholds[0], counts.thresholds[-1], first.x(), last.x())
        upward = LogScale(counts.times[0], counts.times[-1], first.y(), last.y())
        for pixel, text in across.ticks(48).items():
            write(painter, pixel, self.height() - 10, text, colours.muted) if pixel > _LEFT + 30 else None
        for pixel, text in upward.ticks(20).items():
            write(painter, 24, pixel, f"× {text}", colours.muted, centred=False)
        write(painter, 12, (first.y() + last.y()) / 2, "bandwidth", colours.muted, 11, angle=-90)
        write(painter, 10, self.height() - 10, "threshold", colours.muted, 11, centred=False)
        if self.frame and (times := counts.times_of(self.frame.result.model.field_tree.grid.bandwidth)):
            thresholds = self.frame.clusters.cut.thresholds
            if common := self.frame.clusters.threshold or len(thresholds):
                ends = (common, common) if self.frame.clusters.threshold else (thresholds.min(), thresholds.max())
                left, right = (QPointF(across.pixel(end), upward.pixel(times)) for end in ends)
                half = QPointF(self.cell(0, 0).width(), self.cell(0, 0).height()) / 2
                painter.setPen(QPen(QColor(colours.warning), 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(QRectF(left - half, right + half), 3, 3)


class CountMapPanel(Panel):
    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self._worker = self.workspace.new_worker("map")
        self._mapped: tuple = ()
        self.chart, hint = MapChart(), Line("muted")
        hint.setText(
            "The number of clusters at each setting. Click one; a wide patch of one number is a sturdy choice."
        )
        self.chart.picked.connect(self._pick)
        self.setLayout(column(self.chart, hint, spacing=4, margin=6))

    def refresh(self) -> None:
        frame, chart = self.workspace.frame, self.chart
        chart.frame, chart.waiting = frame, "Trying other bandwidths…" if frame else ""
        if frame is None:
            chart.counts, self._mapped = None, ()
        elif frame.settled:
            step, bandwidth = frame.result.model.step, frame.result.model.field_tree.grid.bandwidth
            mapped = frame.result.rows, step.projection, step.field.kernel, step.cut.min_cluster_size
            if mapped != self._mapped or not (chart.counts and chart.counts.times_of(bandwidth)):
                chart.counts, self._mapped = None, mapped
                work = partial(CountMap.of, frame, self._worker.check)
                self._worker.submit("map", work, partial(self._show, mapped), self.workspace.complain)
        chart.update()

    def _show(self, mapped: tuple, counts: CountMap) -> None:
        if mapped is self._mapped:
            self.chart.counts = counts
            self.chart.update()

    def _pick(self, row: int, place: int) -> None:
        assert self.chart.counts
        counts = self.chart.counts
        step = with_field(self.workspace.step, bandwidth=(counts.bandwidth * counts.times[row]).tolist())
        self.workspace.commit(with_threshold(step, float(counts.thresholds[place])), "the bandwidth and threshold")
