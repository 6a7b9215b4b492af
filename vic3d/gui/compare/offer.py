"""What stands in the place of something that is not there."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from vic3d.gui.widgets.basic import button, column, label, row


class Offer(QWidget):
    """A sentence on why, and a button that mends it."""

    def __init__(self) -> None:
        super().__init__()
        self.label, self.button = label(role="muted", wrap=True), button("", self._act)
        self.label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._action: Callable[[], object] | None = None
        self.setLayout(column(None, self.label, row(None, self.button, None), None, spacing=10, margin=14))

    def say(self, text: str, title: str = "", action: Callable[[], object] | None = None) -> None:
        self.label.setText(text)
        self.button.setText(title)
        self.button.setVisible(action is not None)
        self._action = action

    def _act(self) -> None:
        if self._action:
            self._action()
