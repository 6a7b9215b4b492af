"""The projection's controls."""

from functools import partial
from typing import TYPE_CHECKING

from vic3d.gui.panel import Panel
from vic3d.gui.theme import icon
from vic3d.gui.widgets.basic import Choice, button, column, heading, holding, label, row, tool_button
from vic3d.workspace import edits

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_MIXED = 0
"""The value of an axis that is no plain column."""


class AxesSection(Panel):
    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        mixer = main.mixer
        self.choices = [Choice(hint=f"The column along the {place} axis") for place in ("first", "second", "upright")]
        self.components = button("PCA", self._to_components, "The principal components: where the rows spread most")
        self.mix = button("Mix", self._toggle_dial, "Drag any column's arrow to mix it into the view", "mix")
        self.tour = button(
            "Tour", mixer.toggle_tour, "Wander through mixtures of all columns; pause anywhere (T)", "play"
        )
        self.mixed_in = Choice(hint="The column that a drag on the dial moves")
        self._dial = holding(row(label("On the dial, drag", "muted"), self.mixed_in))
        for made in (self.components, self.mix):
            made.setCheckable(True)
        suggest = tool_button("", "Search for the axes in which clusters show best", self._suggest, "Suggest")
        lines = []
        for axis, (letter, choice) in enumerate(zip("XYZ", self.choices, strict=True)):
            choice.activated.connect(partial(self._choose, axis))
            choice.setAccessibleName(f"{letter} axis")
            lines.append(row(title := label(letter, "muted"), choice))
            title.setFixedWidth(12)
        self.mixed_in.activated.connect(lambda: mixer.choose(self.mixed_in.value))
        mixer.changed.connect(self._follow_mixer)
        ways = row(self.components, self.mix, self.tour)
        self.setLayout(column(heading("Axes", suggest), *lines, 2, ways, self._dial, spacing=4))
        self._follow_mixer()

    def refresh(self) -> None:
        table, frame = self.workspace.table, self.workspace.frame
        numbers = {name: name for name in table.columns if table.kind(name) != "text"} if table is not None else {}
        model = frame.result.model if frame else None
        axes = model.projection.axes if model else ()
        plain = model.projection.columns if model else None
        for axis, choice in enumerate(self.choices):
            name = model.inputs[plain[axis]].name if model and plain and axis < len(axes) else None
            mixed = {_MIXED: axes[axis]} if axis < len(axes) and name not in numbers else {}
            choice.offer(mixed | numbers | ({None: "none"} if axis else {}))
            choice.value = _MIXED if mixed else name
        self.components.setChecked(bool(axes) and plain is None and axes[0] == "PC1")
        for made in (self.mix, self.tour):
            made.setEnabled(frame is not None)

    def _follow_mixer(self) -> None:
        mixer = self.main.mixer
        self.mix.setChecked(mixer.shown)
        self.tour.setText("Pause" if mixer.touring else "Tour")
        self.tour.setIcon(icon("pause" if mixer.touring else "play"))
        self._dial.setVisible(mixer.shown)
        self.mixed_in.offer(mixer.names)
        self.mixed_in.value = mixer.column

    def _choose(self, axis: int, _: int) -> None:
        workspace, name = self.workspace, self.choices[axis].value
        if name != _MIXED and workspace.outcome:
            workspace.commit(edits.with_column(workspace.step, workspace.outcome.frame, axis, name), "the axes")
        elif name:
            workspace.commit(edits.with_columns(workspace.step, [name]), "the axes")

    def _to_components(self) -> None:
        self.components.setChecked(True)
        self.workspace.commit(edits.with_components(self.workspace.step), "the axes")

    def _toggle_dial(self) -> None:
        self.main.mixer.show(not self.main.mixer.shown)

    def _suggest(self) -> None:
        self.main.panel("Suggestions")
