"""The bandwidth's controls: a slider for each axis, moving together unless they are unlinked."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from vic3d.gui.panel import Panel
from vic3d.gui.widgets.basic import column, heading, tip, tool_button
from vic3d.gui.widgets.numbers import ValueSlider
from vic3d.recipe import Step
from vic3d.workspace.edits import with_field

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_NARROWEST, _WIDEST = 1 / 40, 10
"""The sliders' ends, in automatic bandwidths."""


class BandwidthSection(Panel):
    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self._axes: tuple = ()
        self._middle = self._bandwidth = np.ones(3)
        self.sliders = [ValueSlider("x", 0.1, 10, log=True) for _ in range(3)]
        self.linked = tool_button("link", "Move the axes' bandwidths together")
        self.linked.setCheckable(True)
        self.linked.setChecked(True)
        self.automatic = tool_button("", "Choose the bandwidth from the rows", self._make_automatic, "Auto")
        for axis, slider in enumerate(self.sliders):
            slider.moved.connect(partial(self._preview, axis))
            slider.committed.connect(partial(self._commit, axis))
        self.setLayout(column(heading("Bandwidth", self.linked, self.automatic), *self.sliders, spacing=4))

    def refresh(self) -> None:
        frame = self.workspace.frame
        if frame is None:
            for slider in self.sliders:
                slider.hide()
        if frame is None or not frame.settled:
            return
        model = frame.result.model
        axes, automatic = (self.workspace.path, model.projection.axes), model.step.field.bandwidth == "auto"
        self._bandwidth = model.field_tree.grid.bandwidth
        if automatic or axes != self._axes or not self._in_reach():
            self._axes, self._middle = axes, self._bandwidth
        self.automatic.setEnabled(not automatic)
        for axis, slider in enumerate(self.sliders):
            slider.setVisible(axis < model.projection.dimensions)
        for slider, name, value, middle in zip(self.sliders, axes[1], self._bandwidth, self._middle, strict=False):
            slider.title.setText(name)
            slider.setToolTip(tip(f"How far each row's influence spreads along {name}. Narrower finds finer clusters."))
            slider.set_range(middle * _NARROWEST, middle * _WIDEST)
            slider.set_value(float(value))

    def _in_reach(self) -> bool:
        times = self._bandwidth / self._middle
        return bool(times.min() > 0.98 * _NARROWEST and times.max() < 1.02 * _WIDEST)

    def _step(self, axis: int, value: float) -> Step:
        times = value / self._bandwidth[axis] if self.linked.isChecked() else 1
        bandwidth = [float(f"{other * times:.4g}") if times != 1 else float(other) for other in self._bandwidth]
        bandwidth[axis] = value
        for slider, other in zip(self.sliders, bandwidth, strict=False):
            slider.set_value(other)
        return with_field(self.workspace.step, bandwidth=bandwidth)

    def _preview(self, axis: int, value: float) -> None:
        self.workspace.preview(self._step(axis, value))

    def _commit(self, axis: int, value: float) -> None:
        self.workspace.commit(self._step(axis, value), "the bandwidth")

    def _make_automatic(self) -> None:
        self.workspace.commit(with_field(self.workspace.step, bandwidth="auto"), "the bandwidth")
