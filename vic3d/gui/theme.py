"""Dressing Qt in the scene's colours."""

from dataclasses import asdict
from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette
from PySide6.QtWidgets import QApplication

from vic3d.scene.themes import THEMES, Theme

_HERE = Path(__file__).parent
_ROLES = {
    "Window": "panel",
    "Base": "background",
    "AlternateBase": "panel",
    "Button": "control",
    "ToolTipBase": "control",
    "WindowText": "text",
    "Text": "text",
    "ButtonText": "text",
    "ToolTipText": "text",
    "PlaceholderText": "muted",
    "Mid": "line",
    "Highlight": "accent",
    "Accent": "accent",
    "Link": "accent",
}


def current() -> Theme:
    return THEMES[_application().property("theme") or "light"]


def apply_theme(name: str) -> None:
    application, theme, palette = _application(), THEMES[name], QPalette(QColor(THEMES[name].panel))
    if application.property("theme") == name:
        return
    if application.property("theme") is None:
        application.setStyle("Fusion")
    application.setProperty("theme", name)
    faded = blend(theme.muted, theme.panel, 0.45)
    for role, colour in _ROLES.items():
        palette.setColor(QPalette.ColorRole[role], QColor(getattr(theme, colour)))
        if colour == "text":
            palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], faded)
    palette.setColor(QPalette.ColorRole.HighlightedText, QColor("white"))
    application.setPalette(palette)
    mixed = {
        "faded": faded,
        "hover": blend(theme.panel, theme.text, 0.08),
        "chosen": blend(theme.background, theme.accent, 0.2),
        "notice": blend(theme.background, theme.accent, 0.12),
        "alarm": blend(theme.background, theme.warning, 0.14),
        "rule": blend(theme.panel, theme.line, 0.6),
    }
    values = asdict(theme) | {name: colour.name() for name, colour in mixed.items()}
    sheet = Template((_HERE / "style.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(values, icons=(_HERE / "icons").as_posix()))


def blend(one: str, other: str, share: float) -> QColor:
    """A colour some share of the way from one to the other."""
    start, end = QColor(one), QColor(other)
    parts = (start.redF(), end.redF()), (start.greenF(), end.greenF()), (start.blueF(), end.blueF())
    red, green, blue = (low + share * (high - low) for low, high in parts)
    return QColor.fromRgbF(red, green, blue)


@cache
def icon(name: str) -> QIcon:
    """A file in icons/. They are all of one grey, which reads in both themes."""
    drawn, made = QIcon(str(_HERE / "icons" / f"{name}.svg")), QIcon()
    for size in (16, 24, 32, 64):
        made.addPixmap(drawn.pixmap(QSize(size, size), 1))
        # Qt's own disabled form is lighter, which on a dark theme stands out more.
        faint = drawn.pixmap(QSize(size, size), 1)
        with QPainter(faint) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
            painter.fillRect(faint.rect(), QColor(0, 0, 0, 110))
        made.addPixmap(faint, QIcon.Mode.Disabled)
    return made


def _application() -> QApplication:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    return application
