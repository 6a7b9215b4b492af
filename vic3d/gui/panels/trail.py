"""The way down to the step shown, each stage of which leads back up."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QToolButton

from vic3d.gui.panel import Panel
from vic3d.gui.widgets.basic import empty, label, row, tool_button
from vic3d.scene.lettering import shortened

if TYPE_CHECKING:
    from vic3d.gui.window import Window


class Trail(Panel):
    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self.names: list[str] = []
        self.buttons: list[QToolButton] = []
        self._row = row(spacing=2)
        self.setLayout(self._row)

    def refresh(self) -> None:
        outcome, names = self.workspace.outcome, []
        for depth, index in enumerate(outcome.path if outcome else ()):
            assert outcome
            model = outcome.result.model.at(outcome.path[:depth])
            names.append(shortened(model.path_name(model.drilled[index])) if model else "")
        if names != self.names:
            self.names = names
            self._rebuild(["All rows", *names] if names else [])

    def _rebuild(self, names: list[str]) -> None:
        empty(self._row)
        self.buttons = [
            tool_button("", "Go back up", partial(self._go, depth), name) for depth, name in enumerate(names[:-1])
        ]
        for made in self.buttons:
            self._row.addWidget(made)
            self._row.addWidget(label("›", "muted"))
        if names:
            self._row.addWidget(label(f" {names[-1]}", "heading"))

    def _go(self, depth: int) -> None:
        self.workspace.go(self.workspace.path[:depth])
