"""Query solids, in one, two or three dimensions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vic3d.core.query_solid import Point, Primitive, lengths, signed
from vic3d.core.solids import Sides
from vic3d.core.space import Bounds


@dataclass(frozen=True, eq=False, repr=False)
class Sphere(Primitive):
    """All within `radius` of `centre`."""

    form = "sphere"
    centre: Point
    radius: float

    def __post_init__(self) -> None:
        self._point("centre")
        self._length("radius")

    @property
    def bounds(self) -> Bounds:
        return _around(np.array(self.centre), self.radius)

    def values(self, points: np.ndarray) -> np.ndarray:
        return self.radius - lengths(points - self.centre)


@dataclass(frozen=True, eq=False, repr=False)
class _Turned(Primitive):
    """Has a `turn`: degrees about the first, second and third axis in that order, or one angle in two dimensions."""

    def _check_turn(self) -> None:
        if self.__dict__["turn"] is not None:
            self._demand(self.dimensions > 1, "turn", "left out on a single axis")
            wanted, shape = ("three angles", (3,)) if self.dimensions == 3 else ("one angle", ())
            self._take("turn", f"{wanted} in degrees", shape)

    @cached_property
    def rotation(self) -> np.ndarray:
        """The shape's own axes, as columns."""
        if (turn := self.__dict__["turn"]) is None:
            return np.eye(self.dimensions)
        from scipy.spatial.transform import Rotation

        matrix = Rotation.from_euler("xyz", turn if self.dimensions == 3 else (0, 0, turn), degrees=True).as_matrix()
        return matrix[: self.dimensions, : self.dimensions]


@dataclass(frozen=True, eq=False, repr=False)
class Box(_Turned):
    """From the corner `low` to the corner `high`, turned about its centre. Unturned, a side may lie at `inf`."""

    form = "box"
    low: Point
    high: Point
    turn: Point | float | None = None

    def __post_init__(self) -> None:
        low, high = self._point("low", self.turn is None), self._point("high", self.turn is None)
        self._demand((low < high).all(), "high", "above its low on every axis")
        self._check_turn()

    @property
    def bounds(self) -> Bounds:
        low, high = np.array(self.low), np.array(self.high)
        return (low, high) if self.turn is None else _around((low + high) / 2, abs(self.rotation) @ (high - low) / 2)

    def values(self, points: np.ndarray) -> np.ndarray:
        return _within_all(self._depths(points))

    def holds(self, points: np.ndarray) -> np.ndarray:
        return np.logical_and.reduce(self._depths(points) >= 0)

    def sides(self, centres: np.ndarray, half: np.ndarray) -> Sides:
        depths, slack = self._depths(centres), (half @ abs(self.rotation))[:, None]
        return (depths >= -slack).all(axis=0), (depths <= slack).any(axis=0)

    def _depths(self, points: np.ndarray) -> np.ndarray:
        """(dimensions, n): how far inside each pair of sides."""
        if self.turn is not None:
            centre = np.add(self.low, self.high) / 2
            points = (points - centre) @ self.rotation + centre
        sides = zip(points.T, self.low, self.high, strict=True)
        return np.array([np.minimum(along - low, high - along) for along, low, high in sides])


@dataclass(frozen=True, eq=False, repr=False)
class Ellipsoid(_Turned):
    """With a radius along each axis, then turned about its centre."""

    form = "ellipsoid"
    exact = False
    centre: Point
    radii: Point
    turn: Point | float | None = None

    def __post_init__(self) -> None:
        self._point("centre")
        self._demand((self._point("radii") > 0).all(), "radii", "above 0")
        self._check_turn()

    @property
    def bounds(self) -> Bounds:
        return _around(np.array(self.centre), lengths(self.rotation * self.radii))

    def values(self, points: np.ndarray) -> np.ndarray:
        return min(self.radii) * (1 - lengths((points - self.centre) @ self.rotation / self.radii))

    def _slack(self, half: np.ndarray) -> float:
        return min(super()._slack(half), min(self.radii) * super()._slack(half @ abs(self.rotation) / self.radii))


