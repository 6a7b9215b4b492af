"""A box whose text counts only once it is entered."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit


class Entry(QLineEdit):
    """While something is being typed, Escape is the box's, and brings back what was there."""

    _shown = ""

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and self._is_taken_back(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._is_taken_back(event):
            self.setText(self._shown)
            self.textEdited.emit(self._shown)
        else:
            super().keyPressEvent(event)

    def _is_taken_back(self, event: QEvent) -> bool:
        return isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape and self.isModified()
