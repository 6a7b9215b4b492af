"""The rows, as points."""

from dataclasses import dataclass

import numpy as np
from vtkmodules.vtkRenderingCore import vtkRenderer

from vic3d.scene.actors import DIMMED, MARKED, NOISY, PLAIN, add_actor, fill, set_uniforms
from vic3d.scene.colouring import Colouring, Legend
from vic3d.scene.layer import Bulky, Subject, span
from vic3d.scene.themes import THEMES, fractions
from vic3d.workspace.frame import Look

_WHILE_MOVING = 30_000
_AT_REST = 5_000_000
"""More points than this have no pixels left to show in."""


@dataclass(frozen=True, eq=False)
class Points:
    rows: np.ndarray
    positions: np.ndarray
    paint: np.ndarray
    legend: Legend


def point_size(count: int) -> float:
    """In pixels: large for a few points, and smaller as they crowd."""
    return float(np.clip(7.5 * (300 / max(count, 1)) ** 0.26, 1, 8))


class PointsLayer(Bulky):
    def __init__(self, renderer: vtkRenderer) -> None:
        super().__init__(renderer)
        self.actor, self._count = add_actor(renderer, "points"), 0

    @staticmethod
    def prepare(subject: Subject) -> Points:
        frame, look = subject.frame, subject.look
        rows = frame.order[: subject.allowance(_WHILE_MOVING) or _AT_REST]
        made_from = frame, len(rows), look.points, look.noise, look.colour_by, look.chosen, look.picked.tobytes()
        return subject.reuse("points", made_from, lambda: _points(subject, rows))

    @staticmethod
    def load_of(prepared: Points) -> float:
        return len(prepared.rows) / _WHILE_MOVING

    def load(self, prepared: Points) -> None:
        self.load_part(prepared, 0, 1)

    def load_part(self, prepared: Points, part: int, parts: int) -> None:
        self._count = len(prepared.rows)
        some = span(self._count, part, parts)
        fill(
            self.actor, prepared.positions[some], np.arange(some.stop - some.start)[:, None], paint=prepared.paint[some]
        )

    def style(self, look: Look, pixel: float) -> None:
        theme, size = THEMES[look.theme], point_size(self._count) * look.point_size * pixel
        set_uniforms(self.actor, "vertex", pointSize=size, background=fractions(theme.background))
        set_uniforms(self.actor, "fragment", pointSize=size, highlight=fractions(theme.text))


def _points(subject: Subject, rows: np.ndarray) -> Points:
    frame, look = subject.frame, subject.look
    shown = np.array([not cluster.hidden for cluster in frame.clusters.items] + [look.noise]) & look.points
    rows = rows[shown[frame.result.step_labels[rows]]]
    colouring, paint = Colouring.of(frame, look.colour_by, rows), np.empty((len(rows), 4), np.uint8)
    paint[:, :3] = colouring.colours[colouring.codes]
    paint[:, 3] = np.where(colouring.codes < 0, NOISY, PLAIN)
    if look.chosen:
        paint[~np.isin(frame.result.step_labels[rows], look.chosen), 3] = DIMMED
    if frame.settled and len(look.picked):
        paint[np.isin(rows, look.picked, kind="table"), 3] = MARKED
    return Points(rows, subject.box.rows_in_scene(frame, rows), paint, colouring.legend)
