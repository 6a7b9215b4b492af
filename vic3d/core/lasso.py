"""An outline drawn on a view, pushed through the scene."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vic3d.core.query_solid import Point, Primitive, lengths, signed
from vic3d.core.space import Bounds
from vic3d.core.threads import compiled
from vic3d.errors import UserError


@dataclass(frozen=True, eq=False, repr=False)
class Lasso(Primitive):
    """All that lies behind or before an outline, looking along `direction`, or from `eye` in perspective.

    With neither, the outline is a polygon in two dimensions. An outline of pairs lies where the third axis is 0. Where
    it crosses itself, what it goes round an odd number of times is inside.
    """

    form = "lasso"
    outline: tuple[Point, ...]
    direction: Point | None = None
    eye: Point | None = None

    def __post_init__(self) -> None:
        outline = self._take("outline", "a list of points", (-1, 2), (-1, 3))
        self._demand(len(outline) >= 3, "outline", "at least three points")
        views = [name for name in ("direction", "eye") if getattr(self, name) is not None]
        if len(views) > 1 or (not views and outline.shape[1] == 3):
            raise UserError("A lasso in three dimensions needs either a direction, such as (0, 0, 1), or an eye.")
        for name in views:
            self._point(name)
        self._demand(self.direction is None or np.linalg.norm(self.direction) > 0, "direction", "a direction")
        if self.eye is not None:
            self._demand(
                self._view[2][:, 2].min() > 1e-9 * np.abs(self._view[2]).max(), "eye", "off its outline's plane"
            )

    @property
    def dimensions(self) -> int:
        return 2 if self.direction is None and self.eye is None else 3

    @property
    def exact(self) -> bool:  # type: ignore[override]
        return self.eye is None

    @property
    def bounds(self) -> Bounds:
        endless = np.not_equal(self.direction or (0, 0), 0) if self.eye is None else np.ones(3, bool)
        low, high = self._corners.min(axis=0), self._corners.max(axis=0)
        return np.where(endless, -np.inf, low), np.where(endless, np.inf, high)

    def values(self, points: np.ndarray) -> np.ndarray:
        flat, depth = self._flat(points)
        values = signed(_distances(flat, self._polygon) * depth, _encloses(flat, self._polygon))
        return (
            values if self.eye is None else np.where(depth > 0, values, signed(lengths(points - self.eye), depth > 0))
        )

    def holds(self, points: np.ndarray) -> np.ndarray:
        flat, depth = self._flat(points)
        return _encloses(flat, self._polygon) & (depth > 0)

    def _slack(self, half: np.ndarray) -> float:
        if self.eye is None:
            return min(super()._slack(half), super()._slack(half @ abs(self._view[1][:, :2])))
        return super()._slack(half) * float(np.hypot(1, lengths(self._polygon).max()))

    @cached_property
    def _corners(self) -> np.ndarray:
        corners = np.array(self.outline)
        return np.pad(corners, ((0, 0), (0, self.dimensions - corners.shape[1])))

    @cached_property
    def _view(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """An origin, axes of which the third leads away from the viewer, and the outline in these."""
        corners = self._corners
        if self.eye is not None:
            origin, axes = np.array(self.eye), np.linalg.svd(corners - corners.mean(axis=0), full_matrices=False)[2].T
            axes = axes * (1 if (corners.mean(axis=0) - origin) @ axes[:, 2] > 0 else -1)
        elif self.direction is not None:
            origin, axes = np.zeros(3), np.linalg.svd([self.direction])[2][::-1].T
        else:
            origin, axes = np.zeros(2), np.eye(2)
        return origin, axes, (corners - origin) @ axes

    @cached_property
    def _polygon(self) -> np.ndarray:
        return self._flat(self._corners)[0]

    def _flat(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where points are seen, and the depth by which that was divided."""
        origin, axes, _ = self._view
        seen = (points - origin) @ axes
        if self.eye is None:
            return np.ascontiguousarray(seen[:, :2]), np.ones(len(points))
        return np.ascontiguousarray(seen[:, :2] / np.where(seen[:, 2:] > 0, seen[:, 2:], 1)), seen[:, 2]


lasso = Lasso


@compiled
def _encloses(points: np.ndarray, polygon: np.ndarray) -> np.ndarray:
    """By the parity of the edges that a ray crosses. A point on an edge is inside."""
    inside, lowest, highest = np.zeros(len(points), np.bool_), polygon[:, 1].min(), polygon[:, 1].max()
    for row in range(len(points)):
        x, y = points[row, 0], points[row, 1]
        for corner in range(len(polygon) if lowest <= y <= highest else 0):
            ay, by = polygon[corner - 1, 1] - y, polygon[corner, 1] - y
            if ay * by <= 0:
                ax, bx = polygon[corner - 1, 0] - x, polygon[corner, 0] - x
                side = ax * by - ay * bx
                if side == 0 and ax * bx <= 0:
                    inside[row] = True
                    break
                inside[row] ^= (ay > 0) != (by > 0) and (side > 0) == (by > 0)
    return inside


@compiled
def _distances(points: np.ndarray, polygon: np.ndarray) -> np.ndarray:
    squares = np.full(len(points), np.inf)
    for corner in range(len(polygon)):
        ax, ay = polygon[corner - 1, 0], polygon[corner - 1, 1]
        dx, dy = polygon[corner, 0] - ax, polygon[corner, 1] - ay
        per_square = 1 / max(dx * dx + dy * dy, 1e-300)
        for row in range(len(points)):
            x, y = points[row, 0] - ax, points[row, 1] - ay
            share = min(max((x * dx + y * dy) * per_square, 0.0), 1.0)
            squares[row] = min(squares[row], (x - share * dx) ** 2 + (y - share * dy) ** 2)
    return np.sqrt(squares)
