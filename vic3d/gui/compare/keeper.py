"""The one comparison of a window, which its page and its exports share."""

from PySide6.QtCore import QObject

from vic3d.gui.window import Window
from vic3d.workspace.comparing import Comparing


class _Keeper(QObject):
    def __init__(self, main: Window) -> None:
        super().__init__(main)
        self._main, self.comparing = main, Comparing(main.workspace)
        self.comparing.listen(self._announce)
        main.closing.connect(self._close)

    def _announce(self) -> None:
        if self.comparing.stage:
            self._main.status.working(self.comparing.stage)

    def _close(self) -> None:
        self.comparing.close()


def comparing_of(main: Window) -> Comparing:
    return (main.findChild(_Keeper) or _Keeper(main)).comparing
