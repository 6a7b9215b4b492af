"""A form of one entry's parameters, made from the catalogue."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QFormLayout, QSizePolicy, QToolButton, QWidget

from vic3d.comparison.catalogue import METHODS
from vic3d.comparison.parameters import Parameter, parameters_taken
from vic3d.gui.compare.desk import Desk
from vic3d.gui.compare.wording import SPACES, worded
from vic3d.gui.widgets.basic import Choice, label, tip, tool_button
from vic3d.gui.widgets.numbers import NumberEdit, number_text
from vic3d.readers.names import counted
from vic3d.recipe.comparison import Entry

_LAST = ("distance", "p", "on", "start", "centres", "memberships", "iterations", "restarts", "tolerance", "seed")
_ON = Parameter("on", "What this method clusters.", None, tuple(SPACES), None)
_TITLE_WIDTH = 108
_GIVEN = "given"


class Form(QWidget):
    """Labelled fields, aligned with those of every other form."""

    def __init__(self) -> None:
        super().__init__()
        self.rows = QFormLayout(self, horizontalSpacing=6, verticalSpacing=4)
        self.rows.setContentsMargins(0, 0, 0, 0)
        self.rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(self, title: str, field: QWidget, hint: str) -> None:
        beside = label(title, "muted")
        beside.setFixedWidth(_TITLE_WIDTH)
        for widget in (beside, field):
            widget.setToolTip(tip(hint))
        field.setAccessibleName(title)
        if isinstance(field, NumberEdit):
            field.setMaximumWidth(10_000)
            field.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.rows.addRow(beside, field)


class ParameterForm(Form):
    """An empty box is left to be proposed, and shows in grey what was."""

    def __init__(self, desk: Desk, entry: Entry) -> None:
        super().__init__()
        self._desk, self._name = desk, entry.name
        # Playback is turned on where it is used.
        taken = [one for one in (*parameters_taken(METHODS[entry.method]), _ON) if one.kind is not bool]
        taken.sort(key=lambda one: _LAST.index(one.name) if one.name in _LAST else -1)
        self._parameters = {one.name: one for one in taken}
        self.fields = {one.name: self._field(one) for one in taken}
        for one in taken:
            self.add(worded(one.name), self.fields[one.name], one.description)

    def fill(self, entry: Entry, common_count: int | None) -> None:
        outcome = self._desk.outcome(entry.name)
        used = dict(outcome.fit.used) if outcome else {}
        values: dict[str, Any] = {name: one.default for name, one in self._parameters.items()}
        values |= entry.parameters | {"on": entry.on}
        for name, field in self.fields.items():
            value, parameter = values[name], self._parameters[name]
            if isinstance(field, Choice):
                field.offer(_options(parameter) | ({_GIVEN: "As given"} if isinstance(value, list) else {}))
                field.value = _GIVEN if isinstance(value, list) else value
            elif isinstance(field, NumberEdit):
                field.set_value(value if isinstance(value, int | float) else None)
                field.setPlaceholderText(f"{number_text(used[name])} (proposed)" if name in used else "Automatic")
            elif isinstance(field, QToolButton):
                field.setText(f"Clear the {counted(len(value or ()), 'centre')}")
                self.rows.setRowVisible(field, bool(value))
        if isinstance(count := self.fields.get("clusters"), NumberEdit) and "clusters" not in used:
            by_length = values.get("cut_distance") is not None or values.get("diameter")
            if by_length or common_count:
                count.setPlaceholderText("As they come" if by_length else f"{common_count} (as for all)")
        if "p" in self.fields:
            self.rows.setRowVisible(self.fields["p"], values["distance"] == "minkowski")

    def _field(self, parameter: Parameter) -> QWidget:
        change = partial(self._change, parameter)
        if parameter.choices:
            choice = Choice()
            choice.activated.connect(lambda: None if choice.value == _GIVEN else change(choice.value))
            choice.setEnabled(len(_options(parameter)) > 1)
            return choice
        if parameter.kind is tuple:
            return tool_button("", "", partial(change, None), "Clear")
        edit = NumberEdit(digits=6)
        edit.entered.connect(lambda value: change(int(value) if parameter.kind is int and value % 1 == 0 else value))
        edit.cleared.connect(partial(change, parameter.default))
        return edit

    def _change(self, parameter: Parameter, value: Any) -> None:
        self._desk.set_parameters(self._name, **{parameter.name: value})


def _options(parameter: Parameter) -> dict[str | None, str]:
    words = [None] * (parameter.default is None) + [*parameter.choices]
    left_open = "As the others" if parameter is _ON else "Automatic"
    return {word: SPACES.get(word, worded(word)) if word else left_open for word in words}
