"""The page of the clusters' shapes: their measures, what is like each, and their formulas."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFontDatabase, QGuiApplication, QPainter, QPen
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit

from vic3d.errors import UserError
from vic3d.export.destination import Destination
from vic3d.export.solids import write_shapes
from vic3d.gui import theme
from vic3d.gui.dialogs import ask_path
from vic3d.gui.panel import MARGIN, Page
from vic3d.gui.solids.measures import HINTS, titles
from vic3d.gui.solids.writing import MODELS, write_folder
from vic3d.gui.view3d import Tool, View3D
from vic3d.gui.widgets.basic import Line, button, column, heading, holding, label, row, tool_button
from vic3d.gui.widgets.table import DataTable
from vic3d.pipeline import Model, Result
from vic3d.pipeline.formulas import formula_of
from vic3d.pipeline.queries import Gates
from vic3d.pipeline.saved import load_model
from vic3d.pipeline.shapes import Shapes
from vic3d.pipeline.summary import Summary
from vic3d.scene.placing import Placer

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_OWN = "this table"
_LIKE_HINTS = {
    "Alike": "From 1 for the same shape towards 0. Position and rotation never count",
    "Gap": "The shortest distance between the two solids",
    "Overlap": "The volume in common, in percent of that of both together",
}


class ShapesPage(Page):
    side_title = "Formula"

    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self._worker, self._entered = self.workspace.new_worker("shapes"), False
        self._source: Result | None = None
        self._result: Result | None = None
        self._saved: dict[Path, Model] = {}
        self._shapes, self._measures, self._alike = Shapes({}), Summary(), Summary()
        self._asked: object = None
        self._axes = _AxesTool(main.view)
        self.measures, self.alike = DataTable(HINTS), DataTable(_LIKE_HINTS)
        self.measures.chosen.connect(lambda rows: self.workspace.set_look(chosen=tuple(rows)))
        self.alike.doubleClicked.connect(self._go_to_alike)
        self._export = tool_button(
            "export", "Write the measures, pairs and formulas to a folder", self._write, "Export…"
        )
        self.strip = holding(column(heading("Measures", self._export), self.measures, margin=MARGIN, spacing=2))
        self.strip.setFixedHeight(230)

        self.size, self._like, self._note = QCheckBox("Size counts too"), Line("heading"), label("", "muted", True)
        self.size.clicked.connect(self._refresh)
        add = button("Add saved models…", self._ask_models, "Look for this shape in other results too", "open")
        self._forget = tool_button("delete", "Forget the saved models", self._forget_models)
        self.right = holding(
            column(self._like, self.size, self.alike, self._note, row(add, self._forget), margin=MARGIN)
        )

        self.formula = QPlainTextEdit(readOnly=True, placeholderText="Click a cluster, in the view or in the table.")
        self.formula.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        copy = tool_button(
            "copy", "Copy the formula", lambda: QGuiApplication.clipboard().setText(self.formula.toPlainText())
        )
        about = "A cluster is where the sum of its rows' kernels passes a threshold. Export… also writes those rows."
        self.side = holding(column(heading("Formula", copy), label(about, "muted", True), self.formula, margin=MARGIN))
        for topic in ("frame", "look"):
            self.workspace.listen(topic, self._refresh)

    def enter(self) -> None:
        self._entered = True
        self.main.view.tools.append(self._axes)
        self._refresh()

    def leave(self) -> None:
        self._entered = False
        self.main.view.tools.remove(self._axes)
        self.main.view.overlay.update()

    @property
    def _chosen(self) -> int | None:
        return next(iter(self.workspace.look.chosen), None)

    def _refresh(self) -> None:
        frame = self.workspace.frame
        self._axes.lines = []
        if frame and not (self._entered and frame.settled):
            return
        if (frame and frame.result) is not self._source:
            self._source, self._result = (frame.result, _alone(frame.result)) if frame else (None, None)
            self._compare_with(self._saved)
            self._measured(self._result, {})
            if result := self._result:
                self.main.status.working("Measuring the solids")
                work = Shapes({_OWN: result.model}).measures
                self._worker.submit("measures", work, partial(self._measured, result), self.workspace.complain)
        self.measures.select(self.workspace.look.chosen)
        self._forget.setVisible(bool(self._saved))
        self._export.setEnabled(bool(self._result and len(self._result.model.clusters)))
        self._show_axes()
        if (asked := (self._shapes, self._chosen, self.size.isChecked())) != self._asked:
            self._asked = asked
            self._ask(asked)

    def _ask(self, asked: object) -> None:
        result, number = self._result, self._chosen
        self._found(asked, {})
        self.formula.clear()
        if number is not None and self._measures.get("name"):
            self.measures.scrollTo(self.measures.index_of(number))
        self._like.setText("Shaped alike")
        self._note.setText("Click a cluster to find those that are shaped like it.")
        if result and number is not None:
            self._like.setText(f"Shaped like {result.model.clusters[number].name}")
            self._note.clear()
            like = partial(self._shapes.like, Gates(result.model).clusters[number], self.size.isChecked(), gaps=True)
            self._worker.submit("like", like, partial(self._found, asked), self.workspace.complain)
            self._worker.submit(
                "formula", partial(_formula, result, number), partial(self._written, asked), self.workspace.complain
            )

    def _measured(self, result: Result | None, measures: Summary) -> None:
        if result is not self._result:
            return
        self._measures, cells, colours = measures, {}, []
        if result and measures.get("name"):
            named = titles(result.model.projection.dimensions)
            size, *others = ((title, measures[name]) for name, title in named.items())
            change = "Change %", [round(100 * share, 1) for share in measures["volume_change"]]
            cells = dict([("Cluster", measures["name"]), size, change, *others])
            colours = [cluster.colour for cluster in result.model.clusters.items]
        self.measures.fill(cells, colours)
        self.measures.tighten()
        self.measures.select(self.workspace.look.chosen)
        self._show_axes()

    def _found(self, asked: object, alike: Summary) -> None:
        if asked is not self._asked:
            return
        self._alike, cells, colours = alike, {}, []
        if alike.get("name"):
            models = alike.get("model", [_OWN] * len(alike["name"]))
            names = [
                name if model == _OWN else f"{Path(model).stem}: {name}"
                for model, name in zip(models, alike["name"], strict=True)
            ]
            cells = {"Cluster": names, "Alike": [round(share, 2) for share in alike["similarity"]]}
            cells |= {"Gap": alike["gap"]} if "gap" in alike else {}
            if any(alike.get("overlap", ())):
                cells["Overlap"] = [share and 100 * share for share in alike["overlap_share"]]
            colours = [
                self._shapes.models[model].leaves[n].cluster.colour
                for model, n in zip(models, alike["cluster"], strict=True)
            ]
            unit = next(filter(None, alike.get("gap_unit", ())), None)
            self._note.setText(f"Gaps are in {unit}." if unit else "")
        self.alike.fill(cells, colours)
        if cells:
            self.alike.tighten()
            self.alike.stretch()

    def _written(self, asked: object, formula: str) -> None:
        if asked is self._asked:
            self.formula.setPlainText(formula)

    def _show_axes(self) -> None:
        measures, number = self._measures, self._chosen
        self._axes.lines = []
        if self._result and number is not None and measures.get("name"):
            axes = self._result.model.projection.axes
            centre = np.array([measures[f"centre_{axis}"][number] for axis in axes])
            for name in (f"axis_{count}" for count in range(1, len(axes) + 1)):
                half = measures[name][number] * np.array([measures[f"{name}_{axis}"][number] for axis in axes])
                self._axes.lines += [centre - half, centre + half]
        self.main.view.overlay.update()

    def _go_to_alike(self) -> None:
        for index in self.alike.selected[:1]:
            if "model" not in self._alike or self._alike["model"][index] == _OWN:
                self.workspace.set_look(chosen=(self._alike["cluster"][index],))

    def _ask_models(self) -> None:
        def chosen(path: Path) -> None:
            self.workspace.study(("model", path), partial(load_model, path), partial(loaded, path))

        def loaded(path: Path, model: Model) -> None:
            self._compare_with(self._saved | {path: model})
            self._refresh()

        ask_path(self.main, "Add saved models", chosen, "several", MODELS)

    def _forget_models(self) -> None:
        self._compare_with({})
        self._refresh()

    def _compare_with(self, saved: dict[Path, Model]) -> None:
        own = {_OWN: self._result.model} if self._result else {}
        self._saved, self._shapes = saved, Shapes(own | {str(path): model for path, model in saved.items()})

    def _write(self) -> None:
        result, shapes, number, size = self._result, self._shapes, self._chosen, self.size.isChecked()
        assert result

        def write(destination: Destination) -> list[str]:
            tables, formulas, notes = {"shapes": shapes.measures(), "pairs": shapes.pairs(size)}, [], []
            if number is not None:
                tables["like"] = shapes.like(Gates(result.model).clusters[number], size)
            try:
                formulas = [formula_of(result, one) for one in range(len(result.model.leaves))]
            except UserError as error:
                notes.append(str(error))
            with destination.drafts() as draft:
                return notes + write_shapes(tables, formulas, draft)

        names = "shapes.csv", "pairs.csv", "like.csv", "formulas"
        write_folder(self.main, "Export the shapes", lambda _: names, write, list(self._saved))


class _AxesTool(Tool):
    """Draws the chosen cluster's principal axes."""

    def __init__(self, view: View3D) -> None:
        self._view, self.lines = view, list[np.ndarray]()

    def paint(self, painter: QPainter) -> None:
        if self.lines and (drawing := self._view.scene.drawing) and drawing.box.dimensions == len(self.lines[0]):
            ends = self._view.scene.project(Placer(drawing.box).to_scene(np.array(self.lines)), self._view.extent)
            painter.setPen(QPen(QColor(theme.current().text), 1.2, Qt.PenStyle.DashLine))
            painter.drawLines([QPointF(*end) for end in ends.clip(-1e5, 1e5)])


def _alone(result: Result) -> Result:
    """Without its drill-downs, so that its clusters are those in the view."""
    model = replace(result.model, step=result.model.step.replace(children=()), children=())
    return replace(result, model=model, fitted=())


def _formula(result: Result, number: int) -> str:
    try:
        return str(formula_of(result, number)).replace("\n  ", "\n\n")
    except UserError as error:
        return str(error)
