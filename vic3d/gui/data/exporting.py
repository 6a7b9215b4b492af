"""The export dialog: all the files that a result can give, into one folder."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QLineEdit

from vic3d.errors import UserError
from vic3d.export.destination import files_in
from vic3d.export.folder import QUERIES, RECIPE, Exported, check_folder, check_labels, export_folder, file_names
from vic3d.export.options import ExportOptions
from vic3d.export.wording import some
from vic3d.gui.data.opening import home_of
from vic3d.gui.data.task import TaskDialog, when_exact
from vic3d.gui.dialogs import ask, ask_path, present
from vic3d.gui.parts import load
from vic3d.gui.preferences import preferences
from vic3d.gui.widgets.basic import button, column, heading, label, row, tip
from vic3d.pipeline import Result
from vic3d.readers.names import counted
from vic3d.recipe.comparison import SOLIDS
from vic3d.workspace.engine import Outcome

if TYPE_CHECKING:
    from vic3d.export.comparison import Written
    from vic3d.gui.window import Window

_LABELS = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet", "las": "LAS", "laz": "LAZ", "h5ad": "h5ad"}
_MESHES = {
    "glb": "Named and coloured; for Blender, PowerPoint and the web",
    "obj": "Named and coloured, with exact coordinates",
    "ply": "Coloured; for MeshLab and CloudCompare",
    "stl": "For 3-D printing; no names or colours",
    "vtp": "For ParaView",
}
_EXTRAS = {
    "mesh_per_cluster": "Also a file for each cluster",
    "report": "A report that opens in any browser",
    "image": "A picture from the standard viewpoint",
    "field": "The density field, for ParaView",
    "stability": "Each cluster's stability over 20 resamples (slow)",
}
_RESAMPLES = 20


def export(main: "Window") -> None:
    if main.workspace.recipe.exports_other_method:
        load("compare.exporting:export")(main)
    else:
        when_exact(main.workspace, lambda outcome: present(ExportDialog(main, outcome)))


class ExportDialog(TaskDialog):
    def __init__(self, main: "Window", outcome: Outcome) -> None:
        super().__init__(main, outcome, "Export")
        self._recipe, last = main.workspace.recipe_to_keep(), _last_options()
        if comparison := self._recipe.comparison:
            # The recipe in the folder must give the labels beside it, not another method's.
            self._recipe = self._recipe.replace(comparison=comparison.replace(exported=SOLIDS))
        self.folder = QLineEdit(str(home_of(main) / f"{Path(main.name).stem}-clusters"))
        self.labels = {form: _box(title, form in last.labels) for form, title in _LABELS.items()}
        self.meshes = {form: _box(form.upper(), form in last.mesh, hint) for form, hint in _MESHES.items()}
        self.extras = {name: _box(title, bool(getattr(last, name))) for name, title in _EXTRAS.items()}
        self._rule_out_labels()
        per_cluster, *extras = self.extras.values()
        choose = button(
            "Choose…", lambda: ask_path(self, "Export to", lambda path: self.folder.setText(str(path)), "folder")
        )
        self.always = label("The table of clusters, the recipe and the model are always written.", "muted")
        form = column(
            column(heading("Folder"), row(self.folder, choose)),
            column(heading("Every row with its cluster"), row(*self.labels.values(), None, spacing=14)),
            column(heading("The solids as meshes"), row(*self.meshes.values(), None, spacing=14), per_cluster),
            column(heading("More"), *extras),
            self.always,
            spacing=16,
        )
        self.lay_out(form, "Export", self._check)
        self.setMinimumWidth(520)

    @property
    def options(self) -> ExportOptions:
        extras = {name: box.isChecked() for name, box in self.extras.items()}
        return ExportOptions.of(
            labels=[form for form, box in self.labels.items() if box.isChecked()],
            mesh=[form for form, box in self.meshes.items() if box.isChecked()],
            **extras | {"stability": _RESAMPLES * extras["stability"]},
        )

    def _rule_out_labels(self) -> None:
        for form, box in self.labels.items():
            try:
                check_labels(self.outcome.result.table, self._recipe.source, [form])
            except (UserError, OSError) as error:
                box.setChecked(False)
                box.setEnabled(False)
                box.setToolTip(tip(str(error)))
        if not any(box.isChecked() for box in self.labels.values()):
            self.labels["csv"].setChecked(True)

    def _check(self) -> None:
        typed, options = self.folder.text().strip(), self.options
        try:
            if not typed:
                raise UserError("Choose a folder to export to.")
            folder = Path(os.path.expanduser(typed)).absolute()  # noqa: PTH111 (Path's own raises on "~name")
            check_folder(self.outcome.result.table, self._recipe, folder, options, self.main.saved_at)
        except UserError as error:
            self.refuse(error)
            return
        there = [name for name in file_names(options) if (folder / name).exists()]
        there += [f"{inner}/" for inner in ("solids", QUERIES) if files_in(folder / inner)]
        write = partial(self._start, folder, options)
        if there:
            ask(self, "Replace the files of an earlier export?", f"The folder has {some(there)}.", {"Replace": write})
        else:
            write()

    def _chunks(self) -> Iterator[Result]:
        result, runner, done = self.outcome.result, self.main.workspace.runner, 0
        assert runner
        for chunk in runner.results(result):
            self.report("Writing the labels" + f": {done / result.table.all_rows:.0%}" * (not runner.whole))
            done += len(chunk.table)
            yield chunk

    def _start(self, folder: Path, options: ExportOptions) -> None:
        result = self.outcome.result
        preferences().setValue("export", options.model_dump_json())
        work = partial(export_folder, chunks=self._chunks, recipe_file=self.main.saved_at, report=self.report)
        self.run(partial(work, result, self._recipe, folder, options), partial(self._done, folder))

    def _done(self, folder: Path, exported: "Exported | Written") -> None:
        if folder / RECIPE in exported.files:
            self.main.workspace.mark_saved(self.outcome.recipe)
        said = " ".join([f"Wrote {counted(len(exported.files), 'file')} to {folder}.", *exported.notes])
        self.main.say(said, action=("Show", partial(QDesktopServices.openUrl, QUrl.fromLocalFile(folder))))
        if exported.notes:
            self.main.banner.stay()


def _box(title: str, ticked: bool, hint: str = "") -> QCheckBox:
    box = QCheckBox(title)
    box.setChecked(ticked)
    box.setToolTip(tip(hint))
    return box


def _last_options() -> ExportOptions:
    try:
        return ExportOptions.model_validate_json(str(preferences().value("export", "")))
    except ValueError:
        return ExportOptions(report=True)
