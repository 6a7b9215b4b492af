"""Saving what the 3-D view shows, as a PNG of any size or as a GIF that turns."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from vic3d.comparison.child import Child
from vic3d.errors import UserError
from vic3d.export.destination import Destination, files_read
from vic3d.export.pictures import save_picture, save_turntable
from vic3d.gui.data.task import TaskDialog, when_exact
from vic3d.gui.dialogs import ask_path, present
from vic3d.gui.widgets.basic import Choice, column, label
from vic3d.workspace.engine import Outcome

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_PICTURE_WIDTHS = {1600: "slides", 2400: "a page at 300 dpi", 4800: "a page at 600 dpi", 7200: "a poster"}
_TURNTABLE_WIDTHS = {480: "small", 720: "medium", 1080: "large"}
_LONGEST_SIDE = 8192


def picture(main: "Window") -> None:
    when_exact(main.workspace, lambda outcome: present(PictureDialog(main, outcome, turning=False)))


def turntable(main: "Window") -> None:
    when_exact(main.workspace, lambda outcome: present(PictureDialog(main, outcome, turning=True)))


class PictureDialog(TaskDialog):
    def __init__(self, main: "Window", outcome: Outcome, turning: bool) -> None:
        super().__init__(main, outcome, "Save a turntable" if turning else "Save a picture")
        self._child = Child()
        self._turning, (width, height) = turning, main.view.extent
        # In the view's own proportions, so that its viewpoint cuts nothing more off.
        widths, shape = _TURNTABLE_WIDTHS if turning else _PICTURE_WIDTHS, height / width
        sizes = {(wide, round(wide * shape)): use for wide, use in widths.items() if wide * shape <= _LONGEST_SIDE}
        self.sizes = Choice({size: f"{size[0]} × {size[1]} pixels: {use}" for size, use in sizes.items()})
        self.sizes.setCurrentIndex(min(1, len(sizes) - 1))
        self.theme = Choice({"light": "White", "dark": "Dark"})
        self.theme.value = main.workspace.look.theme
        what = (
            "One full turn from the present viewpoint, as a GIF." if turning else "The 3-D view as it is now, as a PNG."
        )
        form = column(label(what), 4, label("Size", "muted"), self.sizes, label("Background", "muted"), self.theme)
        self.lay_out(form, "Save…", self._ask)
        self.setMinimumWidth(400)

    def reject(self) -> None:
        self._child.cancel()
        super().reject()

    def _ask(self) -> None:
        suffix, kinds = (".gif", "Animations (*.gif)") if self._turning else (".png", "Pictures (*.png)")
        ask_path(self, self.windowTitle(), self._save, "save", kinds, Path(self.main.name).stem + suffix)

    def _save(self, path: Path) -> None:
        main, look = self.main, replace(self.main.workspace.look, theme=self.theme.value)
        try:
            inputs = [*files_read(self.outcome.recipe.source), *filter(None, [main.saved_at])]
            Destination(path.parent, [one for one in inputs if not one.is_dir()]).check([path.name])
        except UserError as error:
            self.refuse(error)
            return
        save = save_turntable if self._turning else save_picture
        work = partial(save, self.outcome.frame.result, path, self.sizes.value, look, main.view.scene.viewpoint)
        self.run(partial(work, child=self._child), lambda _: main.say(f"Saved {path.name}."))
        self.stage.setText("Drawing…")
