"""The curves that choose the number of clusters, each with its choice marked."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QHideEvent, QMouseEvent
from PySide6.QtWidgets import QWidget

from vic3d.comparison.catalogue import Method
from vic3d.comparison.counts import CountCurve
from vic3d.comparison.outcome import Outcome
from vic3d.gui import theme
from vic3d.gui.compare.desk import Desk
from vic3d.gui.compare.tab import MethodTab
from vic3d.gui.compare.wording import worded
from vic3d.gui.widgets.basic import Line, column, holding, label, row, tip, tool_button
from vic3d.gui.widgets.numbers import number_text
from vic3d.gui.widgets.plot import Plot
from vic3d.readers.names import counted
from vic3d.recipe.methods import Criterion
from vic3d.scene.box import ticks

_MOST_CURVES = 4
_HOW = "Each ring is what that measure would choose. Click a curve to try another number."
_DASHES = Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine


class _CurvePlot(Plot):
    pressed = Signal(float)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pressed.emit(self.plotItem.vb.mapSceneToView(self.mapToScene(event.position().toPoint())).x())

    def place_of(self, x: float, y: float) -> QPointF:
        return QPointF(self.mapFromScene(self.plotItem.vb.mapViewToScene(QPointF(x, y))))


class CurveView(QWidget):
    picked = Signal(int)
    """The user has clicked on a number of clusters."""

    def __init__(self) -> None:
        super().__init__()
        self.title, self.plot = Line("heading"), _CurvePlot()
        self.use = tool_button("", "Use this number of clusters", self._use, "Use")
        self._curve: CountCurve | None = None
        self._x = self._counts = np.empty(0)
        self.plot.pressed.connect(self._pressed)
        top = row(self.title, self.use)
        top.setStretch(0, 1)
        self.setLayout(column(top, self.plot, spacing=2))

    def fill(self, criterion: Criterion, curve: CountCurve, now: int) -> None:
        colours, by_bandwidth, plot = theme.current(), criterion == "peaks", self.plot.plotItem
        self._curve, self._counts = curve, curve.y if by_bandwidth else curve.x
        self._x = x = np.log(curve.x) if by_bandwidth else curve.x
        self.title.setText(worded(criterion))
        self.use.setText(f"Use {curve.choice}")
        parts = [f"{name} ({dash})" for name, dash in zip(curve.parts, ("dashes", "dots", "both"), strict=False)]
        about = f" In grey, each as a share of its highest: {', '.join(parts)}." if parts else ""
        self.setToolTip(tip(f"{curve.y_label.capitalize()} against {curve.x_label}.{about}"))
        plot.clear()
        plot.addItem(pg.InfiniteLine(now, 0 if by_bandwidth else 90, pg.mkPen(colours.line, width=1.5)))
        for part, dashes in zip(curve.parts.values(), _DASHES, strict=False):
            plot.plot(
                x,
                part / (np.nanmax(part) or 1),
                pen=pg.mkPen(colours.muted, style=dashes),
                connect="finite",
                antialias=True,
            )
        known = np.isfinite(curve.y)
        dots = {"symbol": "o", "symbolSize": 5, "symbolPen": None, "symbolBrush": colours.accent}
        plot.plot(x[known], curve.y[known], pen=pg.mkPen(colours.accent, width=1.5), antialias=True, **dots)
        if (at := curve.marked) is not None:
            ring = pg.mkPen(colours.warning, width=2)
            plot.addItem(pg.ScatterPlotItem([x[at]], [curve.y[at]], size=13, pen=ring, brush=None))
        every = max(len(x) // 3, 1) if by_bandwidth else 1 + len(x) // 7
        marks = zip(x[every // 2 :: every].tolist(), curve.x[every // 2 :: every].tolist(), strict=True)
        plot.getAxis("bottom").setTicks([[(place, number_text(value, 2)) for place, value in marks]])
        heights = [*curve.y[known], *([0] if curve.parts else ())]
        low, high = min(heights, default=0), max(heights, default=0)
        levels = ticks(low, high, 5) if high > low else {high: number_text(high)}
        levels = {level: f"{level:.0f}" for level in levels if level % 1 == 0} if by_bandwidth else levels
        plot.getAxis("left").setTicks([list(levels.items())])
        plot.getAxis("left").setWidth(10 + max(map(self.fontMetrics().horizontalAdvance, [*levels.values(), ""])))
        self.plot.set_titles(curve.x_label)
        plot.autoRange(padding=0.08)

    def _use(self) -> None:
        if self._curve:
            self.picked.emit(self._curve.choice)

    def _pressed(self, x: float) -> None:
        if len(self._x):
            self.picked.emit(max(int(self._counts[np.abs(self._x - x).argmin()]), 1))


class CountTab(MethodTab):
    follows = ("look",)
    lacking, usual = "None of these methods is told how many clusters to find.", "kmeans"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.about, self.views = label(role="muted", wrap=True), [CurveView() for _ in range(_MOST_CURVES)]
        self._drawn: tuple = ()
        for view in self.views:
            view.picked.connect(self._pick)
        self.lay_out(holding(row(*self.views, spacing=12)), self.about, None)

    def suits(self, method: Method) -> bool:
        return bool(method.criteria)

    def fill(self, outcome: Outcome) -> None:
        self.desk.comparing.want_curves(outcome.name)
        curves, now = self.desk.comparing.curves.get(outcome.name), outcome.fit.n_clusters
        about = f"It has {counted(now, 'cluster')} now. {_HOW}"
        if curves is None or isinstance(curves, str):
            self.about.setText(about)
            self.wait(curves or "Trying numbers of clusters…", failed=bool(curves))
            return
        self.about.setText(" ".join(dict.fromkeys([about, *(note for one in curves.values() for note in one.notes)])))
        if (drawn := (list(curves.values()), now, self.workspace.look.theme)) != self._drawn:
            self._drawn = drawn
            for index, view in enumerate(self.views):
                view.setVisible(index < len(curves))
            for view, (criterion, curve) in zip(self.views, curves.items(), strict=False):
                view.fill(criterion, curve, now)

    def hideEvent(self, event: QHideEvent) -> None:
        self.desk.comparing.want_curves(None)

    def _pick(self, count: int) -> None:
        self.desk.set_parameters(self.name, clusters=count)
