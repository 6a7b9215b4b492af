"""Keeping the main view in step with the workspace."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from vic3d.gui.view3d import View3D
from vic3d.pipeline.stages import Memo
from vic3d.scene.scene import Drawing
from vic3d.workspace.frame import Frame, Look
from vic3d.workspace.workspace import Workspace


class Presenter(QObject):
    drawn = Signal()
    """The view has been given a new drawing, whose box may differ from the last one's."""

    def __init__(self, workspace: Workspace, view: View3D) -> None:
        super().__init__(view)
        self._workspace, self._view, self._worker = workspace, view, workspace.new_worker("drawings")
        self._memo, self._draft_memo = Memo(), Memo()
        self._asked, self._shown, self._detail = 0, 0, 1.0
        self._axes: tuple = ()
        self.frame: Frame | None = None
        """The one that the view shows."""
        workspace.listen("frame", self._ask)
        workspace.listen("look", self._ask)
        view.rendered.connect(self._keep_pace)

    def _ask(self) -> None:
        workspace, frame = self._workspace, self._workspace.frame
        self._asked, self._detail = self._asked + 1, self._view.detail
        show = partial(self._show, self._asked, frame)
        if frame is None:
            self._memo, self._draft_memo, self._axes = Memo(), Memo(), ()
            show((None, None))
        elif frame.settled:
            work = partial(_still, frame, workspace.look, self._detail, self._memo)
            self._worker.submit("drawing", work, show, workspace.complain)
        else:
            # On the drafts' own thread, which so never works out more of them than can be drawn.
            work = partial(_moving, frame, workspace.look, self._detail, self._draft_memo)
            workspace.worker.submit("drawing", work, show, workspace.complain)

    def _show(self, asked: int, frame: Frame | None, drawings: tuple[Drawing | None, Drawing | None]) -> None:
        if asked < self._shown:
            return
        self._shown, self.frame = asked, frame
        self._view.draw(*drawings)
        if frame and frame.settled and drawings[0]:
            axes = self._workspace.path, drawings[0].box.axes
            if axes != self._axes:
                self._view.refit(afresh=not self._axes)
            self._axes = axes
        self.drawn.emit()

    def _keep_pace(self) -> None:
        """When pictures prove quicker or slower than was thought, the camera gets another rough drawing."""
        frame, changed = self.frame, not 0.7 < self._view.detail / self._detail < 1.42
        if changed and frame and frame.settled and self._shown == self._asked:
            self._detail = self._view.detail
            work = partial(Drawing.of, frame, self._workspace.look, self._detail, self._memo)
            self._worker.submit("rough", work, partial(self._roughen, self._asked), self._workspace.complain)

    def _roughen(self, asked: int, rough: Drawing) -> None:
        if asked == self._shown:
            self._view.set_rough(rough)


def _still(frame: Frame, look: Look, detail: float, memo: Memo) -> tuple[Drawing, Drawing | None]:
    drawing = Drawing.of(frame, look, None, memo)
    return drawing, Drawing.of(frame, look, detail, memo) if drawing.load > detail else None


def _moving(frame: Frame, look: Look, detail: float, memo: Memo) -> tuple[Drawing, Drawing | None]:
    return Drawing.of(frame, look, detail, memo), None
