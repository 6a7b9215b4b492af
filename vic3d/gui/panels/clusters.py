"""The table of clusters, and the buttons that edit them."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QToolButton

from vic3d.gui.cluster_commands import edit
from vic3d.gui.panel import MARGIN, Panel
from vic3d.gui.widgets.basic import Line, column, heading
from vic3d.gui.widgets.table import Cells, DataTable, cell_text
from vic3d.workspace.edits import styled
from vic3d.workspace.frame import Frame
from vic3d.workspace.measures import Measures

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_BUTTONS = ("Recolour…", "Hide or show", "Merge", "Split", "Mark as noise", "Drill down")
_HINTS = {
    "Name": "Double-click a name to change it",
    "Rows": "Inside the cluster's solid, and, unless the table is too large to hold, any noise given to it",
    "Volume": "In the axes' units; an area or a length if there are fewer than three",
    "Evidence": "How far the peak stands out, in standard deviations of sampling noise. Under 3 may be chance.",
}


class ClustersPanel(Panel):
    follows = ("frame", "look")

    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self._worker = self.workspace.new_worker("measures")
        self._listed: Frame | None = None
        self.table, self.footer = DataTable(_HINTS, editable=True), Line("muted")
        self.buttons = {title: QToolButton() for title in _BUTTONS}
        for title, made in self.buttons.items():
            made.setDefaultAction(main.menus.actions[title])
        self.table.chosen.connect(lambda numbers: self.workspace.set_look(chosen=tuple(numbers)))
        self.table.edited.connect(self._rename)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._offer_menu)
        layout = column(heading("Clusters", *self.buttons.values()), self.table, self.footer, spacing=4)
        layout.setContentsMargins(MARGIN, 4, MARGIN, 6)
        self.setLayout(layout)
        self._list(None, None)
        self.table.stretch()
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)

    def refresh(self) -> None:
        frame = self.workspace.frame
        if frame is not self._listed:
            self._listed = frame
            self._list(frame, None)
            if frame and frame.settled:
                measured = partial(self._measured, frame)
                self._worker.submit("measures", partial(Measures.of, frame), measured, self.workspace.complain)
        self.table.select(self.workspace.look.chosen)

    def rename(self, number: int) -> None:
        self.table.edit(self.table.index_of(number))

    def _measured(self, frame: Frame, measures: Measures) -> None:
        if frame is self._listed:
            self._list(frame, measures)
            self.table.select(self.workspace.look.chosen)

    def _list(self, frame: Frame | None, measures: Measures | None) -> None:
        items, outcome = frame.clusters.items if frame else (), self.workspace.outcome
        blank, drilled = [None] * len(items), measures.drilled if measures else set()
        # A draft may be of a sample.
        times = outcome.frame.result.model.rows / frame.result.model.rows if frame and outcome else 1
        columns: dict[str, Cells] = {
            "Name": [one.name + " ›" * (number in drilled) for number, one in enumerate(items)],
            "Rows": measures.rows if measures else [round(one.rows * times) for one in items],
            "Volume": measures.volumes if measures else blank,
            "Evidence": measures.evidence if measures else blank,
        }
        self.table.fill(columns, [one.colour for one in items], [one.hidden for one in items])
        if measures or frame is None:
            self._fit_columns(columns)
        outside = round((frame.result.model.rows - sum(one.rows for one in items)) * times) if frame else 0
        fate = (
            "outside, given to the nearest cluster"
            if self.workspace.step.cut.assign == "all"
            else "outside the solids, as noise"
        )
        self.footer.setText(f"{outside:,} {fate}" if frame else "")

    def _fit_columns(self, columns: dict[str, Cells]) -> None:
        """The names get all the room that the numbers leave."""
        for index, (title, cells) in list(enumerate(columns.items()))[1:]:
            width = max(map(self.table.fontMetrics().horizontalAdvance, [title, *map(cell_text, cells[:50])]))
            self.table.horizontalHeader().resizeSection(index, width + 12)

    def _rename(self, number: int, text: str) -> None:
        if name := text.removesuffix(" ›").strip():
            edit(self.main, partial(styled, name=name), "renaming", (number,))

    def _offer_menu(self, at: QPoint) -> None:
        self.main.menus.menus["Clusters"].popup(self.table.viewport().mapToGlobal(at))
