"""Solids made of other solids.

A shape takes on the axes of whatever it is combined with. Clusters in different axes may be combined, since that still
selects rows, but such a solid has no points, mesh or measures.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from numbers import Real
from typing import Self

import numpy as np

from vic3d.core.distance import Surface
from vic3d.core.query_solid import Primitive, signed
from vic3d.core.solids import JUST_OUTSIDE, Sides, Solid
from vic3d.core.space import Bounds, Space
from vic3d.errors import UserError


@dataclass(frozen=True, eq=False, repr=False)
class Compound(Solid):
    parts: tuple[Solid, ...]

    @property
    def dimensions(self) -> int:
        self.check_axes()
        return self.parts[0].dimensions

    @cached_property
    def spaces(self) -> list[Space]:
        """The different axes that its parts are in."""
        return list({space.meaning: space for part in self.parts for space in spaces_of(part)}.values())

    def check_axes(self) -> None:
        if len(self.spaces) > 1:
            one, other = (", ".join(space.axes) for space in self.spaces[:2])
            raise UserError(
                f"{self!r} joins clusters that lie in different axes ({one}; and {other} of another step). That "
                "selects rows, but has no place or shape. Use clusters of one step, or combine a shape with each."
            )

    def placed(self, space: Space) -> Solid:
        if self.spaces:
            return self
        return replace(self, parts=tuple(part.placed(space) for part in self.parts), space=space)


@dataclass(frozen=True, eq=False, repr=False)
class _Joined(Compound):
    @classmethod
    def of(cls, *solids: Solid) -> Self:
        spaces = {space.meaning: space for solid in reversed(solids) for space in spaces_of(solid)}
        space = next(iter(spaces.values())) if len(spaces) == 1 else None
        if space:
            solids = tuple(solid.placed(space) for solid in solids)
        elif not spaces and len({solid.dimensions for solid in solids}) > 1:
            raise UserError(f"{' and '.join(map(repr, solids))} differ in their number of dimensions.")
        # Kept flat, so that a union of thousands is not thousands deep.
        return cls(sum((solid.parts if type(solid) is cls else (solid,) for solid in solids), ()), space=space)


@dataclass(frozen=True, eq=False, repr=False)
class Union(_Joined):
    @cached_property
    def bounds(self) -> Bounds:
        self.check_axes()
        corners = np.array([part.bounds for part in self.parts])
        return corners[:, 0].min(axis=0), corners[:, 1].max(axis=0)

    def values(self, points: np.ndarray) -> np.ndarray:
        return reduce(np.maximum, (part.values(points) for part in self.parts))

    def holds(self, points: np.ndarray) -> np.ndarray:
        return reduce(np.logical_or, (part.contains(points) for part in self.parts))

    def sides(self, centres: np.ndarray, half: np.ndarray) -> Sides:
        inside, outside = zip(*(part.sides(centres, half) for part in self.parts), strict=True)
        return np.logical_or.reduce(inside), np.logical_and.reduce(outside)

    def __repr__(self) -> str:
        return " | ".join(map(_operand, self.parts))


@dataclass(frozen=True, eq=False, repr=False)
class Intersection(_Joined):
    @cached_property
    def bounds(self) -> Bounds:
        self.check_axes()
        corners = np.array([part.bounds for part in self.parts])
        return corners[:, 0].max(axis=0), corners[:, 1].min(axis=0)

    def values(self, points: np.ndarray) -> np.ndarray:
        return reduce(np.minimum, (part.values(points) for part in self.parts))

    def holds(self, points: np.ndarray) -> np.ndarray:
        inside = self.parts[0].holds(points)
        for part in self.parts[1:]:
            inside[inside] = part.holds(points[inside])
        return inside

    def sides(self, centres: np.ndarray, half: np.ndarray) -> Sides:
        inside, outside = zip(*(part.sides(centres, half) for part in self.parts), strict=True)
        return np.logical_and.reduce(inside), np.logical_or.reduce(outside)

    def __repr__(self) -> str:
        # `a & b - c` is read as `a & (b - c)`, which is the same solid.
        later = (
            f" - {_operand(part.parts[0])}" if isinstance(part, Complement) else f" & {_operand(part)}"
            for part in self.parts[1:]
        )
        return _operand(self.parts[0]) + "".join(later)


@dataclass(frozen=True, eq=False, repr=False)
class Complement(Compound):
    """The surface stays with the original, so that every point is in exactly one of the two."""

    @property
    def bounds(self) -> Bounds:
        return np.full(self.dimensions, -np.inf), np.full(self.dimensions, np.inf)

    def values(self, points: np.ndarray) -> np.ndarray:
        values = self.parts[0].values(points)
        return np.where(values == 0, JUST_OUTSIDE, -values)

    def holds(self, points: np.ndarray) -> np.ndarray:
        return ~self.parts[0].contains(points)

    def sides(self, centres: np.ndarray, half: np.ndarray) -> Sides:
        inside, outside = self.parts[0].sides(centres, half)
        return outside, inside

    def __invert__(self) -> Solid:
        return self.parts[0]

    def __repr__(self) -> str:
        return f"~{_operand(self.parts[0])}"


@dataclass(frozen=True, eq=False, repr=False)
class Grown(Compound):
    """The function is the distance to the part's surface, plus `distance`. Far from both surfaces it levels off."""

    distance: float

    def __post_init__(self) -> None:
        if not isinstance(self.distance, Real) or not abs(self.distance) < 1e100:
            raise UserError(f"A solid grows by a number, not by {self.distance!r:.80}.")
        self.check_axes()

    @property
    def bounds(self) -> Bounds:
        (low, high), reach = self.parts[0].bounds, max(self.distance, 0) * self.unit
        return low - reach, high + reach

    def values(self, points: np.ndarray) -> np.ndarray:
        return self._depths(points, 2 * abs(self.distance) or np.inf) + self.distance

    def holds(self, points: np.ndarray) -> np.ndarray:
        if self._exact:
            return super().holds(points)
        inside = self.parts[0].holds(points)
        open_to_change = inside if self.distance < 0 else ~inside
        inside[open_to_change] = self._depths(points[open_to_change], 1.001 * abs(self.distance)) >= -self.distance
        return inside

    def sides(self, centres: np.ndarray, half: np.ndarray) -> Sides:
        slack = float(np.linalg.norm(half / self.unit)) + (0 if self._exact else self._part_surface.coarseness)
        values = self._depths(centres, abs(self.distance) + 1.01 * slack) + self.distance
        return values >= -slack, values <= slack

    def _depths(self, points: np.ndarray, limit: float) -> np.ndarray:
        """The signed distance to the part's surface, right up to `limit`."""
        if self._exact:
            return self.parts[0].values(points)
        return signed(self._part_surface.distances(points, limit), self.parts[0].holds(points))

    @property
    def _exact(self) -> bool:
        shape = self._outlined
        return isinstance(shape, Primitive) and shape.exact and bool((self.unit == 1).all())

    @property
    def _outlined(self) -> Solid:
        """A solid with the part's surface, which is bounded if the part's complement is."""
        part = self.parts[0]
        return part.parts[0] if isinstance(part, Complement) else part

    @cached_property
    def _part_surface(self) -> Surface:
        """An unbounded part is clipped far enough out that the cut is not felt in the data's box."""
        part = self._outlined
        mesh = part.mesh if part.bounded else part.meshed(margin=2 * abs(self.distance) * self.unit)
        return Surface(mesh, self.unit)

    def __repr__(self) -> str:
        return f"grow({self.parts[0]!r}, {repr(float(self.distance)).removesuffix('.0')})"


def spaces_of(solid: Solid) -> list[Space]:
    return [solid.space] if solid.space else solid.spaces if isinstance(solid, Compound) else []


def shapes_in(solid: Solid) -> list[Primitive]:
    """The query solids that a solid is made of, from left to right."""
    if isinstance(solid, Compound):
        return [shape for part in solid.parts for shape in shapes_in(part)]
    return [solid] if isinstance(solid, Primitive) else []


def with_shape(solid: Solid, index: int, shape: Primitive) -> Solid:
    """The solid with one of `shapes_in` replaced. The parts without it are kept, and so are their meshes."""
    shapes = shapes_in(solid)
    space = shapes[index].space
    changed: list[Solid] = [*shapes]
    changed[index] = shape.placed(space) if space else shape
    return _rebuilt(solid, iter(changed))


def _rebuilt(solid: Solid, shapes: Iterator[Solid]) -> Solid:
    if not isinstance(solid, Compound):
        return next(shapes) if isinstance(solid, Primitive) else solid
    parts = tuple(_rebuilt(part, shapes) for part in solid.parts)
    return solid if parts == solid.parts else replace(solid, parts=parts)


def _operand(solid: Solid) -> str:
    return f"({solid!r})" if isinstance(solid, _Joined) else repr(solid)
