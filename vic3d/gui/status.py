"""The status bar: what the result is, and what is being worked out."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from vic3d.gui.widgets.basic import Line, label, tip
from vic3d.pipeline.notes import NO_CLUSTERS
from vic3d.readers.names import counted
from vic3d.workspace.workspace import Workspace

_PATIENCE_MS = 300
"""Work that is done sooner is not announced, or the bar would flicker all through a drag."""


def summary_of(clusters: int, enclosed: float, rows: int) -> str:
    """Rounding never makes the share all or none."""
    share = "over 99%" if 0.99 < enclosed < 1 - 1e-9 else "under 1%" if 0 < enclosed < 0.01 else f"{enclosed:.0%}"
    return f"{counted(clusters, 'cluster')}  ·  {share} of {counted(rows, 'row')} inside"


class Status(QStatusBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workspace, self._stage = workspace, ""
        self._stand_in = ""
        self.summary, self.notes, self.stage, self._bar = label(), Line("muted"), label(role="muted"), QProgressBar()
        self._bar.setRange(0, 0)
        self._bar.setFixedWidth(90)
        self._bar.hide()
        self.setContentsMargins(8, 0, 8, 0)
        self.addWidget(self.summary)
        self.addWidget(self.notes, 1)
        self.addPermanentWidget(self.stage)
        self.addPermanentWidget(self._bar)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)
        workspace.listen("stage", self.working)
        workspace.listen("frame", self._describe)

    def working(self, stage: str) -> None:
        """Name what the workers are doing. It is shown if it takes a while, until they are idle."""
        self._stage = stage
        if not self._timer.isActive():
            self._timer.start(_PATIENCE_MS)

    def stand_in(self, summary: str) -> None:
        """A page that shows other clusters than the workspace's sums them up itself, until it gives ""."""
        self._stand_in = summary
        self._describe()

    def _tick(self) -> None:
        frame = self._workspace.frame
        busy = not self._workspace.idle and (frame is None or frame.settled)
        self.stage.setText(f"{self._stage}…" if busy else "")
        self._bar.setVisible(busy)
        if self._workspace.idle:
            self._timer.stop()
        else:
            self._timer.start(_PATIENCE_MS // 6 if busy else _PATIENCE_MS)

    def _describe(self) -> None:
        frame, outcome = self._workspace.frame, self._workspace.outcome
        if self._bar.isVisible() and frame:
            self._stage = "Drawing"
        if frame is None or outcome is None:
            self.summary.clear()
            self.notes.clear()
            return
        model = outcome.frame.result.model
        summary = summary_of(len(frame.clusters), frame.enclosed, model.rows)
        if frame.result.table is not outcome.frame.result.table:
            summary = f"Estimated on a sample: {summary}"
        self.summary.setText(f"{self._stand_in or summary}   ")
        # The line is cut short where the bar ends, so the verdict goes first.
        notes = [note for note in model.notes if note != NO_CLUSTERS]
        if NO_CLUSTERS in model.notes and not self._stand_in:
            notes.insert(0, NO_CLUSTERS)
        if self._workspace.runner and not self._workspace.runner.whole:
            notes.insert(0, f"The solids are of all rows; the points are a sample of {len(outcome.frame.order):,}.")
        self.notes.setText(" ".join(notes))
        self.notes.setToolTip(tip("\n".join(notes)))
