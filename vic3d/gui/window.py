"""The main window: where the parts go."""

import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QSplitter, QStackedWidget, QToolBar, QWidget

from vic3d.errors import UserError
from vic3d.gui import files, parts
from vic3d.gui.menus import Menus
from vic3d.gui.mixer import Mixer
from vic3d.gui.panel import Page
from vic3d.gui.panels.clusters import ClustersPanel
from vic3d.gui.panels.trail import Trail
from vic3d.gui.pointer import Pointer
from vic3d.gui.preferences import preferences
from vic3d.gui.presenter import Presenter
from vic3d.gui.status import Status
from vic3d.gui.theme import apply_theme, icon
from vic3d.gui.view3d import View3D
from vic3d.gui.widgets.banner import Banner
from vic3d.gui.widgets.basic import column, holding, row
from vic3d.gui.widgets.tabs import Tabs, tab_button
from vic3d.recipe import Recipe
from vic3d.table import Table
from vic3d.workspace.workspace import Workspace

_SIZE, _LEFT, _RIGHT, _DRAWER = QSize(1366, 768), 300, 316, 250
_FRAME = QSize(16, 48)
"""Room for the title bar and borders, whose size is not known until the window is shown."""


class Window(QMainWindow):
    closing = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.saved_at: Path | None = None
        self._pages: dict[str, Page] = {}
        self._page: Page | None = None
        self.asks_before_closing = True
        workspace.set_look(theme="dark" if preferences().value("theme") == "dark" else "light")
        apply_theme(workspace.look.theme)
        self.setWindowIcon(icon("vic3d"))
        self.view, self.status = View3D(), Status(workspace)
        self.presenter = Presenter(workspace, self.view)
        self.pointer, self.mixer = Pointer(self), Mixer(self)
        self.setStatusBar(self.status)
        self._add_toolbar()
        self._lay_out()
        self.page(parts.PAGES[0].title)
        workspace.listen("recipe", self._retitle)
        workspace.listen("recipe", self.banner.drop_problem)
        workspace.listen("stage", lambda stage: self.view.say_if_empty(f"{stage}…"))
        workspace.listen("problem", self._say_why_empty)
        workspace.listen("look", self._dress)
        workspace.listen("problem", self._complain)
        self._retitle()
        self._starting = QTimer(self, singleShot=True)
        self._starting.timeout.connect(self._start_services)
        self._starting.start()

    @property
    def name(self) -> str:
        """Of the table."""
        source = self.workspace.recipe.source
        return Path(source.without_secrets().location.partition("?")[0]).name if source else "table"

    @property
    def current_page(self) -> Page:
        assert self._page
        return self._page

    @property
    def idle(self) -> bool:
        """Whether all that has been asked for is on the screen."""
        drawn = all(view.idle for view in self.findChildren(View3D))
        return self.workspace.idle and drawn and not self._starting.isActive()

    def open(self, recipe: Recipe, table: Table | None = None, saved_at: Path | None = None) -> None:
        """Start on another table, or on the recipe's source, after asking about unsaved work."""

        def opened() -> None:
            self.saved_at = saved_at
            self.banner.hide()

        failed = partial(files.not_opened, self, recipe, saved_at)
        files.unless_unsaved(self, partial(self.workspace.open, recipe, table, failed, opened))

    def say(
        self,
        text: str,
        problem: bool = False,
        action: tuple[str, Callable[[], object]] | None = None,
        lasting: bool = False,
    ) -> None:
        """A `lasting` notice stays for as long as the workers are busy."""
        self.banner.say(text, problem, action, (lambda: not self.workspace.idle) if lasting else None)

    def panel(self, title: str) -> QWidget:
        """Bring a tab to the front."""
        if title in self.tabs["bottom"].buttons and self.current_page.centre:
            self.page(parts.PAGES[0].title)
        return next(tabs for tabs in self.tabs.values() if title in tabs.buttons).content(title)

    def reach_tools(self) -> None:
        """Go to a page on which the lasso and the dial work, unless this is one."""
        if not self.current_page.borrows_tools:
            self.page(parts.PAGES[0].title)

    def page(self, title: str) -> Page:
        """Go to a page."""
        if title not in self._pages:
            self._pages[title] = self._add_page(next(one for one in parts.PAGES if one.title == title))
        page, before, left = self._pages[title], self._page, self.tabs["left"]
        for name, made in self.page_buttons.items():
            made.setChecked(name == title)
        if page is before:
            return page
        if self.mixer.touring:
            self.mixer.toggle_tour()
        if before:
            before.leave()
            left.open(page.side_title if page.side else parts.PANELS[0].title)
        self._page = page
        for other in self._pages.values():
            if other.side:
                left.buttons[other.side_title].setVisible(other is page)
            if other.strip:
                other.strip.setVisible(other is page)
        self._centres.setCurrentWidget(page.centre or self._middle)
        self._rights.setCurrentWidget(page.right or self._right)
        self._rights.setVisible(not page.wide)
        if page.strip and not page.centre and page.strip.minimumHeight() + 2 * _DRAWER > self._middle.height():
            self.tabs["bottom"].open(None)
        # Or the keyboard would pass from a widget that was just hidden to some box, which would take the shortcuts.
        (page.centre or self.view).setFocus()
        page.enter()
        return page

    def close_without_asking(self) -> None:
        self.asks_before_closing = False
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.workspace.unsaved and self.asks_before_closing:
            event.ignore()
            files.unless_unsaved(self, self.close_without_asking)
            return
        self._starting.stop()
        self.mixer.stop()
        self.current_page.leave()
        self.closing.emit()
        self.workspace.close()
        for view in self.findChildren(View3D):
            view.close()

    def _add_toolbar(self) -> None:
        self.toolbar = QToolBar(movable=False, iconSize=QSize(16, 16))
        self.toolbar.toggleViewAction().setVisible(False)
        self.addToolBar(self.toolbar)
        self.menus = Menus(self, self.toolbar)
        self.trail = Trail(self)
        self.page_buttons = {
            one.title: tab_button(one.title, one.hint, partial(self.page, one.title)) for one in parts.PAGES
        }
        pages = holding(row(8, self.trail, None, *self.page_buttons.values(), spacing=4))
        pages.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.toolbar.addWidget(pages)

    def _lay_out(self) -> None:
        self.tabs = {"left": Tabs(), "right": Tabs(), "bottom": Tabs(foldable=True)}
        for one in parts.PANELS:
            self.tabs[one.place].add(one.title, partial(self._build, one.target), one.hint)
        self.clusters = ClustersPanel(self)
        self._middle = _splitter(Qt.Orientation.Vertical, {self.view: 1, self.tabs["bottom"]: 0})
        self._right = _splitter(Qt.Orientation.Vertical, {self.clusters: 1, self.tabs["right"]: 1})
        self._centres, self._rights = QStackedWidget(), QStackedWidget()
        self._centres.addWidget(self._middle)
        self._rights.addWidget(self._right)
        self._strips = column(self._centres, spacing=0)
        self._strips.setStretch(0, 1)
        centre = holding(self._strips)
        self.banner = Banner(centre)
        across = _splitter(Qt.Orientation.Horizontal, {self.tabs["left"]: 0, centre: 1, self._rights: 0})
        self.setCentralWidget(across)
        self.resize(_SIZE.boundedTo(QGuiApplication.primaryScreen().availableSize() - _FRAME))
        if self.size() != _SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        across.setSizes([_LEFT, self.width() - _LEFT - _RIGHT, _RIGHT])
        self._right.setSizes([280, 400])
        self.tabs["bottom"].fold_in(self._middle, _DRAWER)

    def _build(self, target: str) -> QWidget:
        return parts.load(target)(self)

    def _add_page(self, one: parts.PageRow) -> Page:
        page: Page = parts.load(one.target)(self)
        if side := page.side:
            self.tabs["left"].add(page.side_title, lambda: side, one.hint, first=True)
        for place, widget in ((self._centres, page.centre), (self._strips, page.strip), (self._rights, page.right)):
            if widget:
                place.addWidget(widget)
        return page

    def _start_services(self) -> None:
        for target in parts.SERVICES:
            parts.load(target)(self)

    def _retitle(self) -> None:
        self.setWindowTitle(f"{self.name}[*] – vic3d" if self.workspace.table is not None else "vic3d[*]")
        self.setWindowModified(self.workspace.unsaved)

    def _dress(self) -> None:
        if preferences().value("theme", "light") != self.workspace.look.theme:
            preferences().setValue("theme", self.workspace.look.theme)
        apply_theme(self.workspace.look.theme)

    def _say_why_empty(self, _: Exception) -> None:
        has_rows = self.workspace.table is not None and len(self.workspace.table) > 1
        self.view.say_if_empty(
            "Choose what to cluster, under Columns." if has_rows else "Open a table, or drop one here."
        )

    def _complain(self, error: Exception) -> None:
        if isinstance(error, UserError):
            self.say(str(error), problem=True)
        elif isinstance(error, MemoryError):
            self.say("There is not enough memory. Filter the rows, or widen the bandwidth.", problem=True)
        else:
            traceback.print_exception(error)
            self.say(f"vic3d has a fault, and could not do that: {type(error).__name__}: {error}", problem=True)


def _splitter(orientation: Qt.Orientation, stretches: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for index, (widget, stretch) in enumerate(stretches.items()):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, stretch)
    return splitter
