"""Asking where to write, and writing there beside the window's other work."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from vic3d.export.destination import Destination, files_read
from vic3d.export.wording import some
from vic3d.gui.dialogs import ask, ask_path

if TYPE_CHECKING:
    from vic3d.gui.window import Window


MODELS = "Models (*.npz)"


def write_file(main: "Window", title: str, name: str, kinds: str, write: Callable[[Path], list[str]]) -> None:
    """`write` is given a draft of the file, on another thread, and returns notes."""

    def work(path: Path) -> list[str]:
        destination = _destination(main, path.parent, ())
        destination.check([path.name])
        with destination.drafts() as draft:
            return write(draft / path.name)

    ask_path(main, title, lambda path: _start(main, path, partial(work, path)), "save", kinds, name)


def write_folder(
    main: "Window",
    title: str,
    names: Callable[[Path], Sequence[str]],
    write: Callable[[Destination], list[str]],
    inputs: Sequence[Path] = (),
) -> None:
    """The user is asked before any of the folder's `names` is replaced."""

    def chosen(folder: Path) -> None:
        start = partial(_start, main, folder, partial(write, _destination(main, folder, inputs)))
        if there := [name for name in names(folder) if (folder / name).exists()]:
            ask(main, f"Replace what is in {folder.name}?", f"It already holds {some(there)}.", {"Replace": start})
        else:
            start()

    ask_path(main, title, chosen, "folder")


def _destination(main: "Window", folder: Path, inputs: Sequence[Path]) -> Destination:
    return Destination(folder, [*files_read(main.workspace.recipe.source), *inputs])


def _start(main: "Window", path: Path, work: Callable[[], list[str]]) -> None:
    def done(notes: list[str]) -> None:
        main.say(" ".join([f"Written to {path}.", *dict.fromkeys(notes)]))
        if notes:
            main.banner.stay()

    main.status.working(f"Writing {path.name}")
    main.workspace.helper.submit(object(), work, done, main.workspace.complain)
