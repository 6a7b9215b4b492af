"""The threshold's controls."""

from functools import partial
from typing import TYPE_CHECKING

from vic3d.gui.panel import Panel
from vic3d.gui.panels.histogram import Histogram
from vic3d.gui.widgets.basic import column, heading, label, row, tip, tool_button
from vic3d.gui.widgets.numbers import NumberEdit
from vic3d.workspace.edits import with_threshold
from vic3d.workspace.levels import Levels

if TYPE_CHECKING:
    from vic3d.gui.window import Window


class ThresholdSection(Panel):
    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self._worker = self.workspace.new_worker("levels")
        self._measured: tuple = ()
        self.histogram = Histogram()
        self.histogram.setToolTip(tip("Drag to the right for smaller, denser solids, and to the left for wider ones"))
        self.density = NumberEdit(1e-300, hint="One threshold for all clusters, in rows per unit volume", width=82)
        self.density.setPlaceholderText("each own")
        self.enclose = NumberEdit(1e-10, 100, "The share of the rows to enclose in solids", width=50)
        self.automatic = tool_button("", "Give each cluster the threshold that suits it", self._commit, "Auto")
        self.histogram.moved.connect(lambda value: self.workspace.preview(with_threshold(self.workspace.step, value)))
        self.histogram.committed.connect(self._commit)
        self.density.entered.connect(self._commit)
        self.density.cleared.connect(self._commit)
        self.enclose.entered.connect(lambda percent: self._commit("auto", percent / 100))
        typed = row(label("Density", "muted"), self.density, None, label("Inside", "muted"), self.enclose, label("%"))
        self.setLayout(column(heading("Threshold", self.automatic), self.histogram, typed))

    def refresh(self) -> None:
        frame, step = self.workspace.frame, self.workspace.step
        if frame and not frame.settled and self.main.mixer.turning:
            # Densities in the mixed axes are not on the histogram's scale.
            return
        self.histogram.frame = frame
        self.density.set_value(frame.clusters.threshold if frame else None)
        self.enclose.set_value(round(100 * frame.enclosed, 1) if frame else None)
        self.automatic.setEnabled(step != with_threshold(step))
        if frame is None:
            self.histogram.levels, self._measured = None, ()
        elif frame.settled:
            measured = frame.result.model.field_tree, frame.result.model.step.cut.min_cluster_size
            if measured != self._measured:
                self._measured = measured
                done = partial(self._show_levels, measured)
                self._worker.submit("levels", partial(Levels.of, frame), done, self.workspace.complain)
        self.histogram.update()

    def _show_levels(self, measured: tuple, levels: Levels) -> None:
        if self.histogram.dragging:
            # The scale must not shift under the mouse.
            self._measured = ()
        elif measured == self._measured:
            self.histogram.levels = levels
            self.histogram.update()

    def _commit(self, threshold: float | str = "auto", enclose: float | None = None) -> None:
        self.workspace.commit(with_threshold(self.workspace.step, threshold, enclose), "the threshold")
