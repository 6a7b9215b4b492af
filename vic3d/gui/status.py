"""The status bar: what the result is, and what is being worked out."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from vic3d.gui.widgets.basic import Line, label, tip
from vic3d.workspace.workspace import Workspace

_PATIENCE_MS = 300
"""Work that is done sooner is not announced, or the bar would flicker all through a drag."""


class Status(QStatusBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workspace, self._stage = workspace, ""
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
        model, count = outcome.frame.result.model, len(frame.clusters)
        self.summary.setText(
            f"{count:,} cluster{'s' * (count != 1)}  ·  {frame.enclosed:.0%} of {model.rows:,} rows inside   "
        )
        notes = list(model.notes)
        if self._workspace.runner and not self._workspace.runner.whole:
            notes.insert(0, f"The solids are of all rows; the points are a sample of {len(outcome.frame.order):,}.")
        self.notes.setText(" ".join(notes))
        self.notes.setToolTip(tip("\n".join(notes)))
