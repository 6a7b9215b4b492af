"""Tabs whose contents are built when first shown."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QSplitter, QStackedWidget, QToolButton, QWidget

from vic3d.gui.widgets.basic import column, row, tool_button


def tab_button(title: str, hint: str, clicked: Callable[[], object]) -> QToolButton:
    made = tool_button("", hint, clicked, title)
    made.setProperty("role", "tab")
    made.setCheckable(True)
    return made


class Tabs(QWidget):
    """If `foldable`, they start with none open, and a click on the open one closes it."""

    changed = Signal()

    def __init__(self, foldable: bool = False) -> None:
        super().__init__()
        self._foldable, self._stack, self._row = foldable, QStackedWidget(), row(4, None, spacing=0)
        self._makers: dict[str, Callable[[], QWidget]] = {}
        self._built: dict[str, QWidget] = {}
        self.buttons: dict[str, QToolButton] = {}
        self.current: str | None = None
        self.bar = QFrame()
        self.bar.setProperty("role", "tabs")
        self.bar.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.bar.setLayout(self._row)
        self.setLayout(column(self.bar, self._stack, spacing=0))
        self._stack.setVisible(not foldable)

    def add(self, title: str, make: Callable[[], QWidget], hint: str = "", first: bool = False) -> None:
        self._makers[title], self.buttons[title] = make, tab_button(title, hint, partial(self._clicked, title))
        self._row.insertWidget(1 if first else self._row.count() - 1, self.buttons[title])

    def open(self, title: str | None) -> None:
        if title and title not in self._built:
            self._built[title] = self._makers[title]()
            self._stack.addWidget(self._built[title])
        self.current = title
        for name, made in self.buttons.items():
            made.setChecked(name == title)
        if title:
            self._stack.setCurrentWidget(self._built[title])
        self._stack.setVisible(title is not None)
        self.changed.emit()

    def content(self, title: str) -> QWidget:
        self.open(title)
        return self._built[title]

    def fold_in(self, splitter: QSplitter, height: int) -> None:
        """As the lower half of a splitter, be a drawer: open to `height`, and close to the bar."""

        def follow() -> None:
            was_folded = self.maximumHeight() < 100
            self.setMaximumHeight(10_000 if self.current else self.bar.sizeHint().height())
            if not self.current:
                splitter.setSizes([splitter.height(), 0])
            elif was_folded:
                splitter.setSizes([splitter.height() - height, height])

        self.changed.connect(follow)
        follow()

    def showEvent(self, event: QShowEvent) -> None:
        if self.current is None and self._makers and not self._foldable:
            self.open(next(iter(self._makers)))

    def _clicked(self, title: str) -> None:
        self.open(None if self._foldable and title == self.current else title)
