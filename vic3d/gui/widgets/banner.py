"""A message that floats over the picture and blocks nothing."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from vic3d.gui.widgets.basic import button, label, row, tool_button

_NOTICE_MS = 6000
_MOST_LETTERS = 900


class Banner(QFrame):
    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        self._over, self._label, self._button = over, label(wrap=True), button("", self._act)
        self._action: Callable[[], object] | None = None
        self._timer = QTimer(self, singleShot=True)
        self._stays: Callable[[], bool] | None = None
        self._timer.timeout.connect(self._expire)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = row(4, self._label, self._button, tool_button("close", "Dismiss", self.hide), margin=6)
        layout.setStretchFactor(self._label, 1)
        self.setLayout(layout)
        over.installEventFilter(self)
        self.hide()

    @property
    def text(self) -> str:
        """Empty when nothing is shown."""
        return "" if self.isHidden() else self._label.text()

    def say(
        self,
        text: str,
        problem: bool = False,
        action: tuple[str, Callable[[], object]] | None = None,
        stays: Callable[[], bool] | None = None,
    ) -> None:
        """A problem stays until it is dismissed, and a notice goes by itself. An action is a button's text and call."""
        self._label.setText(text if len(text) <= _MOST_LETTERS else text[:_MOST_LETTERS] + "…")
        title, self._action = action or ("", None)
        self._stays = stays
        self._button.setText(title)
        self._button.setVisible(bool(action))
        self.setProperty("role", "problem" if problem else "notice")
        self.style().polish(self)
        self._timer.stop() if problem else self._timer.start(_NOTICE_MS)
        self.show()
        self.raise_()
        self._place()

    def stay(self) -> None:
        """Keep a notice up until it is dismissed."""
        self._timer.stop()

    def drop_problem(self) -> None:
        if self.property("role") == "problem":
            self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.isVisible():
            self._place()
        return False

    def _expire(self) -> None:
        if self._stays and self._stays():
            self._timer.start(_NOTICE_MS // 10)
        else:
            self.hide()

    def _act(self) -> None:
        self.hide()
        if self._action:
            self._action()

    def _place(self) -> None:
        extras = 70 + (0 if self._button.isHidden() else self._button.sizeHint().width())
        width = min(
            self._label.fontMetrics().horizontalAdvance(self._label.text()) + extras, self._over.width() - 24, 640
        )
        self.setGeometry((self._over.width() - width) // 2, 10, width, self.heightForWidth(width))
