"""Where a query solid can be taken hold of, and what a drag there makes of it. All is in the axes' units."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from vic3d.core import primitives
from vic3d.core.lasso import Lasso
from vic3d.core.primitives import Cone, Cylinder, Ellipsoid, HalfSpace, Sphere
from vic3d.core.query_solid import Primitive
from vic3d.scene.placing import Placer

_PLACES = {"centre", "low", "high", "start", "end", "tip", "base", "point", "outline", "eye"}
"""The settings that move when their shape does."""
_ARM = 0.22
"""How far, in the scene, an arrow stands out from its shape."""
_MOST_CORNERS = 40


@dataclass(frozen=True, eq=False)
class Handle:
    kind: Literal["move", "slide", "size", "turn"]
    hint: str
    at: np.ndarray
    moved: Callable[[np.ndarray], Primitive]
    """The shape with this handle at another point. It may raise `UserError` for one that makes no shape."""
    along: np.ndarray | None = None
    """The line that it keeps to; without one it follows the pointer."""


def handles_of(shape: Primitive, placer: Placer) -> list[Handle]:
    """The first is at the centre."""
    centre = _centre(shape, placer)
    own = list(_own_handles(shape, centre, placer))

    def shifted(start: np.ndarray, to: np.ndarray) -> Primitive:
        names = [name for name in shape.settings() if name in _PLACES and getattr(shape, name) is not None]
        return shape.replace(**{name: placer.tidy(_points(shape, name) + to - start) for name in names})

    handles = [Handle("move", "Drag to move", centre, partial(shifted, centre))]
    reach = np.abs([handle.at - centre for handle in own] or [0 * centre]).max(axis=0) + _ARM / placer.scale
    for name, line in zip(placer.box.axes, np.diag(reach), strict=True):
        handles.append(
            Handle("slide", f"Drag to move along {name}", centre + line, partial(shifted, centre + line), line)
        )
    return handles + own


def _points(shape: Primitive, name: str) -> np.ndarray:
    """A lasso's outline may leave out its third coordinates."""
    points = np.array(getattr(shape, name))
    return np.pad(points, ((0, 0), (0, shape.dimensions - points.shape[1]))) if points.ndim == 2 else points


def _centre(shape: Primitive, placer: Placer) -> np.ndarray:
    if isinstance(shape, primitives.Box):
        return np.mean(_corners(shape, placer), axis=0)
    if isinstance(shape, Lasso):
        return _points(shape, "outline").mean(axis=0)
    ends = shape.settings()[: 2 if isinstance(shape, Cylinder | Cone) else 1]
    return np.mean([getattr(shape, name) for name in ends], axis=0)


def _corners(shape: primitives.Box, placer: Placer) -> np.ndarray:
    """An endless side is taken hold of at the wall."""
    corners = np.array([shape.low, shape.high])
    return np.where(np.isinf(corners), [placer.box.low, placer.box.high], corners)


def _own_handles(shape: Primitive, centre: np.ndarray, placer: Placer) -> Iterator[Handle]:
    def radius(origin: np.ndarray, line: np.ndarray, to: np.ndarray) -> float:
        return placer.tidy_length((to - origin) @ line, line)

    def round_about(origin: np.ndarray, lines: np.ndarray) -> Iterator[Handle]:
        assert isinstance(shape, Sphere | Cylinder | Cone)
        for line in lines:
            resized = partial(lambda line, to: shape.replace(radius=radius(origin, line, to)), line)
            yield Handle("size", "Drag to change the radius", origin + shape.radius * line, resized, line)

    def stretched(axis: int, line: np.ndarray, to: np.ndarray) -> Primitive:
        assert isinstance(shape, Ellipsoid)
        return shape.replace(radii=(*shape.radii[:axis], radius(centre, line, to), *shape.radii[axis + 1 :]))

    def with_point(name: str, to: np.ndarray) -> Primitive:
        return shape.replace(**{name: placer.tidy(to)})

    def with_corner(index: int, to: np.ndarray) -> Primitive:
        outline = _points(shape, "outline")
        outline[index] = placer.tidy(to)
        return shape.replace(outline=outline)

    match shape:
        case Sphere():
            yield from round_about(centre, -np.eye(shape.dimensions))
        case Ellipsoid():
            for axis, line in enumerate(-shape.rotation.T):
                at = centre + shape.radii[axis] * line
                yield Handle("size", "Drag to change this radius", at, partial(stretched, axis, line), line)
            yield from _turning(shape, centre, np.array(shape.radii))
        case primitives.Box():
            yield from _faces(shape, centre, placer)
            if shape.bounded:
                yield from _turning(shape, centre, np.subtract(shape.high, shape.low) / 2)
        case Cylinder() | Cone():
            first, second = (np.array(getattr(shape, name)) for name in shape.settings()[:2])
            for name, at in zip(shape.settings(), (first, second), strict=False):
                yield Handle("size", f"Drag to move the {name}", at, partial(with_point, name))
            yield from round_about(second, np.linalg.svd([second - first])[2][1:])
        case HalfSpace():
            # The arrow stands at right angles to the plane as it is drawn, on axes that may be stretched.
            drawn = np.array(shape.normal) / placer.scale
            at = centre + 1.5 * _ARM * drawn / np.linalg.norm(drawn) / placer.scale
            yield Handle("turn", "Drag to tilt", at, lambda to: shape.replace(normal=placer.normal(to - centre)))
        case Lasso() if len(shape.outline) <= _MOST_CORNERS:
            for index, at in enumerate(_points(shape, "outline")):
                yield Handle("size", "Drag to move this corner", at, partial(with_corner, index))


def _faces(shape: primitives.Box, centre: np.ndarray, placer: Placer) -> Iterator[Handle]:
    half = np.diff(_corners(shape, placer), axis=0)[0] / 2

    def pushed(axis: int, sign: int, to: np.ndarray) -> Primitive:
        line, corners = sign * shape.rotation[:, axis], np.array([shape.low, shape.high])
        grown = placer.tidy_length((to - centre) @ line + half[axis], line) / 2 - half[axis]
        if shape.turn is None:
            corners[int(sign > 0), axis] = centre[axis] + sign * (half[axis] + 2 * grown)
        else:
            # A box turns about its centre, so that has to move for the opposite face to stay.
            corners += grown * line
            corners[:, axis] += -grown, grown
        return shape.replace(low=placer.tidy(corners[0]), high=placer.tidy(corners[1]))

    for axis, line in enumerate(shape.rotation.T):
        for sign in (-1, 1):
            at = centre + sign * half[axis] * line
            yield Handle("size", "Drag to move this side", at, partial(pushed, axis, sign), line)


def _turning(shape: primitives.Box | Ellipsoid, centre: np.ndarray, half: np.ndarray) -> Iterator[Handle]:
    """At a corner, which turns towards the pointer by the shortest way."""
    from scipy.spatial.transform import Rotation

    arm = shape.rotation @ half

    def turned(to: np.ndarray) -> Primitive:
        if shape.dimensions == 2:
            return shape.replace(turn=round(float(np.degrees(np.arctan2(*half) - np.arctan2(*(to - centre))))))
        whole = Rotation.align_vectors(to - centre, arm)[0] * Rotation.from_matrix(shape.rotation)
        return shape.replace(turn=whole.as_euler("xyz", degrees=True).round() + 0.0)

    if shape.dimensions > 1:
        yield Handle("turn", "Drag to turn", centre + arm, turned)
