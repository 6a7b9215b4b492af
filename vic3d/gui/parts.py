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
    PanelRow("Columns", "left", "data.columns:ColumnsPanel", "The columns and rows that are used"),
    PanelRow("Display", "left", "panels.display:DisplayPanel", "What is drawn, and in which colours"),
    PanelRow("Tree", "bottom", "panels.tree:TreePanel", "How the solids merge as the threshold falls"),
    PanelRow(
        "Map", "bottom", "panels.count_map:CountMapPanel", "The number of clusters at each bandwidth and threshold"
    ),
    PanelRow("Suggestions", "bottom", "panels.suggestions:SuggestionsPanel", "The axes in which clusters show best"),
    PanelRow("Scatter", "bottom", "data.scatter:ScatterPanel", "The rows in any two columns"),
    PanelRow("Rows", "bottom", "data.rows:RowsPanel", "The rows as a table"),
    PanelRow("Profile", "right", "data.profile:ProfilePanel", "What sets the chosen cluster apart"),
    PanelRow("Row", "right", "data.row:RowPanel", "All the cells of the row that was clicked"),
]

PAGES = [
    PageRow("Explore", "panel:Page", "Find the clusters, and learn what they are"),
    PageRow("Compare", "compare.page:ComparePage", "See where other methods would disagree"),
    PageRow("Queries", "solids.queries_page:QueriesPage", "Select rows with clusters, boxes, spheres and other solids"),
    PageRow("Shapes", "solids.shapes_page:ShapesPage", "Measure the clusters, and find those that are shaped alike"),
    PageRow("Gates", "solids.gates_page:GatesPage", "Sort the rows of other files by these clusters"),
    PageRow("Time", "solids.time_page:TimePage", "Follow the clusters through a column of dates or numbers"),
]

# fmt: off
COMMANDS = [
    Command("File", 0, "Open…", "data.opening:open_file", "Ctrl+O", "open", "Open a table or a recipe. Dropping it on the window works too", needs="", toolbar=True),
    Command("File", 0, "Open a folder…", "data.opening:open_folder", needs=""),
    Command("File", 0, "Open a database…", "data.opening:open_database", needs=""),
    Command("File", 0, "Recent", "data.opening:fill_recent", needs="", submenu=True),
    Command("File", 0, "Samples", "data.opening:fill_samples", needs="", submenu=True),
    Command("File", 1, "How the table is read…", "data.opening:show_reading", "Ctrl+I", needs="table"),
    Command("File", 2, "Save recipe", "files:save", "Ctrl+S", "save", "Save all that has been decided, to open again or to run with vic3d cluster"),
    Command("File", 2, "Save recipe as…", "files:save_as", "Ctrl+Shift+S"),
    Command("File", 3, "Export…", "data.exporting:export", "Ctrl+E", "export", "Write the labels, the meshes and a report", toolbar=True),
    Command("File", 3, "Export the comparison…", "compare.exporting:export"),
    Command("File", 3, "Save a picture…", "data.pictures:picture", "Ctrl+P"),
    Command("File", 3, "Save a turntable…", "data.pictures:turntable"),
    Command("File", 2, "Save model…", "solids.gates_page:save", hint="Save the solids without the rows, to apply to other files"),
    Command("File", 2, "Apply model to files…", "solids.gates_page:go", needs=""),
    Command("File", 9, "Quit", "commands:close", "Ctrl+Q", needs=""),
    Command("Edit", 0, "Undo", "commands:undo", "Ctrl+Z", "undo", needs="undo", toolbar=True),
    Command("Edit", 0, "Redo", "commands:redo", "Ctrl+Shift+Z; Ctrl+Y", "redo", needs="redo", toolbar=True),
    Command("Edit", 1, "Paste a table", "data.opening:paste", "Ctrl+V", needs=""),
    Command("Edit", 1, "Copy as Python", "data.copying:copy_python", icon="copy"),
    Command("Edit", 1, "Copy as command", "data.copying:copy_command"),
    Command("Edit", 5, "Choose nothing", "commands:choose_nothing", "Esc"),
    Command("Edit", 6, "Start again", "commands:start_again", hint="Go back to the automatic settings", needs="table"),
    Command("Clusters", 0, "Rename", "cluster_commands:rename", "F2", "rename", needs="chosen"),
    Command("Clusters", 0, "Recolour…", "cluster_commands:recolour", "", "colour", needs="chosen"),
    Command("Clusters", 0, "Hide or show", "cluster_commands:hide", "H", "hide", "Hide the chosen clusters, or show them again; their labels stay", "chosen"),
    Command("Clusters", 1, "Merge", "cluster_commands:merge", "M", "merge", "Count the chosen clusters as one", "chosen"),
    Command("Clusters", 1, "Split", "cluster_commands:split", "S", "split", "Part a cluster at its clearest saddle", "chosen"),
    Command("Clusters", 1, "Mark as noise", "cluster_commands:discard", "N", "noise", needs="chosen"),
    Command("Clusters", 1, "Undo all edits", "cluster_commands:clear_edits"),
    Command("Clusters", 2, "Drill down", "cluster_commands:drill", "Ctrl+D", "drill", "Cluster the chosen clusters' rows again, in other columns", "chosen"),
    Command("Clusters", 2, "Back up", "cluster_commands:back_up", "Alt+Up", "up", needs="parent"),
    Command("Clusters", 2, "Remove this drill-down", "cluster_commands:remove_drill", needs="parent"),
    Command("View", 0, "Fit to window", "commands:fit", "Home", "fit", "Fit the chosen clusters, or all, to the window", toolbar=True),
    Command("View", 0, "Look along the first axis", "commands:along_first", "X"),
    Command("View", 0, "Look along the second axis", "commands:along_second", "Y"),
    Command("View", 0, "Look along the third axis", "commands:along_third", "Z"),
    Command("View", 1, "Lasso", "commands:lasso", "L", "lasso", "Draw round rows to pick them; Shift adds to those picked", toolbar=True),
    Command("View", 1, "Start or pause the tour", "commands:tour", "T", "play"),
    Command("Help", 0, "Mouse and keys", "help:show_keys", "F1", needs=""),
    Command("Help", 0, "About vic3d", "help:show_about", needs=""),
    Command("View", 3, "Switch light and dark", "commands:switch_theme", "Ctrl+Shift+T", needs=""),
]
# fmt: on

SERVICES: list[str] = ["data.opening:Doorway"]
"""Each is called with the window once it is up, for work that needs no widget of its own."""


def load(target: str) -> Any:
    module, _, name = target.partition(":")
    return getattr(import_module(f"vic3d.gui.{module}"), name)
