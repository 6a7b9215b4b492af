"""The Row tab: every cell of a clicked row."""

from typing import TYPE_CHECKING

import numpy as np

from vic3d.gui.data.grid import cell_at, cluster_of
from vic3d.gui.panel import MARGIN, Panel
from vic3d.gui.widgets.basic import Line, column, holding, label, row, tool_button
from vic3d.gui.widgets.table import DataTable

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_MOST_CELLS = 2000


class RowPanel(Panel):
    follows = ("frame", "look")

    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self._picked, self._at = np.arange(0), 0
        self.title, self.place, self.cells = Line("heading"), label(role="muted"), DataTable()
        self.hint = label("Click a point, or a line of the Rows tab, to see all that row's cells.", "muted", wrap=True)
        before = tool_button("left", "The picked row before this", lambda: self._turn(-1))
        after = tool_button("right", "The next picked row", lambda: self._turn(1))
        self._turning = holding(row(before, self.place, after, spacing=2))
        top = row(self.title, self._turning)
        top.setStretchFactor(self.title, 1)
        self._body = holding(column(top, self.cells))
        layout = column(self.hint, self._body, None, margin=MARGIN)
        layout.setStretchFactor(self._body, 1)
        self.setLayout(layout)

    def refresh(self) -> None:
        outcome, frame, picked = self.workspace.outcome, self.workspace.frame, self.workspace.look.picked
        if frame and not frame.settled:
            return
        if picked is not self._picked:
            self._picked, self._at = picked, 0
        shown = outcome is not None and len(picked) > 0
        self.hint.setVisible(not shown)
        self._body.setVisible(shown)
        if outcome and shown:
            result, number = outcome.frame.result, int(picked[self._at])
            sample = " of the sample" * (len(result.table) < result.table.all_rows)
            self.title.setText(f"Row {number + 1:,}{sample}  ·  {cluster_of(result, number)[0]}")
            self.place.setText(f"{self._at + 1:,} / {len(picked):,}")
            self._turning.setVisible(len(picked) > 1)
            names = result.table.columns[:_MOST_CELLS]
            self.cells.fill({"Column": names, "Value": [cell_at(result.table, name, number) for name in names]})
            self.cells.setColumnWidth(
                0, min(max(map(self.fontMetrics().horizontalAdvance, [*names[:60], "Column"])) + 18, 140)
            )
            self.cells.stretch(1)

    def _turn(self, by: int) -> None:
        self._at = (self._at + by) % len(self._picked)
        self.refresh()
