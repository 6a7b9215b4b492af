"""What the window's panels and pages are made from."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QScrollArea, QWidget

from vic3d.gui.widgets.basic import column, holding
from vic3d.workspace.workspace import Topic

if TYPE_CHECKING:
    from vic3d.gui.view3d import View3D
    from vic3d.gui.window import Window
    from vic3d.scene.solids import Glass

MARGIN = 10


class Panel(QWidget):
    """A widget that shows part of the workspace. While it is hidden it does no work; it catches up when shown."""

    follows: tuple[Topic, ...] = ("frame",)

    def __init__(self, main: "Window") -> None:
        super().__init__()
        self.main, self.workspace, self._stale = main, main.workspace, True
        for topic in self.follows:
            self.workspace.listen(topic, self._changed)

    def refresh(self) -> None:
        """Bring the widgets up to date. There may be no table or frame yet, and the frame may be a draft."""

    def set_scrolling(self, layout: QLayout) -> None:
        """Lay the panel out, with a scroll bar when it is too short."""
        area = QScrollArea(widgetResizable=True)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        layout.setContentsMargins(MARGIN, MARGIN, MARGIN, MARGIN)
        area.setWidget(holding(layout))
        self.setLayout(column(area))

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._stale = False
            self.refresh()

    def _changed(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            self.refresh()


class Page(QObject):
    """A way of working, chosen in the tool bar. Each widget that it sets is shown for as long as it is chosen."""

    side: QWidget | None = None
    """A first tab on the left, named `side_title`."""
    side_title = ""
    centre: QWidget | None = None
    """In place of the 3-D view and the tabs under it."""
    strip: QWidget | None = None
    """Under the centre."""
    right: QWidget | None = None
    """In place of the clusters and the tabs under them."""
    wide = False
    """Whether to do without a right side."""
    borrows_tools = False
    """Whether the lasso and the dial work in its own views."""

    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self.main, self.workspace = main, main.workspace

    @property
    def views(self) -> "dict[str, View3D]":
        """The 3-D views that it shows in place of the main one, by their captions."""
        return {}

    @property
    def glass(self) -> "Glass | None":
        """Solids of its own that it has put in the main view."""
        return None

    def take(self, paths: list[Path]) -> bool:
        """Whether it has made its own use of files that were dropped or pasted."""
        return False

    def enter(self) -> None:
        """Called when the page has been chosen."""

    def leave(self) -> None:
        """Called when another is chosen, and when the window closes on this one."""
