"""Labels, buttons and layouts, each made in one call. Text is never taken for HTML."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from html import escape
from typing import Any, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent, QPixmap, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from vic3d.gui.theme import icon

Box = TypeVar("Box", bound=QBoxLayout)
Button = TypeVar("Button", bound=QAbstractButton)
Item = QWidget | QLayout | int | None
"""In a row or a column, a number is a gap and None a stretch."""


def tip(text: str) -> str:
    """Any text as a tooltip that wraps and shows it as it is."""
    return "<qt>" + escape(text).replace("\n", "<br>") + "</qt>" if text else ""


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """The roles are "heading", "title", "muted" and "warning"."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


def heading(text: str, *beside: Item) -> QHBoxLayout:
    """A section's heading, with any small controls at its right."""
    return row(label(text, "heading"), None, *beside, spacing=2)


def button(text: str, clicked: Callable[[], Any] | None = None, hint: str = "", picture: str = "") -> QPushButton:
    return _wired(QPushButton(text, autoDefault=False), clicked, hint, picture)


def tool_button(picture: str, hint: str, clicked: Callable[[], Any] | None = None, text: str = "") -> QToolButton:
    """A flat button with an icon; with text and no icon, it looks like a link."""
    made = QToolButton()
    made.setText(text.replace("&", "&&"))
    made.setAccessibleName(text or hint)
    if picture and text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    made.setProperty("role", "" if picture else "chip")
    return _wired(made, clicked, hint, picture)


def row(*items: Item, spacing: int = 6, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, spacing, margin)


def column(*items: Item, spacing: int = 6, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margin)


def empty(layout: QLayout) -> None:
    """Delete all of a layout's widgets."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


@lru_cache(256)
def swatch(colour: str) -> QIcon:
    picture = QPixmap(32, 32)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(5, 5, 22, 22)
    made = QIcon(picture)
    made.addPixmap(picture, QIcon.Mode.Selected)
    return made


class Choice(QComboBox):
    """A drop-down list of values. Its `activated` signal comes only from the user."""

    def __init__(self, options: Mapping[Any, str] | Iterable[str] = (), hint: str = "") -> None:
        super().__init__()
        self._options: dict[Any, str] = {}
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMinimumContentsLength(4)
        self.setMaxVisibleItems(20)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setToolTip(tip(hint))
        self.offer(options)

    def offer(self, options: Mapping[Any, str] | Iterable[str]) -> None:
        """Values with their labels, or texts that are their own."""
        options = dict(options) if isinstance(options, Mapping) else {text: text for text in options}
        if list(options.items()) != list(self._options.items()):
            self._options = options
            self.clear()
            self.addItems(list(options.values()))

    @property
    def value(self) -> Any:
        return list(self._options)[self.currentIndex()] if self.currentIndex() >= 0 else None

    @value.setter
    def value(self, value: Any) -> None:
        self.setCurrentIndex(list(self._options).index(value) if value in self._options else -1)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 600))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling past a list must not change it."""
        event.ignore()


class Line(QLabel):
    """One line of text that is cut short rather than widen its panel."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


def _wired(made: Button, clicked: Callable[[], Any] | None, hint: str, picture: str) -> Button:
    made.setToolTip(tip(hint))
    if picture:
        made.setIcon(icon(picture))
    if clicked:
        made.clicked.connect(lambda: clicked())
    return made


def _filled(layout: Box, items: Iterable[Item], spacing: int, margin: int) -> Box:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is None:
            layout.addStretch()
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
