"""How two solids in the same axes stand to each other: the gap between them, and their overlap."""

from dataclasses import dataclass

import numpy as np

from vic3d.core.algebra import Intersection
from vic3d.core.distance import Surface
from vic3d.core.solids import Solid

_FIRST_LOOK = 200


@dataclass(frozen=True)
class Gap:
    distance: float
    """Between the nearest points of the surfaces; 0 if the solids meet, and infinite if one is empty."""
    unit: str
    """ "the axes' units", or "bandwidths" where those differ from axis to axis."""


@dataclass(frozen=True)
class Overlap:
    volume: float
    """In the axes' units."""
    share: float
    """Of the volume of their union: Jaccard's index."""


def gap(one: Solid, other: Solid) -> Gap:
    """The shortest distance from one solid to another."""
    both = _meeting(one, other)
    one, other = (solid.placed(both.space) if both.space else solid for solid in (one, other))
    near, far = one.surface, Surface(other.mesh, one.unit) if (one.unit != other.unit).any() else other.surface
    if not (len(near.points) and len(far.points)):
        return Gap(np.inf, one.distance_unit)
    from_near, from_far = _at_least(near.points / near.unit, far.points / near.unit)
    parted = from_near.min() > 0 and one.bounded and other.bounded
    if not parted and (other.contains(near.points).any() or one.contains(far.points).any()):
        return Gap(0.0, one.distance_unit)
    # A search without a limit is slow from far away, so a few vertices set one first.
    first = near.points[[from_near.argmin()]] if parted else near.points[:: len(near.points) // _FIRST_LOOK + 1]
    least = far.distances(first).min()
    for start, end, bound in (near, far, from_near), (far, near, from_far):
        least = end.distances(start.points[bound < least], least).min(initial=least)
    return Gap(float(least), one.distance_unit)


def overlap(one: Solid, other: Solid) -> Overlap:
    """What two solids have in common."""
    both = _meeting(one, other)
    # The union is meshed as the intersection is, so that a solid overlaps itself wholly.
    return Overlap(both.volume, min(both.volume / (one | other).volume, 1.0) if both.volume > 0 else 0.0)


def _at_least(near: np.ndarray, far: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """No point of either set is closer than this to the other's hull, judged along the line between their centres."""
    line = far.mean(axis=0) - near.mean(axis=0)
    line /= np.linalg.norm(line) or 1
    before, beyond = near @ line, far @ line
    return beyond.min() - before, beyond - before.max()


def _meeting(one: Solid, other: Solid) -> Intersection:
    both = Intersection.of(one, other)
    both.check_axes()
    return both
