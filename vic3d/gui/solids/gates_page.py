"""The page on which a model's solids are applied to other files."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox

from vic3d.errors import UserError
from vic3d.export.applied import Applied, applied_files, apply_to_all, count_in, notes_on_all, tables_in
from vic3d.export.destination import Destination
from vic3d.export.tables import TABLE_WRITERS
from vic3d.export.wording import some
from vic3d.gui.dialogs import ask_path
from vic3d.gui.panel import MARGIN, Page
from vic3d.gui.solids.shares import SharesView
from vic3d.gui.solids.writing import MODELS, write_file, write_folder
from vic3d.gui.widgets.basic import Choice, button, column, heading, holding, label, row, tool_button
from vic3d.pipeline import Model
from vic3d.pipeline.saved import load_model, save_model
from vic3d.readers import read_alike
from vic3d.readers.names import counted
from vic3d.recipe import Selection, Source
from vic3d.storage.recipes import is_recipe

if TYPE_CHECKING:
    from vic3d.gui.window import Window

TITLE = "Gates"


def save(main: "Window") -> None:
    def write(path: Path) -> list[str]:
        save_model(model, path)
        return []

    if outcome := main.workspace.outcome:
        model = outcome.result.model
        write_file(main, "Save model", f"{Path(main.name).stem}.model.npz", MODELS, write)


def go(main: "Window") -> None:
    main.page(TITLE)


class GatesPage(Page):
    side_title, wide = "Gates", True

    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self._worker, self._entered = self.workspace.new_worker("gates"), False
        self._saved: dict[Path, Model] = {}
        self._files: list[Source] = []
        self._found: dict[Source, Applied] = {}
        self._asked: object = None
        self._gate: Model | None = None
        self.model = Choice({None: "This clustering"})
        self.model.activated.connect(self._refresh)
        self._about, self.filtered = label("", "muted", True), QCheckBox("Keep the model's filter")
        self.filtered.setChecked(True)
        self.filtered.clicked.connect(self._refresh)
        self._save = button("Save this…", partial(save, main), "Save the solids, without the rows, as a model", "save")
        load = button("Open saved…", partial(ask_path, main, "Open model", self._load, "open", MODELS), "", "open")
        files = button("Add files…", partial(ask_path, main, "Add files", self._add, "several"), "", "add")
        folder = button("Add folder…", partial(ask_path, main, "Add a folder", self._add, "folder"), "", "add")
        self._remove = tool_button("delete", "Take the chosen files off the list, or else all", self._take_off)
        self.labels = Choice({form: f"Counts, and labels as {form}" for form in TABLE_WRITERS} | {"": "Counts only"})
        self._export = button("Export…", self._write, "Write the table of counts and shares, and each file's labels")
        self._export.setProperty("role", "primary")
        about = "Columns are matched by name. Files are read as the model's own table was."
        self.side = holding(
            column(
                *(heading("Model"), self.model, row(load, self._save), self._about, self.filtered, 8),
                *(heading("Files", self._remove), row(files, folder), label(about, "muted", True), 8),
                *(heading("Export"), self.labels, self._export, None),
                margin=MARGIN,
            )
        )
        self.centre = self.shares = SharesView()
        self.workspace.listen("frame", self._refresh)

    def enter(self) -> None:
        self._entered = True
        self._refresh()

    def leave(self) -> None:
        self._entered = False

    def take(self, paths: list[Path]) -> bool:
        """A recipe is left to be opened."""
        if any(map(is_recipe, paths)):
            return False
        for path in paths:
            self._add(path)
        return True

    def _refresh(self) -> None:
        if not self._entered:
            return
        outcome = self.workspace.outcome
        model = self._saved.get(self.model.value) or (outcome.result.model if outcome else None)
        if (asked := (model, self.filtered.isChecked())) != self._asked:
            self._asked, self._found, self._gate = asked, {}, model
            if model and not self.filtered.isChecked():
                self._gate = replace(model, step=model.step.replace(selection=Selection()))
        selection = model.step.selection if model else Selection()
        self.filtered.setVisible(selection != Selection())
        about = f"{counted(len(model.leaves), 'cluster')} in {some(model.columns, 8)}." if model else ""
        self._about.setText(about + (f" Filter: {selection.where}" if selection.where else ""))
        self._save.setEnabled(outcome is not None)
        self._remove.setEnabled(bool(self._files))
        self._export.setEnabled(any(found.tally for found in self._found.values()))
        listed = [self._found.get(source) or Applied(source.location) for source in self._files]
        self.shares.show_all(self._gate, listed, notes_on_all([one for one in listed if one.tally]))
        self._count_next()

    def _count_next(self) -> None:
        """One file at a time, so that the table fills as they are counted and a change of mind costs little."""
        source = next((source for source in self._files if source not in self._found), None)
        if self._gate and source and self._worker.idle:
            self.main.status.working(f"Counting in {Path(source.location).name}")
            work, done = (
                partial(count_in, self._gate, source, self._worker.check),
                partial(self._counted, self._gate, source),
            )
            self._worker.submit("count", work, done, partial(self._failed, self._gate, source))

    def _counted(self, gate: Model, source: Source, found: Applied) -> None:
        if gate is self._gate:
            self._found[source] = found
        self._refresh()

    def _failed(self, gate: Model, source: Source, error: Exception) -> None:
        self.workspace.complain(error)
        self._counted(gate, source, Applied(source.location, error=str(error)))

    def _load(self, path: Path) -> None:
        def loaded(model: Model) -> None:
            self._saved[path] = model
            self.model.offer({None: "This clustering"} | {one: f"{one.parent.name}/{one.name}" for one in self._saved})
            self.model.value = path
            self._refresh()

        self.workspace.study("gate", partial(load_model, path), loaded)

    def _add(self, path: Path) -> None:
        try:
            found = tables_in(Source(location=str(path)))
        except (UserError, OSError) as error:
            self.workspace.complain(UserError(str(error)))
            return
        self._files = list(dict.fromkeys([*self._files, *found]))
        self._found = {source: one for source, one in self._found.items() if source not in found}
        self._refresh()

    def _take_off(self) -> None:
        chosen = self.shares.table.selected or range(len(self._files))
        self._files = [source for index, source in enumerate(self._files) if index not in chosen]
        self.shares.table.select([])
        self._refresh()

    def _write(self) -> None:
        gate, formats = self._gate, list(filter(None, [self.labels.value]))
        assert gate
        sources = [read_alike(source, gate.read_as) for source in self._files]

        def report(stage: str, done: int, count: int) -> None:
            self.workspace.deliver(partial(self.main.status.working, f"Labelling file {done + 1:,} of {count:,}"))

        def write(destination: Destination) -> list[str]:
            outcomes, notes = apply_to_all(gate, sources, destination, formats, report)
            errors = [outcome.error for outcome in outcomes if outcome.error]
            if len(errors) == len(outcomes):
                raise UserError(" ".join(errors))
            return [*errors, *notes]

        names = partial(applied_files, sources, formats)
        inputs = [*(Path(source.location) for source in sources), *self._saved]
        write_folder(self.main, "Export counts and labels", names, write, inputs)
