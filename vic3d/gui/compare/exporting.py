"""The export dialog for a comparison, and so for any result but the solids."""

from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from vic3d.comparison.catalogue import title_of
from vic3d.comparison.compared import Comparison
from vic3d.export.comparison import Written, export_comparison
from vic3d.export.options import ExportOptions
from vic3d.export.tables import TABLE_WRITERS
from vic3d.gui.compare.keeper import comparing_of
from vic3d.gui.data.exporting import ExportDialog
from vic3d.gui.data.task import when_exact
from vic3d.gui.dialogs import present
from vic3d.gui.window import Window
from vic3d.recipe.comparison import SOLIDS
from vic3d.workspace.engine import Outcome

_EXTRAS = {"report": "A report that opens in any browser", "image": "A picture of the methods side by side"}
_ALWAYS = "Every method's labels, the scores and the recipe are always written."


def export(main: Window) -> None:
    if main.workspace.recipe.comparison:
        when_exact(main.workspace, lambda outcome: present(ComparisonDialog(main, outcome)))
    else:
        main.say("No methods have been compared yet.", action=("Compare", partial(main.page, "Compare")))


class ComparisonDialog(ExportDialog):
    def __init__(self, main: Window, outcome: Outcome) -> None:
        super().__init__(main, outcome)
        assert outcome.recipe.comparison
        settings = outcome.recipe.comparison
        other = None if settings.exported == SOLIDS else settings.entry(settings.exported)
        self.setWindowTitle(f"Export {title_of(other.name, other.method)}" if other else "Export the comparison")
        self.folder.setText(self.folder.text().removesuffix("clusters") + "comparison")
        usable = {*TABLE_WRITERS, *self.meshes} if other else set()
        for name, box in (self.labels | self.meshes | self.extras).items():
            box.setText(_EXTRAS.get(name, box.text()))
            if name not in usable | _EXTRAS.keys():
                box.setChecked(False)
                box.setEnabled(False)
        if other and not any(box.isChecked() for box in self.labels.values()):
            self.labels["csv"].setChecked(True)
        whose = f"The clusters and solids are those of {other.name}, so there is no model.\n" if other else ""
        self.always.setText(whose + _ALWAYS)

    def _start(self, folder: Path, options: ExportOptions) -> None:
        comparing, arrived = comparing_of(self.main), SimpleQueue[Comparison | Exception]()

        def write() -> Written:
            while True:
                try:
                    found = arrived.get(timeout=0.1)
                    break
                except Empty:
                    self.report(comparing.stage or "Running the methods")
            if isinstance(found, Exception):
                raise found
            more: dict[str, Any] = {"chunks": self._chunks, "recipe_file": self.main.saved_at, "report": self.report}
            return export_comparison(found, self._recipe, folder, options, **more)

        comparing.exact(arrived.put, arrived.put)
        self.run(write, partial(self._done, folder))
