"""A dialog whose main button starts long work on the exact result, shows its progress, and can stop it."""

import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtWidgets import QDialog, QLayout, QProgressBar

from vic3d.comparison.child import CancelledError
from vic3d.errors import UserError
from vic3d.gui.widgets.basic import Line, button, column, holding, label, row
from vic3d.workspace.engine import Outcome
from vic3d.workspace.workspace import Workspace

if TYPE_CHECKING:
    from vic3d.gui.window import Window

T = TypeVar("T")


def when_exact(workspace: Workspace, then: Callable[[Outcome], object]) -> None:
    """Go on with the result of the recipe as it now is, once that has been worked out."""
    outcome = workspace.outcome
    if outcome and outcome.recipe == workspace.recipe:
        then(outcome)
    elif workspace.worker.idle:
        workspace.complain(UserError("There is no result yet. Choose columns that can be clustered."))
    else:
        workspace.worker.submit(then, lambda: None, lambda _: when_exact(workspace, then), workspace.complain)


class TaskDialog(QDialog):
    """It is modal, so the result cannot change under the work."""

    def __init__(self, main: "Window", outcome: Outcome, title: str) -> None:
        super().__init__(main)
        self.main, self.outcome = main, outcome
        self._worker, self._stopped = main.workspace.new_worker("exports"), threading.Event()
        self.finished.connect(lambda: self._worker.close())
        self.setWindowTitle(title)

    def lay_out(self, form: QLayout, verb: str, start: Callable[[], None]) -> None:
        self._form, self.problem, self.stage, self._bar = (
            holding(form),
            label(role="warning", wrap=True),
            Line("muted"),
            QProgressBar(),
        )
        self.start, self.cancel = button(verb, start), button("Cancel", self.reject)
        self.start.setProperty("role", "primary")
        self.start.setDefault(True)
        self._bar.setRange(0, 0)
        self._bar.setFixedWidth(90)
        self.problem.setMinimumWidth(1)
        last = row(self._bar, self.stage, self.cancel, self.start)
        last.setStretchFactor(self.stage, 1)
        self.setLayout(column(self._form, self.problem, None, last, spacing=10, margin=16))
        self._set_working(False)

    def run(self, work: Callable[[], T], done: Callable[[T], None]) -> None:
        def finished(found: T) -> None:
            self.accept()
            done(found)

        self._stopped.clear()
        self._set_working(True)
        self._worker.submit("task", work, finished, self.refuse)

    def report(self, stage: str) -> None:
        """On the worker's thread, where it ends the work if the user has stopped it."""
        if self._stopped.is_set():
            raise CancelledError
        self.main.workspace.deliver(partial(self.stage.setText, f"{stage}…"))

    def refuse(self, error: Exception) -> None:
        self._set_working(False)
        if isinstance(error, UserError):
            self.problem.setText(str(error)[:900])
            self.problem.show()
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
        elif not isinstance(error, CancelledError):
            self.reject()
            self.main.workspace.complain(error)

    def reject(self) -> None:
        """The dialog stays until the work has ended and cleared its drafts away."""
        if self._worker.idle:
            super().reject()
        else:
            self._stopped.set()
            self.stage.setText("Stopping…")

    def _set_working(self, working: bool) -> None:
        self._form.setEnabled(not working)
        self.start.setEnabled(not working)
        self.cancel.setText("Stop" if working else "Cancel")
        self._bar.setVisible(working)
        self.problem.hide()
        self.stage.clear()
