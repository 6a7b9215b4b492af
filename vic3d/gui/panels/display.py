"""What is drawn, and how. Nothing here changes a label."""

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QCheckBox, QHBoxLayout

from vic3d.gui.panel import Panel
from vic3d.gui.widgets.basic import Choice, Item, column, heading, label, row, tip
from vic3d.gui.widgets.numbers import ValueSlider
from vic3d.scene.box import Box

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_SWITCHES = {
    "points": ("Points", "A point for each row"),
    "noise": ("Noise", "The rows outside every cluster"),
    "solids": ("Solids", "The clusters' surfaces"),
    "shells": ("Nested shells", "Surfaces at higher densities inside each solid"),
    "volume": ("Volume", "The whole field, as a glowing fog"),
    "axes": ("Axes", "The box, its ticks and its titles"),
    "legend": ("Legend", "What the colours mean"),
}


class DisplayPanel(Panel):
    follows = ("frame", "look")

    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self.colour_by = Choice(hint="Colour the points by their cluster, or by any column")
        self.slice_axis = Choice(hint="Show the field's density on a plane across this axis")
        self.theme = Choice({"light": "Light", "dark": "Dark"})
        for name in ("colour_by", "slice_axis", "theme"):
            getattr(self, name).activated.connect(partial(self._chosen, name))
        self.switches = {name: QCheckBox(title) for name, (title, _) in _SWITCHES.items()}
        for name, switch in self.switches.items():
            switch.setToolTip(tip(_SWITCHES[name][1]))
            switch.toggled.connect(partial(self._set, name))
        self.point_size = ValueSlider("Size", 0.3, 4, hint="Of the points, as a multiple of what suits their number")
        self.opacity = ValueSlider("Opacity", 0, 1, hint="Of the solids")
        self.position = ValueSlider("Position", 0, 1, hint="Of the slice, in the axis's units")
        for slider, moved in (
            (self.point_size, partial(self._set, "point_size")),
            (self.opacity, partial(self._set, "opacity")),
            (self.position, self._slide),
        ):
            slider.moved.connect(moved)
            slider.committed.connect(moved)
        switches = self.switches
        sections: dict[str, list[Item]] = {
            "Rows": [_titled("Colour by", self.colour_by), self.point_size, row(switches["points"], switches["noise"])],
            "Solids": [self.opacity, row(switches["solids"], switches["shells"])],
            "Field": [_titled("Slice", self.slice_axis), self.position, switches["volume"]],
            "Picture": [_titled("Theme", self.theme), row(switches["axes"], switches["legend"])],
        }
        self.set_scrolling(
            column(*(column(heading(title), *items) for title, items in sections.items()), None, spacing=20)
        )

    def refresh(self) -> None:
        look, table, frame = self.workspace.look, self.workspace.table, self.workspace.frame
        if frame and not frame.settled:
            return
        axes = frame.result.model.projection.axes if frame else ()
        self.colour_by.offer({None: "cluster"} | {name: name for name in (table.columns if table is not None else ())})
        across = (
            {axis: f"across {name}" for axis, name in enumerate(axes)} if len(axes) == 3 else {0: "the whole field"}
        )
        self.slice_axis.offer({None: "none"} | across)
        self.colour_by.value, self.theme.value = look.colour_by, look.theme
        self.slice_axis.value = look.slice_axis if look.slice_axis is None or len(axes) == 3 else 0
        for name, switch in self.switches.items():
            switch.setChecked(getattr(look, name))
        self.switches["volume"].setEnabled(len(axes) == 3)
        self.point_size.set_value(look.point_size)
        self.opacity.set_value(look.opacity)
        self.position.setEnabled(look.slice_axis is not None and len(axes) == 3)
        low, high = self._ends()
        self.position.set_range(low, high)
        self.position.set_value(low + look.slice_at * (high - low))

    def _ends(self) -> tuple[float, float]:
        frame, axis = self.workspace.frame, self.workspace.look.slice_axis
        if frame is None or axis is None or frame.result.model.projection.dimensions < 3:
            return 0, 1
        box = Box.around(frame)
        return box.low[axis], box.high[axis]

    def _slide(self, position: float) -> None:
        low, high = self._ends()
        self._set("slice_at", (position - low) / (high - low))

    def _chosen(self, name: str, _: int) -> None:
        self._set(name, getattr(self, name).value)

    def _set(self, name: str, value: Any) -> None:
        if value != getattr(self.workspace.look, name):
            self.workspace.set_look(**{name: value})


def _titled(title: str, control: Choice) -> QHBoxLayout:
    name = label(title, "muted")
    name.setFixedWidth(64)
    return row(name, control)