@dataclass(frozen=True, eq=False, repr=False)
class _Round(Primitive):
    """Round about the line between its first two settings."""

    def __post_init__(self) -> None:
        first, second = self.settings()[:2]
        self._demand((self._point(first) != self._point(second)).any(), second, f"apart from its {first}")
        self._length("radius")

    @cached_property
    def _line(self) -> tuple[np.ndarray, np.ndarray, float]:
        """Its start, direction and length."""
        start, end = (np.array(getattr(self, name)) for name in self.settings()[:2])
        length = float(np.linalg.norm(end - start))
        return start, (end - start) / length, length

    def _along_and_across(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        start, direction, _ = self._line
        offsets = points - start
        along = offsets @ direction
        return along, lengths(offsets - along[:, None] * direction)

    def _bounds(self, first_radius: float, second_radius: float) -> Bounds:
        start, direction, length = self._line
        across = np.sqrt(np.maximum(1 - direction**2, 0) + 1e-15)
        one, other = _around(start, first_radius * across), _around(start + length * direction, second_radius * across)
        return np.minimum(one[0], other[0]), np.maximum(one[1], other[1])


@dataclass(frozen=True, eq=False, repr=False)
class Cylinder(_Round):
    """With flat ends, centred on `start` and `end`."""

    form = "cylinder"
    start: Point
    end: Point
    radius: float

    @property
    def bounds(self) -> Bounds:
        return self._bounds(self.radius, self.radius)

    def values(self, points: np.ndarray) -> np.ndarray:
        along, across = self._along_and_across(points)
        return _within_all(np.array([np.minimum(along, self._line[2] - along), self.radius - across]))


@dataclass(frozen=True, eq=False, repr=False)
class Cone(_Round):
    """From the point `tip` to a disc of `radius` around `base`."""

    form = "cone"
    tip: Point
    base: Point
    radius: float

    @property
    def bounds(self) -> Bounds:
        return self._bounds(0, self.radius)

    def values(self, points: np.ndarray) -> np.ndarray:
        (along, across), height, radius = self._along_and_across(points), self._line[2], self.radius
        share = np.clip((along * height + across * radius) / (height**2 + radius**2), 0, 1)
        to_side = np.hypot(along - share * height, across - share * radius)
        distance = np.minimum(to_side, np.hypot(along - height, np.maximum(across - radius, 0)))
        return signed(distance, (along <= height) & (across * height <= along * radius))


@dataclass(frozen=True, eq=False, repr=False)
class HalfSpace(Primitive):
    """The side of the plane through `point` that `normal` points to."""

    form = "half_space"
    point: Point
    normal: Point

    def __post_init__(self) -> None:
        self._point("point")
        self._demand(np.linalg.norm(self._point("normal")) > 0, "normal", "a direction")

    @property
    def bounds(self) -> Bounds:
        upright = np.sign(self.normal) * (np.count_nonzero(self.normal) == 1)
        return np.where(upright > 0, self.point, -np.inf), np.where(upright < 0, self.point, np.inf)

    def values(self, points: np.ndarray) -> np.ndarray:
        return (points - self.point) @ self.normal / np.linalg.norm(self.normal)

    def _slack(self, half: np.ndarray) -> float:
        return float(half @ np.abs(self.normal) / np.linalg.norm(self.normal))


sphere, box, ellipsoid, cylinder, cone, half_space = Sphere, Box, Ellipsoid, Cylinder, Cone, HalfSpace


def _within_all(depths: np.ndarray) -> np.ndarray:
    """The signed distance, from (k, n) depths in k slabs at right angles to each other."""
    least = depths.min(axis=0)
    return np.where(least >= 0, least, np.minimum(least, -lengths(np.minimum(depths, 0).T)))


def _around(centre: np.ndarray, reach: np.ndarray | float) -> Bounds:
    """A little wider, so that rounding leaves no point of the surface out."""
    reach = reach + 1e-14 * (np.abs(centre) + reach)
    return centre - reach, centre + reach
