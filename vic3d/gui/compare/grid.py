"""Up to four panes with one camera, under the switches for what is marked in them."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QGridLayout

from vic3d.gui.compare.desk import Desk, Part
from vic3d.gui.compare.pane import PaneView
from vic3d.gui.parts import load
from vic3d.gui.view3d import View3D
from vic3d.gui.widgets.basic import Line, column, row, tip, tool_button
from vic3d.readers.names import counted
from vic3d.scene.compared import Pane
from vic3d.workspace.frame import Look
from vic3d.workspace.showing import MOST_PANES

_SWITCHES = {
    "disputes": ("Disputed rows", "In each pane, ring the rows that it puts in another cluster than the first does"),
    "count_noise": ("Noise too", "A row is also disputed when only one of the two calls it noise"),
    "centres": ("Centres", "Mark each cluster's centre, and outline a Gaussian at two standard deviations"),
}
_HEADER = 45


class Grid(Part):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.panes = [PaneView(desk) for _ in range(MOST_PANES)]
        self.switches = {name: QCheckBox(title) for name, (title, _) in _SWITCHES.items()}
        for name, switch in self.switches.items():
            switch.setToolTip(tip(_SWITCHES[name][1]))
            switch.clicked.connect(partial(self._switch, name))
        self.summary, self.select = Line("muted"), tool_button("", "", self._select, "Pick them")
        self.summary.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        export = tool_button(
            "export", "Write every method's labels, the scores and a picture", self._export, "Save all"
        )
        line, bar = row(*self.switches.values(), self.summary, self.select, export, spacing=14), QFrame()
        line.setStretchFactor(self.summary, 1)
        line.setContentsMargins(8, 4, 4, 4)
        bar.setProperty("role", "tabs")
        bar.setLayout(line)
        self._cells = QGridLayout()
        self._cells.setSpacing(1)
        whole = column(bar, self._cells, spacing=0)
        whole.setStretch(1, 1)
        self.setLayout(whole)
        self._shape = 0, 0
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
            self._load(view.view, view.fill(entry, settings.exported))
        for unused in self.panes[len(entries) :]:
            self._load(unused.view, None)
        for name, switch in self.switches.items():
            switch.setChecked(getattr(showing, name))
        self.desk.detail = self.panes[0].view.detail
        self._summarise()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._turn_as_main()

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

    def _load(self, view: View3D, pane: Pane | None) -> None:
        before, drawing = view.drawing, pane.drawing if pane else None
        if drawing is before:
            return
        # A view fits itself to its first drawing, which must not turn the others.
        with QSignalBlocker(view):
            view.draw(drawing, pane.rough if pane else None)
            if drawing and (before is None or before.box.dimensions != drawing.box.dimensions):
                others = (one.view for one in self.shown.values() if one.view is not view)
                alike = (one for one in others if one.drawing and one.drawing.box == drawing.box)
                view.follow(leader) if (leader := next(alike, None)) else view.face(self.main.view)

    def _lead(self, leader: View3D) -> None:
        for pane in self.panes:
            if pane.view is not leader:
                pane.view.follow(leader)
        with QSignalBlocker(self.main.view):
            self.main.view.face(leader)

    def _turn_as_main(self) -> None:
        """The View menu turns the main view, which these panes stand in for."""
        for pane in self.panes if self.isVisible() else ():
            with QSignalBlocker(pane.view):
                pane.view.face(self.main.view)

    def _summarise(self) -> None:
        spread, picked = self.desk.spread, self.workspace.look.picked
        first = next(iter(spread.disputed), None) if spread else None
        disputed = int(np.count_nonzero(spread.disputed[first])) if spread and first else 0
        if spread and len(picked) == 1:
            labels = {name: int(spread.comparison[name].labels[picked[0]]) for name in spread.panes}
            said = (f"{name} {'noise' if label < 0 else label}" for name, label in labels.items())
            self.summary.setText(f"Row {picked[0] + 1:,}: {', '.join(said)}")
        elif len(picked):
            self.summary.setText(f"{counted(len(picked), 'row')} picked")
        elif spread and first:
            outcome = spread.comparison[first]
            rows = f"{counted(disputed, 'row')} ({disputed / len(outcome.fit.labels):.1%})"
            verdict = f"differ from {outcome.title} on {rows}" if disputed else f"agree with {outcome.title}"
            self.summary.setText(f"The others {verdict}{'' if self.desk.showing.count_noise else ', noise aside'}")
        else:
            self.summary.clear()
        self.select.setText("Clear" if len(picked) else "Pick them")
        self.select.setVisible(bool(len(picked) or disputed))

    def _export(self) -> None:
        load("compare.exporting:export")(self.main)

    def _switch(self, name: str, *_: object) -> None:
        self.desk.show(self.desk.showing, **{name: self.switches[name].isChecked()})

    def _select(self) -> None:
        spread = self.desk.spread
        disputed = (
            next(iter(spread.disputed.values()), None) if spread and not len(self.workspace.look.picked) else None
        )
        self.workspace.set_look(picked=Look().picked if disputed is None else np.flatnonzero(disputed))
