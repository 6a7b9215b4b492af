"""Which shortcuts are the window's, and which a text box's, while that box has the keyboard."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

_HISTORY = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo


class TypingKeys(QObject):
    """Left alone, a box takes Ctrl+E and Ctrl+D for editing on Linux, and Undo even when it has nothing to undo."""

    def __init__(self, window: QWidget, actions: Iterable[QAction]) -> None:
        super().__init__(window)
        self._window, self._keys = window, [keys for action in actions for keys in action.shortcuts()]
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._watch)

    def eventFilter(self, box: QObject, event: QEvent) -> bool:
        if not (event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent)):
            return False
        if any(map(event.matches, _HISTORY)):
            return isinstance(box, QLineEdit) and not box.isModified()
        commanding = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        pasting = event.matches(QKeySequence.StandardKey.Paste)
        return commanding and not pasting and QKeySequence(event.keyCombination()) in self._keys

    def _watch(self, _: QWidget | None, widget: QWidget | None) -> None:
        if isinstance(widget, QLineEdit) and widget.window() is self._window:
            widget.installEventFilter(self)
