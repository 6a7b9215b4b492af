"""The one way from other threads to Qt's."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal, Slot


class Crossing(QObject):
    _sent = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._sent.connect(self._arrive, Qt.ConnectionType.QueuedConnection)

    def deliver(self, call: Callable[[], None]) -> None:
        """From any thread: have the event loop make a call."""
        self._sent.emit(call)

    @Slot(object)
    def _arrive(self, call: Callable[[], None]) -> None:
        call()
