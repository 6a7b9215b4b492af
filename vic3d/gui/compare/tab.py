"""What the tabs that look into one method have in common."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from vic3d.comparison.catalogue import METHODS, Method, title_of
from vic3d.comparison.outcome import Outcome
from vic3d.gui.compare.desk import Desk, Part
from vic3d.gui.compare.offer import Offer
from vic3d.gui.panel import MARGIN
from vic3d.gui.widgets.basic import Choice, Item, column, holding, row
from vic3d.workspace import entries

SIDE = 230


class MethodTab(Part):
    """It is about the current entry if that suits it, and else about the last one that did."""

    lacking: str
    """What to say when no entry suits."""
    usual: str
    """The method that is then offered."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.name, self.choice, self.offer = "", Choice(hint="The method that this is about"), Offer()
        self._waiting, self._pages, self._bodies = Offer(), QStackedWidget(), QStackedWidget()
        self.choice.activated.connect(lambda: self._attend(self.choice.value))

    def suits(self, method: Method) -> bool:
        raise NotImplementedError

    def fill(self, outcome: Outcome) -> None:
        raise NotImplementedError

    def lay_out(self, body: QWidget, *beside: Item) -> None:
        side = holding(column(self.choice, *beside))
        side.setFixedWidth(SIDE)
        self._bodies.addWidget(body)
        self._bodies.addWidget(self._waiting)
        self._pages.addWidget(holding(row(side, self._bodies, spacing=MARGIN, margin=MARGIN)))
        self._pages.addWidget(self.offer)
        self.setLayout(column(self._pages))

    def wait(self, text: str, failed: bool = False) -> None:
        self._waiting.say(text, "Run again", self.desk.comparing.retry if failed else None)
        self._bodies.setCurrentIndex(1)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        if self.name and not event.spontaneous():
            self._attend(self.name)

    def _attend(self, name: str) -> None:
        self.desk.show(self.desk.showing.with_pane(name), current=name)

    def refresh(self) -> None:
        desk, listed = self.desk, self.desk.settings.entries if self.desk.settings else ()
        suited = {
            one.name: title_of(one.name, one.method)
            for one in listed
            if one.method in METHODS and self.suits(METHODS[one.method])
        }
        self.name = next((name for name in (desk.showing.current, self.name, *suited) if name in suited), "")
        self._pages.setCurrentIndex(0 if self.name else 1)
        add = partial(desk.edit, f"adding {self.usual}", entries.with_method, self.usual)
        self.offer.say(self.lacking, f"Add {METHODS[self.usual].title}", add)
        self.choice.offer(suited)
        self.choice.value = self.name
        if outcome := desk.outcome(self.name):
            self._bodies.setCurrentIndex(0)
            self.fill(outcome)
        elif failure := desk.failure(self.name):
            self.wait(failure, failed=True)
        elif self.name in desk.comparing.pending or not desk.comparing.comparison:
            self.wait("Running…")
