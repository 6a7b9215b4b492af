"""The controls that decide the clusters."""

from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QCheckBox, QFormLayout

from vic3d.gui.panel import Panel
from vic3d.gui.panels.axes import AxesSection
from vic3d.gui.panels.bandwidth import BandwidthSection
from vic3d.gui.panels.threshold import ThresholdSection
from vic3d.gui.theme import icon
from vic3d.gui.widgets.basic import Choice, column, holding, label, tip, tool_button
from vic3d.gui.widgets.numbers import NumberEdit
from vic3d.workspace.edits import with_axes, with_field

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_KERNELS = {
    "gaussian": "Gaussian",
    "blobby": "Blobby",
    "metaball": "Metaball",
    "soft": "Soft object",
    "parabolic": "Parabolic",
    "square": "Square",
}
_SCALES = {
    "auto": "Automatic",
    "none": "None: one unit for all",
    "standard": "By standard deviation",
    "robust": "By quartiles",
    "range": "By range",
}


class ClusteringPanel(Panel):
    follows = ("recipe", "frame")

    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self.axes, self.threshold, self.bandwidth = AxesSection(main), ThresholdSection(main), BandwidthSection(main)
        self.kernel = Choice(_KERNELS, "The shape of each row's influence")
        self.scale = Choice(_SCALES, "How columns in different units are made comparable")
        self.smallest = NumberEdit(1e-300, hint="Solids with fewer rows than this are noise")
        self.smallest.setPlaceholderText("auto")
        self.assign = QCheckBox("Give noise to the nearest cluster")
        self.assign.setToolTip(tip("Label every row, not only those inside a solid"))
        self.kernel.activated.connect(self._set_kernel)
        self.scale.activated.connect(self._set_scale)
        self.smallest.entered.connect(lambda rows: self._set_cut("the minimum size", min_cluster_size=rows))
        self.smallest.cleared.connect(lambda: self._set_cut("the minimum size", min_cluster_size="auto"))
        self.assign.clicked.connect(lambda every: self._set_cut("assigning noise", assign="all" if every else "solid"))
        main.mixer.changed.connect(self.refresh)
        form = QFormLayout(verticalSpacing=4)
        form.setContentsMargins(0, 0, 0, 0)
        for title, control in (("Kernel", self.kernel), ("Scaling", self.scale), ("Fewest rows", self.smallest)):
            form.addRow(label(title, "muted"), control)
        form.addRow(self.assign)
        self._options = holding(form)
        self._options.hide()
        self.more = tool_button("right", "The kernel, scaling, minimum size and noise", self._unfold, "More settings")
        sections = self.axes, self.threshold, self.bandwidth, column(self.more, self._options, spacing=4)
        self.set_scrolling(column(*sections, None, spacing=14))

    def refresh(self) -> None:
        step = self.workspace.step
        self.setEnabled(self.workspace.table is not None)
        for section in (self.threshold, self.bandwidth):
            section.setEnabled(self.workspace.frame is not None and not self.main.mixer.touring)
        self.kernel.value, self.scale.value = step.field.kernel, step.projection.scale
        self.smallest.set_value(None if step.cut.min_cluster_size == "auto" else step.cut.min_cluster_size)
        self.assign.setChecked(step.cut.assign == "all")

    def _unfold(self) -> None:
        self.more.setIcon(icon("down" if self._options.isHidden() else "right"))
        self._options.setVisible(self._options.isHidden())

    def _set_kernel(self) -> None:
        self.workspace.commit(with_field(self.workspace.step, kernel=self.kernel.value), "the kernel")

    def _set_scale(self) -> None:
        step = self.workspace.step
        if self.scale.value != step.projection.scale:
            self.workspace.commit(with_axes(step, method=step.projection.method, scale=self.scale.value), "the scaling")

    def _set_cut(self, label: str, **changes: Any) -> None:
        step = self.workspace.step
        self.workspace.commit(step.replace(cut=step.cut.replace(**changes)), label)
