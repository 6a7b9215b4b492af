"""A solid's measures, in a reader's words."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from vic3d.export.wording import figure
from vic3d.gui.widgets.basic import column, heading, label, tip

HINTS = {
    "Volume": "In the axes' units",
    "Length": "In the axis's units",
    "Area": "In the axes' units",
    "Perimeter": "In the axes' units",
    "Change %": "How the size changes when the threshold rises by 10%. Near 0, the solid has a sharp edge",
    "Sphericity": "1 for a ball, and less for all else",
    "Axis 1": "The longest half-axis of the ellipsoid that is spread out as the solid is",
    "Axis 2": "The second half-axis",
    "Axis 3": "The shortest half-axis",
    "Pieces": "Parts that do not touch",
    "Holes": "Tunnels right through, as in a ring",
    "Cavities": "Closed hollows, as in a shell",
}


def titles(dimensions: int) -> dict[str, str]:
    """For the measures that mean something in so many dimensions, by their names in a file."""
    sizes = dict(
        zip(("volume", "area"), [["Length"], ["Area", "Perimeter"], ["Volume", "Area"]][dimensions - 1], strict=False)
    )
    axes = {f"axis_{number}": f"Axis {number}" for number in range(1, dimensions + 1)}
    round_ = {"sphericity": "Sphericity"} | axes if dimensions > 1 else {}
    return sizes | round_ | {name: name.capitalize() for name in ("pieces", "holes", "cavities")[:dimensions]}


class Measures(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shown: dict[str, str] = {}
        self._lines, grid = [(label(role="muted"), label(wrap=True)) for _ in range(10)], QGridLayout()
        for line, (name, value) in enumerate(self._lines):
            value.setAlignment(Qt.AlignmentFlag.AlignRight)
            value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            grid.addWidget(name, line, 0, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(value, line, 1)
        grid.setColumnStretch(1, 1)
        self.setLayout(column(heading("Measures"), grid))
        self.fill({}, ())

    def fill(self, measures: Mapping[str, Any], axes: tuple[str, ...]) -> None:
        """With no measures, it is hidden."""
        named = titles(len(axes)) if measures else {}
        self.shown = {title: figure(measures[name]) for name, title in named.items() if name in measures}
        if centre := [figure(measures[name]) for axis in axes if (name := f"centre_{axis}") in measures]:
            self.shown["Centre"] = ";  ".join(centre)
        lines = iter(self.shown.items())
        for left, right in self._lines:
            title, text = next(lines, ("", ""))
            for made, content in ((left, title), (right, text)):
                made.setText(content)
                made.setVisible(bool(text))
                made.setToolTip(tip(HINTS.get(title, ", ".join(axes))))
        self.setVisible(bool(measures))
