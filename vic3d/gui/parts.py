"""The tables of the window's parts. A part is named as "module:name" under vic3d.gui, and imported when first used."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal


@dataclass(frozen=True)
class PanelRow:
    """A tab. Its target is a `Panel`."""

    title: str
    place: Literal["left", "right", "bottom"]
    target: str
    hint: str


@dataclass(frozen=True)
class PageRow:
    """Its target is a `Page`."""

    title: str
    target: str
    hint: str


@dataclass(frozen=True)
class Command:
    """An entry in a menu. Its target is called with the window; a submenu's also with the menu, to fill as it opens."""

    menu: Literal["File", "Edit", "Clusters", "View", "Help"]
    group: int
    """Groups are in the order of their numbers, with a line between."""
    title: str
    target: str
    keys: str = ""
    icon: str = ""
    hint: str = ""
    needs: Literal["", "table", "result", "chosen", "undo", "redo", "parent"] = "result"
    submenu: bool = False
    toolbar: bool = False


PANELS = [
    PanelRow("Clustering", "left", "panels.clustering:ClusteringPanel", "The axes, the threshold and the bandwidth"),
]

PAGES = [
    PageRow("Explore", "panel:Page", "Find the clusters, and learn what they are"),
]

# fmt: off
COMMANDS = [
    Command("File", 2, "Save recipe", "files:save", "Ctrl+S", "save", "Save all that has been decided, to open again or to run with vic3d cluster"),
    Command("File", 2, "Save recipe as…", "files:save_as", "Ctrl+Shift+S"),
    Command("File", 9, "Quit", "commands:close", "Ctrl+Q", needs=""),
    Command("Edit", 0, "Undo", "commands:undo", "Ctrl+Z", "undo", needs="undo", toolbar=True),
    Command("Edit", 0, "Redo", "commands:redo", "Ctrl+Shift+Z; Ctrl+Y", "redo", needs="redo", toolbar=True),
    Command("View", 0, "Fit to window", "commands:fit", "Home"),
    Command("View", 3, "Switch light and dark", "commands:switch_theme", "Ctrl+Shift+T", needs=""),
]
# fmt: on

SERVICES: list[str] = []
"""Each is called with the window once it is up, for work that needs no widget of its own."""


def load(target: str) -> Any:
    module, _, name = target.partition(":")
    return getattr(import_module(f"vic3d.gui.{module}"), name)
