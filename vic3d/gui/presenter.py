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
        self._memo = Memo()
        workspace.listen("frame", self._ask)
        workspace.listen("look", self._ask)

    def _ask(self) -> None:
        if frame := self._workspace.frame:
            work = partial(self._prepare, frame, self._workspace.look)
            self._worker.submit("drawing", work, self._show, self._workspace.complain)

    def _prepare(self, frame: Frame, look: Look) -> Drawing:
        return Drawing.of(frame, look, None if frame.settled else 1, self._memo)

    def _show(self, drawing: Drawing) -> None:
        self._view.draw(drawing)
        self.drawn.emit()
