"""A pyqtgraph plot in the window's theme. pyqtgraph is slow to import, so nothing shown at the start uses this."""

from html import escape

import pyqtgraph as pg
from PySide6.QtCore import QEvent

from vic3d.gui import theme


class Plot(pg.PlotWidget):
    """Its background and axes follow the theme by themselves; the colours of its items are their owner's to renew."""

    def __init__(self, movable: bool = False, **options: object) -> None:
        super().__init__(enableMenu=False, **options)
        self.setAntialiasing(True)
        self.plotItem.hideButtons()
        self.plotItem.setMouseEnabled(movable, movable)
        for side in ("left", "bottom"):
            self.plotItem.getAxis(side).enableAutoSIPrefix(False)
        self._dress()

    def set_titles(self, bottom: str = "", left: str = "") -> None:
        for side, title in (("bottom", bottom), ("left", left)):
            self.plotItem.getAxis(side).setLabel(escape(title) or None)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self.__dict__.get("plotItem"):
            self._dress()

    def _dress(self) -> None:
        colours = theme.current()
        self.setBackground(colours.background)
        for side in ("left", "bottom", "right", "top"):
            self.plotItem.getAxis(side).setPen(colours.line)
            self.plotItem.getAxis(side).setTextPen(colours.muted)
