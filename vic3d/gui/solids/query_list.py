"""Beside the view: the list of queries, the measures of the one in hand, and its export."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QAbstractItemView

from vic3d.export.mesh_formats import MESH_WRITERS, slug
from vic3d.export.solids import write_mesh, write_selected
from vic3d.export.tables import TABLE_WRITERS
from vic3d.gui.panel import Panel
from vic3d.gui.solids.forms import Attempt
from vic3d.gui.solids.measures import Measures
from vic3d.gui.solids.writing import write_file
from vic3d.gui.theme import icon
from vic3d.gui.widgets.basic import button, column, heading, label, row, tool_button
from vic3d.gui.widgets.table import DataTable
from vic3d.pipeline.chunks import each
from vic3d.pipeline.queries import step_asked
from vic3d.workspace.querying import Querying
from vic3d.workspace.terms import solid_of

if TYPE_CHECKING:
    from vic3d.gui.window import Window


class QueryList(Panel):
    follows = ()

    def __init__(self, main: "Window", querying: Querying, attempt: Attempt) -> None:
        super().__init__(main)
        self._querying = querying
        self.counts: Mapping[str, int | None] = {}
        self.table = DataTable({"Query": "Double-click a name to change it"}, editable=True)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.setFixedHeight(160)
        self.table.chosen.connect(lambda rows: querying.take(querying.queries[rows[0]].name) if rows else None)
        self.table.edited.connect(lambda _, name: attempt(partial(querying.change, "rename query", name=name.strip())))
        self.new = tool_button("add", "Start another query", partial(querying.take, None), "New")
        self.hide_it = tool_button("hide", "Hide or show it while another query is in hand", self._toggle)
        self.delete = tool_button("delete", "Delete this query", querying.delete)
        self.measures, self.notes = Measures(), label(role="muted", wrap=True)
        self._rows = button(
            "Rows…", self._export_rows, "The rows inside, with their cells as they were typed", "export"
        )
        self._mesh = button("Mesh…", self._export_mesh, "The solid, for a 3-D program or printer", "export")
        self.set_scrolling(
            column(
                heading("Queries", self.new, self.hide_it, self.delete),
                self.table,
                6,
                heading("Export"),
                row(self._rows, self._mesh),
                6,
                self.measures,
                self.notes,
                None,
            )
        )

    def refresh(self) -> None:
        querying, queries, query = self._querying, self._querying.queries, self._querying.query
        names = [one.name for one in queries]
        self.table.fill(
            {"Query": names, "Rows": [self.counts.get(name) for name in names]}, faint=[one.hidden for one in queries]
        )
        self.table.stretch()
        self.table.setColumnWidth(1, 90)
        self.table.select([queries.index(query)] if query else [])
        self.hide_it.setIcon(icon("show" if query and query.hidden else "hide"))
        for made in (self.new, self.hide_it, self.delete):
            made.setEnabled(query is not None)
        solid = solid_of(querying.terms)
        self._rows.setEnabled(solid is not None)
        self._mesh.setEnabled(bool(solid and solid.space))

    def _toggle(self) -> None:
        if query := self._querying.query:
            self._querying.change("show query" if query.hidden else "hide query", hidden=not query.hidden)

    def _export_rows(self) -> None:
        query, runner, outcome = self._querying.query, self.workspace.runner, self.workspace.outcome
        if query and runner and outcome:
            steps = each(partial(step_asked, query), runner.results(outcome.result))

            def write(path: Path) -> list[str]:
                return write_selected(steps, query.expression, query.interval, path)[2]

            write_file(self.main, "Export the rows", f"{slug(query.name)}.csv", _kinds("Tables", TABLE_WRITERS), write)

    def _export_mesh(self) -> None:
        query, selector, solid = self._querying.query, self._querying.selector, solid_of(self._querying.terms)
        if query and selector and solid:
            write = partial(write_mesh, solid, selector.result.model)
            write_file(self.main, "Export the mesh", f"{slug(query.name)}.glb", _kinds("Meshes", MESH_WRITERS), write)


def _kinds(title: str, forms: Mapping[str, object]) -> str:
    return f"{title} ({' '.join(f'*.{form}' for form in forms)})"
