"""The ways of getting a table into the window."""

import hashlib
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QMimeData, QObject, QStandardPaths, Qt
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMenu

from vic3d.gui.data import recent
from vic3d.gui.dialogs import ask_path, present
from vic3d.gui.files import open_location
from vic3d.readers import FORMATS, SUFFIXES
from vic3d.recipe import Recipe, Source
from vic3d.storage.files import whole_file
from vic3d.storage.recipes import is_recipe
from vic3d.workspace.preview import can_be_settled, doubts

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_SAMPLES = Path(str(files("vic3d.data")))
_TITLES = {
    "shapes.csv": "Shapes: rings, a helix, a ball and a lens",
    "rings.csv": "Linked rings",
    "ball-in-shell.csv": "A ball in a shell",
    "mixed-densities.csv": "Dense and faint blobs",
    "herds.csv": "Herds that move in time",
    "penguins.csv": "Penguins",
    "iris.csv": "Irises",
    "wine.csv": "Wines",
}


def open_file(main: "Window") -> None:
    kinds = {
        "Tables and recipes": (*SUFFIXES, ".json"),
        **{known.name[0].upper() + known.name[1:]: known.suffixes for known in FORMATS},
        "Recipes": (".json",),
        "All files": ("",),
    }
    filters = ";;".join(f"{name} ({' '.join('*' + one for one in suffixes)})" for name, suffixes in kinds.items())
    ask_path(main, "Open a table or a recipe", lambda path: open_location(main, str(path)), "open", filters)


def open_folder(main: "Window") -> None:
    ask_path(main, "Open a folder of CSV or Parquet files", lambda path: open_location(main, str(path)), "folder")


def open_database(main: "Window") -> None:
    from vic3d.gui.data.database import DatabaseDialog

    present(DatabaseDialog(main, Recipe()))


def show_reading(main: "Window", recipe: Recipe | None = None, problem: str = "") -> None:
    """Of a recipe's source, or of the table that is open."""
    from vic3d.gui.data.database import DatabaseDialog
    from vic3d.gui.data.reading import ReadingDialog

    recipe = recipe or main.workspace.recipe
    if recipe.source is None:
        main.say("This table came from Python, so there is no reading of it to correct.")
    else:
        present(DatabaseDialog(main, recipe) if recipe.source.is_url else ReadingDialog(main, recipe, problem))


def fill_samples(main: "Window", menu: QMenu) -> None:
    for name, title in _TITLES.items():
        menu.addAction(title).triggered.connect(partial(_open_sample, main, name))


def fill_recent(main: "Window", menu: QMenu) -> None:
    for source in (sources := recent.recent()):
        menu.addAction(recent.title_of(source).replace("&", "&&")).triggered.connect(partial(_reopen, main, source))
    if sources:
        menu.addSeparator()
        menu.addAction("Clear this list").triggered.connect(lambda: recent.forget_all())
    else:
        menu.addAction("Nothing yet").setEnabled(False)


def paste(main: "Window") -> None:
    take(main, QGuiApplication.clipboard().mimeData())


def take(main: "Window", content: QMimeData | None) -> None:
    """Open what was pasted or dropped: a file, a folder, or the cells of a table."""
    paths = [url.toLocalFile() for url in content.urls() if url.isLocalFile()] if content else []
    text = content.text() if content else ""
    if paths and main.current_page.take([*map(Path, paths)]):
        return
    if len(paths) > 1:
        main.say("Give one file at a time. To join CSV or Parquet files into one table, open their folder.", True)
    elif paths:
        open_location(main, paths[0])
    elif len(text.strip().splitlines()) < 2:
        main.say("That is no table. Copy two or more rows of cells in a spreadsheet, and paste them here.", True)
    else:
        main.workspace.worker.submit(
            "paste", partial(_kept, text), partial(open_location, main), main.workspace.complain
        )


def pasted_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation), "vic3d", "pasted")


def home_of(main: "Window") -> Path:
    """Where what is made of a table belongs: beside it, unless it is no file of the user's own."""
    source = main.workspace.recipe.source
    if source is None or source.is_url or source.location == "-":
        return Path.home()
    folder = Path(source.location).expanduser().absolute().parent
    return Path.home() if folder in (pasted_folder(), _SAMPLES) else folder


class Doorway(QObject):
    """Takes drops, keeps the recent list, and offers the preview when a reading is in doubt."""

    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self._main = main
        self._saved_at: Path | None = None
        main.setAcceptDrops(True)
        main.installEventFilter(self)
        main.workspace.listen("table", self._opened)
        main.workspace.listen("problem", self._refused)
        main.workspace.listen("recipe", self._saved)
        if main.workspace.table is not None:
            self._opened()
        elif unread := main.workspace.unread:
            self._refused(unread[1])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent) or not (event.mimeData().hasUrls() or event.mimeData().hasText()):
            return False
        # Never a move, after which a file manager or a spreadsheet would delete the original.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if event.type() == QEvent.Type.Drop:
            take(self._main, event.mimeData())
        return True

    def _opened(self) -> None:
        main, table, source = self._main, self._main.workspace.table, self._main.workspace.recipe.source
        if main.saved_at or table is None or source is None or source.location == "-":
            return
        path = Path(source.location)
        if path.parent != _SAMPLES:
            recent.remember(source)
        if path.parent == pasted_folder():
            main.say(f"The pasted cells are kept in {path}, so that a recipe can find them again.")
        if source == Source(location=source.location) and doubts(table, source):
            show_reading(main)

    def _saved(self) -> None:
        if (path := self._main.saved_at) and path != self._saved_at:
            recent.remember(Source(location=str(path)))
        self._saved_at = path

    def _refused(self, error: Exception) -> None:
        recipe, failure = self._main.workspace.unread or (Recipe(), None)
        if failure is error and recipe.source and (recipe.source.is_url or can_be_settled(error)):
            self._main.banner.hide()
            show_reading(self._main, recipe, str(error))


def _open_sample(main: "Window", name: str, _checked: bool = False) -> None:
    open_location(main, str(_SAMPLES / name))


def _reopen(main: "Window", source: Source, _checked: bool = False) -> None:
    if is_recipe(source.location) and not source.is_url:
        open_location(main, source.location)
    else:
        main.open(Recipe(source=source))


def _kept(text: str) -> str:
    """Pasted cells become a file, which a recipe can name and the preview can read in other ways."""
    content = text.encode(errors="replace")
    path = pasted_folder() / f"pasted-{hashlib.sha256(content).hexdigest()[:8]}.txt"
    with whole_file(path) as draft:
        draft.chmod(0o600)
        draft.write_bytes(content)
    return str(path)
