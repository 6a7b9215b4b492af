"""The Scatter tab: the step's rows in any two columns, which picks the same rows as the 3-D picture."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QToolTip

from vic3d.gui.data.grid import cell_at, cluster_of
from vic3d.gui.data.plane import Plane
from vic3d.gui.panel import Panel
from vic3d.gui.widgets.basic import Choice, column, holding, label, row, tip
from vic3d.scene.scatter import Scatter
from vic3d.table import Table
from vic3d.workspace.frame import Frame

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_HELP = "Drag to pick rows.\nScroll to zoom.\nDouble-click to fit."


class ScatterPanel(Panel):
    follows = ("frame", "look")

    def __init__(self, main: "Window") -> None:
        super().__init__(main)
        self._asked: tuple | None = None
        self._framed: tuple | None = None
        self._chosen_in: Table | None = None
        self.axes = Choice(hint="The column from left to right"), Choice(hint="The column from bottom to top")
        self.plane = Plane(self.workspace)
        pairs = (row(label(name, "muted"), choice) for name, choice in zip("XY", self.axes, strict=True))
        side = holding(column(*pairs, None, label(_HELP, "muted")))
        side.setFixedWidth(150)
        layout = row(side, self.plane, spacing=8, margin=8)
        layout.setStretchFactor(self.plane, 1)
        self.setLayout(layout)
        for choice in self.axes:
            choice.activated.connect(self._chosen)
        self.plane.picked.connect(self._pick)
        self.plane.hovered.connect(self._explain)

    def refresh(self) -> None:
        frame, look = self.workspace.frame, self.workspace.look
        if frame and not frame.settled:
            return
        columns = self._columns(frame) if frame else None
        if frame is None or columns is None:
            self._asked = None
            self.plane.set_scatter(None)
        elif (asked := (frame, columns, look.chosen, look.colour_by, look.noise)) != self._asked:
            self._asked = asked
            self.workspace.study(
                "scatter", partial(Scatter.of, frame, look, columns), partial(self._show, asked, frame)
            )
        else:
            self.plane.paint_again()

    def _columns(self, frame: Frame) -> tuple[str, str] | None:
        """Until the user chooses, the first two that are clustered."""
        table, before = frame.result.table, [choice.value for choice in self.axes]
        names = [name for name in table.columns if table.kind(name) != "text"]
        used = [one.column for one in frame.result.model.inputs if one.category is None]
        wanted = before if table is self._chosen_in else list(dict.fromkeys([*used, *names])) * 2
        for index, choice in enumerate(self.axes):
            choice.offer(names)
            choice.value = wanted[index] if names else None
        return (wanted[0], wanted[1]) if names else None

    def _chosen(self) -> None:
        self._chosen_in = self.workspace.table
        self.refresh()

    def _show(self, asked: tuple, frame: Frame, scatter: Scatter) -> None:
        if asked is self._asked:
            framed = frame.result.rows, scatter.titles
            self.plane.dated = [frame.result.table.kind(name) == "date" for name in asked[1]]
            self.plane.set_scatter(scatter, fit=framed != self._framed)
            self._framed = framed

    def _pick(self, rows: np.ndarray, adding: bool) -> None:
        marked = np.zeros(len(self.workspace.table or ()), bool)
        marked[rows] = True
        marked[self.workspace.look.picked] |= adding
        self.workspace.set_look(picked=np.flatnonzero(marked))

    def _explain(self, number: int, at: QPoint) -> None:
        if outcome := self.workspace.outcome:
            result = outcome.frame.result
            cells = (f"{choice.value}: {cell_at(result.table, choice.value, number)}" for choice in self.axes)
            QToolTip.showText(
                at, tip("\n".join([f"Row {number + 1:,}  ·  {cluster_of(result, number)[0]}", *cells])), self
            )
