"""A method's centres, with their trails and ellipsoids, as lines in the scene's units."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from vic3d.comparison.outcome import Outcome
from vic3d.pipeline import Model
from vic3d.scene.box import Box

_DEVIATIONS = 2
_TURN = np.linspace(0, 2 * np.pi, 49)[:, None]
_MOST_CENTRES = 200
_MOST_IN_TRAIL = 60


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
