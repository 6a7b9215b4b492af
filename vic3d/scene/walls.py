"""The far walls of the box, ruled at the axes' ticks."""

import numpy as np
from vtkmodules.vtkRenderingCore import vtkRenderer

from vic3d.scene.actors import add_actor, fill
from vic3d.scene.box import Box, ticks
from vic3d.scene.layer import Layer, Subject
from vic3d.scene.themes import THEMES, fractions
from vic3d.workspace.frame import Look


def ticks_of(box: Box, axis: int) -> dict[float, str]:
    return ticks(box.low[axis], box.high[axis], 2 + 6 * box.half[axis])


def near_corner(renderer: vtkRenderer) -> np.ndarray:
    """For each axis, 1 or -1: the end that is towards the camera."""
    return np.where(np.array(renderer.GetActiveCamera().GetDirectionOfProjection()) > 0, -1, 1)


class WallsLayer(Layer):
    def __init__(self, renderer: vtkRenderer) -> None:
        super().__init__(renderer)
        self._rules, self._edges, self._shown = add_actor(renderer), add_actor(renderer), True
        self._drawn: tuple = ()
        self._box: Box | None = None

    @staticmethod
    def prepare(subject: Subject) -> Box:
        return subject.box

    def load(self, prepared: Box) -> None:
        self._box = prepared

    def style(self, look: Look, pixel: float) -> None:
        theme = THEMES[look.theme]
        for actor, colour in ((self._rules, theme.grid), (self._edges, theme.line)):
            actor.GetProperty().SetColor(fractions(colour))
            actor.GetProperty().SetLineWidth(max(1, int(pixel)))
            actor.SetVisibility(look.axes)
        self._drawn, self._shown = (self._drawn if look.axes else ()), look.axes

    def follow_camera(self) -> None:
        box, near = self._box, near_corner(self.renderer)
        if box is None or not self._shown or self._drawn == (box, *near):
            return
        self._drawn, half = (box, *near), np.array(box.half)
        rules, edges = [], []
        for wall in range(3) if box.dimensions == 3 else [2]:
            for axis, along in ((wall - 1, wall - 2), (wall - 2, wall - 1)):
                line = np.zeros((2, 3))
                line[:, wall], line[:, along] = -near[wall] * half[wall], (-half[along], half[along])
                step = np.eye(3)[axis]
                edges += [line + end * half[axis] * step for end in (-1, 1)]
                if axis % 3 < box.dimensions:
                    rules += [line + at * step for at in box.along(axis % 3, np.array([*ticks_of(box, axis % 3)]))]
        for actor, lines in ((self._rules, rules), (self._edges, edges)):
            fill(actor, np.array(lines, np.float32).reshape(-1, 3), np.arange(2 * len(lines)).reshape(-1, 2))
