"""A method's centres, with their trails and ellipsoids, as lines in the scene's units."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from vic3d.comparison.outcome import Outcome
from vic3d.pipeline import Model
from vic3d.scene.box import Box
from vic3d.scene.scene import Scene
from vic3d.scene.steering import screen_axes

_DEVIATIONS = 2
_TURN = np.linspace(0, 2 * np.pi, 49)[:, None]
_MOST_CENTRES = 200
_MOST_IN_TRAIL = 60
_NEIGHBOURS = 9


@dataclass(frozen=True, eq=False)
class Centre:
    colour: str
    trail: np.ndarray
    """(n, 3): where it has been, and last where it is."""
    rings: Sequence[np.ndarray] = ()
    """The principal sections of its ellipsoid."""


def centres_of(outcome: Outcome, colours: Sequence[str], model: Model, box: Box, step: int | None) -> list[Centre]:
    """At the end, or at a step of the iterations. A view of other columns than the method had cannot show any."""
    if outcome.fit.centres is None or outcome.space.inputs != model.inputs:
        return []
    view = model.projection
    steps = [None] if step is None else np.unique(np.linspace(0, step, _MOST_IN_TRAIL).round()).astype(int).tolist()
    trails = np.stack([np.asarray(outcome.centres(view, one)) for one in steps], axis=1)
    shapes = outcome.ellipsoids(view, step)
    centres = []
    for number, trail in enumerate(trails[:_MOST_CENTRES]):
        sections = () if shapes is None else combinations(_DEVIATIONS * shapes[number], 2)
        rings = [box.to_scene(trail[-1] + np.cos(_TURN) * one + np.sin(_TURN) * other) for one, other in sections]
        centres.append(Centre(colours[number], box.to_scene(trail), rings))
    return centres


def place_under(scene: Scene, at: tuple[float, float], size: tuple[int, int]) -> np.ndarray:
    """The point of the scene that is drawn at a place on the screen, as far away as the rows drawn nearest to it."""
    assert scene.drawing
    drawn, axes = scene.drawing.points.positions.astype(float), screen_axes(scene.camera)
    drawn = drawn if len(drawn) else np.zeros((1, 3))
    near = drawn[np.argsort(np.hypot(*(scene.project(drawn, size) - at).T))[:_NEIGHBOURS]]
    start = near[np.argsort(near @ axes[2])[len(near) // 2]]
    here, right, up = scene.project(start + np.vstack([np.zeros(3), axes[:2]]), size)
    return start + np.linalg.solve(np.column_stack([right - here, up - here]), at - here) @ axes[:2]
