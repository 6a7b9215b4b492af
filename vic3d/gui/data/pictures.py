"""Saving what the 3-D view shows, as a PNG of any size or as a GIF that turns."""

import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint

from vic3d.comparison.child import Child
from vic3d.errors import UserError
from vic3d.export.destination import Destination, files_read
from vic3d.export.pictures import save_drawings
from vic3d.gui.data.task import TaskDialog, when_exact
from vic3d.gui.dialogs import ask_path, present
from vic3d.gui.widgets.basic import Choice, column, label
from vic3d.scene.scene import Drawing
from vic3d.workspace.engine import Outcome

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_PICTURE_WIDTHS = {1600: "slides", 2400: "a page at 300 dpi", 4800: "a page at 600 dpi", 7200: "a poster"}
_TURNTABLE_WIDTHS = {480: "small", 720: "medium", 1080: "large"}
_LONGEST_SIDE = 8192
_TURNS, _TURNING_DETAIL = 48, 8
_BACK_FOR_LABELS = 1.3
"""How far a picture stands back from a view that was too small to leave room for the axes' labels."""


def picture(main: "Window") -> None:
    when_exact(main.workspace, lambda outcome: present(PictureDialog(main, outcome, turning=False)))


def turntable(main: "Window") -> None:
    when_exact(main.workspace, lambda outcome: present(PictureDialog(main, outcome, turning=True)))


class PictureDialog(TaskDialog):
    def __init__(self, main: "Window", outcome: Outcome, turning: bool) -> None:
        super().__init__(main, outcome, "Save a turntable" if turning else "Save a picture")
        self._child = Child()
        self._turning, views = turning, list(main.current_page.views.items())[: 1 if turning else None]
        self._drawings = [replace(view.drawing, caption=caption) for caption, view in views if view.drawing]
        first = views[0][1] if views else main.view
        self._viewpoint = first.scene.viewpoint.drawn_back(1 if first.scene.labelled else _BACK_FOR_LABELS)
        tops = [view.mapTo(main, QPoint()).y() for _, view in views] or [0]
        self._across = tops.count(tops[0])
        self._down = math.ceil(len(tops) / self._across)
        # In the view's own proportions, so that its viewpoint cuts nothing more off.
        shape, sizes = first.height() / first.width(), {}
        for width, use in (_TURNTABLE_WIDTHS if turning else _PICTURE_WIDTHS).items():
            wide, high = width // self._across, round(width // self._across * shape)
            if high <= _LONGEST_SIDE:
                sizes[wide, high] = f"{wide * self._across} × {high * self._down} pixels: {use}"
        self.sizes = Choice(sizes)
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
        size, turns = self.sizes.value, _TURNS * self._turning
        glass = main.current_page.glass

        def of_main_view() -> Drawing:
            drawing = Drawing.of(self.outcome.frame, look, _TURNING_DETAIL if turns else None)
            solids = glass.over(drawing.layers["solids"]) if glass else drawing.layers["solids"]
            return replace(drawing, layers=drawing.layers | {"solids": solids})

        def save() -> None:
            drawings = [replace(one, look=replace(one.look, theme=look.theme)) for one in self._drawings] or [
                of_main_view()
            ]
            save_drawings(self._child, drawings, path, size, self._viewpoint, self._across, turns)

        self.run(save, lambda _: main.say(f"Saved {path.name}."))
        self.stage.setText("Drawing…")
