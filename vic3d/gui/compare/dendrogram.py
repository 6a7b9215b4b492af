"""A hierarchical method's dendrogram, with a cut to drag and branches to look into."""

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from vic3d.comparison.catalogue import Method
from vic3d.comparison.dendrogram import Dendrogram
from vic3d.comparison.outcome import Outcome
from vic3d.gui import theme
from vic3d.gui.compare.desk import Desk
from vic3d.gui.compare.tab import MethodTab
from vic3d.gui.compare.wording import counted
from vic3d.gui.widgets.basic import label
from vic3d.gui.widgets.numbers import number_text
from vic3d.recipe.methods import HierarchySettings
from vic3d.scene.box import ticks
from vic3d.workspace.frame import Look

_TIPS, _MOST_TIPS = 80, 400
_LEFT, _EDGE, _REACH = 52, 8, 6
_ROWS_NAMED = 12
_HOW = "Drag the line to cut the tree. Point at a branch for its distance, and click it to select its rows."


class Chart(QWidget):
    dragged = Signal(float)
    dropped = Signal(float)
    pointed = Signal(int)
    clicked = Signal(int)
    """Both give a branch, or -1."""

    def __init__(self) -> None:
        super().__init__(mouseTracking=True)
        self.tree: Dendrogram | None = None
        self.distance, self.colours, self.branch = 0.0, list[str | None](), -1
        self.dragging = False

    def place_of(self, x: np.ndarray | float, distance: np.ndarray | float) -> np.ndarray:
        assert self.tree
        across = _LEFT + (np.asarray(x) + 0.5) / (self.tree.x.max() + 1) * (self.width() - _LEFT - _EDGE)
        return np.array([across, _EDGE + (1 - np.asarray(distance) / self._highest) * (self.height() - 2 * _EDGE)])

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, tree = theme.current(), self.tree
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.background))
            if tree is None:
                return
            for distance, text in ticks(0, self._highest, self.height() / 32).items():
                y = self.place_of(0, distance)[1]
                painter.setPen(QColor(colours.grid))
                painter.drawLine(QLineF(_LEFT, y, self.width() - _EDGE, y))
                painter.setPen(QColor(colours.muted))
                painter.drawText(QRectF(0, y - 8, _LEFT - 6, 16), Qt.AlignmentFlag.AlignRight, text)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_branches(painter, tree)
            self._paint_cut(painter, tree)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.tree and (self._on_cut(event.position()) or event.position().x() < _LEFT):
            self.dragging = True
            self.mouseMoveEvent(event)
        elif self.tree:
            self.clicked.emit(self._branch_at(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.tree and self.dragging:
            distance = (1 - (event.position().y() - _EDGE) / (self.height() - 2 * _EDGE)) * self._highest
            # Further down are more clusters than the chart could show.
            lowest = self.tree.distance_for(int(self.tree.x.max()) + 1)
            self.distance = float(f"{np.clip(distance, lowest, self._highest):.4g}")
            self.dragged.emit(self.distance)
        elif self.tree:
            on_cut = self._on_cut(event.position())
            self.setCursor(Qt.CursorShape.SizeVerCursor if on_cut else Qt.CursorShape.ArrowCursor)
            self.branch = -1 if on_cut else self._branch_at(event.position())
            self.pointed.emit(self.branch)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.dragging:
            self.dragging = False
            self.dropped.emit(self.distance)

    def leaveEvent(self, event: QEvent) -> None:
        self.branch = -1
        self.pointed.emit(-1)
        self.update()

    @property
    def _highest(self) -> float:
        return 1.1 * float(self.tree.bottom[0]) or 1.0 if self.tree else 1.0

    def _paint_branches(self, painter: QPainter, tree: Dendrogram) -> None:
        colours, cut = theme.current(), self.place_of(0, min(self.distance, self._highest))[1]
        (x, low), (joint, high) = self.place_of(tree.x, tree.bottom), self.place_of(tree.x[tree.parent], tree.top)
        under = np.arange(len(x)) == self.branch
        for branch in range(1, len(x)):
            under[branch] |= (inside := under[tree.parent[branch]])
            own, width = QColor(self.colours[branch] or colours.muted), 3 if under[branch] else 1.6
            middle = min(max(cut, high[branch]), low[branch])
            painter.setPen(QPen(own, width))
            painter.drawLine(QLineF(x[branch], low[branch], x[branch], middle))
            painter.setPen(QPen(own if high[branch] >= cut else QColor(colours.muted), 3 if inside else 1.6))
            painter.drawLine(QLineF(x[branch], middle, x[branch], high[branch]))
            painter.drawLine(QLineF(x[branch], high[branch], joint[branch], high[branch]))

    def _paint_cut(self, painter: QPainter, tree: Dendrogram) -> None:
        colours, y = theme.current(), self.place_of(0, min(self.distance, self._highest))[1]
        text = f"{counted(tree.clusters_at(self.distance), 'cluster')} at {number_text(self.distance)}"
        width = painter.fontMetrics().horizontalAdvance(text) + 16
        handle = QRectF(self.width() - _EDGE - width, min(max(y - 9, 0), self.height() - 18), width, 18)
        painter.setPen(QPen(QColor(colours.accent), 2))
        painter.setBrush(QColor(colours.accent))
        painter.drawLine(QLineF(_LEFT, y, self.width() - _EDGE, y))
        painter.drawRoundedRect(handle, 9, 9)
        painter.setPen(QColor(colours.background))
        painter.drawText(handle, Qt.AlignmentFlag.AlignCenter, text)

    def _on_cut(self, at: QPointF) -> bool:
        return bool(abs(at.y() - self.place_of(0, min(self.distance, self._highest))[1]) <= _REACH + 2)

    def _branch_at(self, at: QPointF) -> int:
        """A branch is its stem, and the bar under that which joins its parts."""
        assert self.tree
        tree = self.tree
        (x, low), (joint, high) = self.place_of(tree.x, tree.bottom), self.place_of(tree.x[tree.parent], tree.top)
        to_stem = np.hypot(x - at.x(), np.clip(at.y(), high, low) - at.y())
        to_bar = np.hypot(np.clip(at.x(), np.minimum(x, joint), np.maximum(x, joint)) - at.x(), high - at.y())
        if min(to_stem.min(), to_bar.min()) > _REACH:
            return -1
        return int(to_stem.argmin() if to_stem.min() <= to_bar.min() else tree.parent[to_bar.argmin()])


class DendrogramTab(MethodTab):
    lacking, usual = "Only the linkages and the divisive method build a dendrogram.", "ward"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.chart, self.about = Chart(), label(_HOW, "muted", True)
        self._outcome: Outcome | None = None
        self._members = ""
        self.chart.dragged.connect(self._drag)
        self.chart.dropped.connect(self._drop)
        self.chart.pointed.connect(self._point)
        self.chart.clicked.connect(self._select)
        desk.drawn.connect(self._changed)
        self.lay_out(self.chart, self.about, None)

    def suits(self, method: Method) -> bool:
        return issubclass(method.parameters, HierarchySettings)

    def fill(self, outcome: Outcome) -> None:
        chart, linkage, spread = self.chart, outcome.fit.linkage, self.desk.spread
        assert linkage
        before, self._outcome = self._outcome, outcome
        if chart.tree is None or before is None or before.fit is not outcome.fit:
            clusters, given = outcome.fit.n_clusters, outcome.entry.parameters.get("cut_distance")
            chart.tree = Dendrogram.of(linkage, min(max(_TIPS, clusters + _TIPS // 4), _MOST_TIPS))
            if not chart.dragging:
                chart.distance = given if isinstance(given, float) else chart.tree.distance_for(clusters)
        # The colours are those that the panes have been given, which may lag a drag.
        drawn = spread.comparison.outcomes.get(outcome.name) if spread else None
        if spread and drawn and drawn.fit.linkage is linkage:
            colours = spread.comparison.colours[outcome.name]
            chart.colours = [colours[label] for label in drawn.fit.labels[chart.tree.points]]
        else:
            chart.colours = [None] * len(chart.tree.x)
        if not len(self.workspace.look.picked):
            self._members = ""
        self._point(chart.branch if chart.branch < len(chart.tree.x) else -1)
        chart.update()

    def _drag(self, distance: float) -> None:
        if self._outcome:
            self.desk.show(self.desk.showing.with_pane(self.name), cut=(self._outcome, distance))

    def _drop(self, distance: float) -> None:
        if self._outcome and self._outcome.entry.parameters.get("cut_distance") == distance:
            self.desk.show(cut=None)
        else:
            self.desk.set_parameters(self.name, cut_distance=distance)

    def _point(self, branch: int) -> None:
        self.about.setText(self._described(branch) if branch >= 0 else self._members or _HOW)

    def _select(self, branch: int) -> None:
        rows, self._members = Look().picked, ""
        if branch >= 0 and self._outcome and self.chart.tree:
            rows = self._outcome.rows_under(int(self.chart.tree.nodes[branch]))
        self.workspace.set_look(picked=rows)
        if len(rows):
            self._members = "Selected: " + self._described(branch)

    def _described(self, branch: int) -> str:
        tree, outcome = self.chart.tree, self._outcome
        assert tree
        assert outcome
        node, size = int(tree.nodes[branch]), int(tree.sizes[branch])
        within = f", all merged by {number_text(height)}" if (height := tree.linkage.height(node)) else ""
        joins = f" It joins the next at {number_text(tree.top[branch])}." if branch else ""
        rows = ", ".join(str(row + 1) for row in outcome.space.rows[tree.first_members(branch, _ROWS_NAMED)])
        return f"{counted(size, 'row')}{within}.{joins}\n{'Among them' if size > _ROWS_NAMED else 'Rows'}: {rows}"
