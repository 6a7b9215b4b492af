"""The page: the methods at the left, their panes in the middle, and the tabs that judge them underneath."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from vic3d.comparison.plan import planned
from vic3d.gui import parts
from vic3d.gui.compare.desk import Desk
from vic3d.gui.compare.grid import Grid
from vic3d.gui.compare.methods import MethodsPanel
from vic3d.gui.compare.offer import Offer
from vic3d.gui.panel import Page
from vic3d.gui.view3d import View3D
from vic3d.gui.widgets.tabs import Tabs
from vic3d.gui.window import Window
from vic3d.workspace import entries

_TABS = {
    "Scores": ("scores:ScoresTab", "How good each result is"),
    "Agreement": ("agreement:AgreementTab", "Where two results, or the truth and one, put the rows"),
    "Count": ("count:CountTab", "Curves for choosing the number of clusters"),
    "Iterations": ("iterations:IterationsTab", "Watch k-means, EM or a fuzzy method settle"),
    "Dendrogram": ("dendrogram:DendrogramTab", "Cut the tree of a hierarchical method"),
    "Heat map": ("blocks:BlocksTab", "Rows and columns clustered together"),
}
_DRAWER = 215


class ComparePage(Page):
    side_title = "Methods"
    wide = borrows_tools = True

    def __init__(self, main: Window) -> None:
        super().__init__(main)
        self.desk = Desk(main)
        self.side = self.methods = MethodsPanel(self.desk)
        self.grid, self.tabs, self.offer = Grid(self.desk), Tabs(foldable=True), Offer()
        for title, (target, hint) in _TABS.items():
            self.tabs.add(title, partial(self._build, target), hint)
        self._split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self._split.addWidget(self.grid)
        self._split.addWidget(self.tabs)
        self._split.setStretchFactor(0, 1)
        self.centre = self._stack = QStackedWidget()
        self._stack.addWidget(self.offer)
        self._stack.addWidget(self._split)
        self.tabs.fold_in(self._split, _DRAWER)
        self.desk.changed.connect(self._follow)

    @property
    def views(self) -> dict[str, View3D]:
        panes = [pane for pane in self.grid.shown.values() if pane.view.isVisible() and pane.view.drawing]
        return {f"{pane.title.text()}: {pane.found.text()}": pane.view for pane in panes}

    def enter(self) -> None:
        if self.workspace.outcome and not self.workspace.recipe.comparison:
            self._start()
        self.desk.set_open(True)
        self.main.mixer.move_to(self.grid.panes[0].view)

    def leave(self) -> None:
        self.desk.set_open(False)
        self.main.mixer.move_to(self.main.view)
        self.main.pointer.move_to(self.main.view)

    def _build(self, target: str) -> QWidget:
        return parts.load(f"compare.{target}")(self.desk)

    def _start(self) -> None:
        if self.workspace.recipe.comparison:
            self.desk.edit("comparing these rows", entries.with_settings, step=self.workspace.path)
        else:
            self.desk.edit("comparing methods", planned, step=self.workspace.path)

    def _follow(self) -> None:
        self._stack.setCurrentWidget(self._split if self.desk.settings and self.workspace.outcome else self.offer)
        if not self.workspace.outcome:
            self.offer.say("There are no clusters to compare yet.")
        elif self.workspace.recipe.comparison:
            self.offer.say("The methods were compared on another step's rows.", "Compare these rows", self._start)
        else:
            self.offer.say("See where other methods would disagree with the solids.", "Compare", self._start)
