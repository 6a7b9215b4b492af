"""Up to four panes with one camera, under the switches for what is marked in them."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QGridLayout

from vic3d.gui.compare.desk import Desk, Part
from vic3d.gui.compare.pane import PaneView
from vic3d.gui.parts import load
from vic3d.gui.view3d import View3D
from vic3d.gui.widgets.basic import Line, column, row, tip, tool_button
from vic3d.readers.names import counted
from vic3d.scene.compared import Pane
from vic3d.scene.steering import screen_axes
from vic3d.workspace.frame import Look
from vic3d.workspace.showing import MOST_PANES

_SWITCHES = {
    "disputes": ("Disputed rows", "Ring the rows that the methods shown put in clusters that do not correspond"),
    "count_noise": ("Noise too", "A row is also disputed when only some of the methods call it noise"),
    "centres": ("Centres", "Mark each cluster's centre, and outline a Gaussian at two standard deviations"),
}
_HEADER = 45


class Grid(Part):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.panes = [PaneView(desk) for _ in range(MOST_PANES)]
        self.switches = {name: QCheckBox(title, toolTip=tip(hint)) for name, (title, hint) in _SWITCHES.items()}
        for name, switch in self.switches.items():
            switch.clicked.connect(partial(self._switch, name))
        self.summary, self.select = Line("muted"), tool_button("", "", self._select, "Pick them")
        self.summary.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        export = tool_button(
            "export", "Write every method's labels, the scores and a picture", self._export, "Comparison"
        )
        line, bar = row(*self.switches.values(), self.summary, self.select, export, spacing=14), QFrame()
        line.setStretchFactor(self.summary, 1)
        line.setContentsMargins(8, 4, 4, 4)
        bar.setProperty("role", "tabs")
        bar.setLayout(line)
        self._cells = QGridLayout(spacing=1)
        whole = column(bar, self._cells, spacing=0)
        whole.setStretch(1, 1)
        self.setLayout(whole)
        self._shape = 0, 0
        self._loaded: dict[PaneView, Pane | None] = {}
        self._leader: View3D | None = None
        for pane in self.panes:
            self._cells.addWidget(pane)
            pane.hide()
            pane.view.turned.connect(partial(self._lead, pane.view))
        desk.drawn.connect(self._changed)
        self.main.view.turned.connect(self._turn_as_main)

    @property
    def shown(self) -> dict[str, PaneView]:
        return {pane.name: pane for pane in self.panes[: self._shape[0]]}

    def refresh(self) -> None:
        settings, showing = self.desk.settings, self.desk.showing
        if not settings:
            return
        entries = [entry for entry in settings.entries if entry.name in showing.names]
        self._arrange(len(entries))
        for view, entry in zip(self.panes, entries, strict=False):
            self._load(view, view.fill(entry, settings.exported))
        for name, switch in self.switches.items():
            switch.setChecked(getattr(showing, name))
        self.desk.detail = self.panes[0].view.detail
        self._summarise()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange(self._shape[0])

    def _arrange(self, count: int) -> None:
        """In whichever number of columns makes the pictures largest."""

        def size(across: int) -> float:
            return min(self.width() / across / 1.1, self.height() / math.ceil(count / across) - _HEADER)

        across = max((one for one in range(1, count + 1) if one != 3 or count == 3), key=size, default=1)
        if (count, across) == self._shape:
            return
        self._shape = count, across
        for index, pane in enumerate(self.panes):
            self._cells.removeWidget(pane)
            self._cells.addWidget(pane, *divmod(index, across))
            pane.setVisible(index < count)
            self._cells.setColumnStretch(index, index < across)
            self._cells.setRowStretch(index, index * across < count)

    def _load(self, holder: PaneView, pane: Pane | None) -> None:
        if pane is None or pane is self._loaded.get(holder):
            return
        self._loaded[holder], view, leader = pane, holder.view, self._leader
        # A view fits itself to its first drawing, which must not turn the others.
        with QSignalBlocker(view):
            view.draw(pane.drawing, pane.rough)
        led = leader.scene.drawing if leader else None
        if leader and led and led.box.dimensions == pane.drawing.box.dimensions:
            if view.scene.viewpoint != leader.scene.viewpoint:
                view.follow(leader)
        else:
            self._leader = view

    def _lead(self, leader: View3D) -> None:
        self._leader = leader
        for pane in self.panes:
            if pane.view is not leader:
                pane.view.follow(leader)

    def _turn_as_main(self) -> None:
        """The View menu turns the main view, which these panes stand in for."""
        if self.isVisible():
            self.panes[0].view.fit(tuple(screen_axes(self.main.view.scene.camera)[2]))

    def _summarise(self) -> None:
        spread, picked = self.desk.spread, self.workspace.look.picked
        disputed = int(np.count_nonzero(spread.disputed)) if spread and spread.disputed is not None else None
        if spread and len(picked) == 1:
            labels = {name: int(spread.comparison[name].labels[picked[0]]) for name in spread.panes}
            said = (f"{name} {'noise' if label < 0 else label}" for name, label in labels.items())
            self.summary.setText(f"Row {picked[0] + 1:,}: {', '.join(said)}")
        elif len(picked):
            self.summary.setText(f"{counted(len(picked), 'row')} picked")
        elif spread and disputed:
            share = disputed / np.count_nonzero(spread.comparison.result.used)
            self.summary.setText(f"They disagree on {counted(disputed, 'row')} ({share:.1%})")
        else:
            self.summary.setText("They agree on every row" if disputed == 0 else "")
        self.select.setText("Clear" if len(picked) else "Pick them")
        self.select.setEnabled(bool(len(picked) or disputed))

    def _export(self) -> None:
        load("compare.exporting:export")(self.main)

    def _switch(self, name: str, *_: object) -> None:
        self.desk.show(**{name: self.switches[name].isChecked()})

    def _select(self) -> None:
        spread = self.desk.spread
        disputed = spread.disputed if spread and not len(self.workspace.look.picked) else None
        self.workspace.set_look(picked=Look().picked if disputed is None else np.flatnonzero(disputed))
