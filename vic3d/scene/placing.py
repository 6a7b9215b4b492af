"""New query solids that suit the box they are put in, and numbers no longer than the eye can place."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vic3d.core import primitives
from vic3d.core.lasso import Lasso
from vic3d.core.query_solid import Primitive
from vic3d.scene.box import Box
from vic3d.scene.lens import Lens

_SHARE = 0.17
"""Of the box's side, for a new solid's radius."""
_STRAY = 1.5
"""The pixels by which a lasso may differ from what was drawn."""


@dataclass(frozen=True)
class Placer:
    box: Box

    @cached_property
    def sides(self) -> np.ndarray:
        return np.subtract(self.box.high, self.box.low)

    @cached_property
    def middle(self) -> np.ndarray:
        return np.add(self.box.high, self.box.low) / 2

    @cached_property
    def scale(self) -> np.ndarray:
        """The scene's units to one of each axis."""
        return 2 * np.array(self.box.half[: self.box.dimensions]) / self.sides

    def from_scene(self, points: np.ndarray) -> np.ndarray:
        return points[..., : self.box.dimensions] / self.scale + self.middle

    def to_scene(self, points: np.ndarray) -> np.ndarray:
        """(n, 3), in full precision and however far out."""
        return np.pad((points - self.middle) * self.scale, ((0, 0), (0, 3 - self.box.dimensions)))

    def direction(self, line: np.ndarray) -> np.ndarray:
        """In the scene, and of length 1."""
        drawn = np.pad(line * self.scale, (0, 3 - len(line)))
        return drawn / np.linalg.norm(drawn)

    def tidy(self, points: np.ndarray) -> np.ndarray:
        """Rounded to a thousandth of the box or finer."""
        return rounded(points, self.sides / 1000)

    def tidy_length(self, length: float, line: np.ndarray) -> float:
        """Along a direction, and never as little as nothing."""
        step = 1e-3 / np.linalg.norm(line / self.sides)
        return float(rounded(np.array([max(length, 2 * step)]), np.array([step]))[0])

    def normal(self, arrow: np.ndarray) -> np.ndarray:
        """Of the plane that is drawn at right angles to an arrow."""
        normal = arrow * self.scale**2
        normal /= np.abs(normal).max() or 1
        return rounded(normal, np.abs(normal * self.sides).max() / self.sides / 1000) if normal.any() else normal

    def new(self, form: str, at: np.ndarray | None = None) -> Primitive:
        """Any but a lasso, around a point or in the middle."""
        centre, half = self.middle if at is None else at, _SHARE * self.sides
        if self.scale.max() < 1.01 * self.scale.min() and form != "ellipsoid":
            half = np.full(len(half), np.exp(np.log(half).mean()))
        # What is round looks most so when it lies along the axis whose unit is the odd one out.
        odd = np.abs(np.log(self.scale) - np.median(np.log(self.scale)))
        axis = len(odd) - 1 - int(odd[::-1].round(2).argmax())
        line, across = half[axis] * np.eye(len(half))[axis], min(np.delete(half, axis), default=half[0])
        centre, low, high = (rounded(point, half / 20) for point in (centre, centre - half, centre + half))
        start, end = np.where(line > 0, low, centre), np.where(line > 0, high, centre)
        least, across, *radii = (float(f"{length:.2g}") for length in (half.min(), across, *half))
        settings = {
            "box": (low, high),
            "sphere": (centre, least),
            "ellipsoid": (centre, radii),
            "cylinder": (start, end, across),
            "cone": (end, start, across),
            "half_space": (centre, np.eye(len(half))[0]),
        }
        return getattr(primitives, form)(*settings[form])

    def lasso(self, pixels: np.ndarray, lens: Lens, eye: np.ndarray) -> Lasso:
        """From an outline on the screen, without the corners that add nothing, and the camera's place in the scene."""
        from skimage.measure import approximate_polygon

        corners = self.tidy(self.from_scene(pointed_at(lens, approximate_polygon(pixels, _STRAY), np.zeros(3))))
        seen_from = tuple(self.tidy(self.from_scene(eye))) if self.box.dimensions == 3 else None
        return Lasso(tuple(map(tuple, corners)), eye=seen_from)


def pointed_at(lens: Lens, pixels: np.ndarray, through: np.ndarray, along: np.ndarray | None = None) -> np.ndarray:
    """The points of the scene under some pixels: in the plane `through` a point that faces the viewer, or on a line."""
    matrix, flat = lens.matrix, (2 * pixels / lens.size - 1) * (1, -1)
    near, far = (
        np.column_stack([flat, np.tile((depth, 1), (len(flat), 1))]) @ np.linalg.inv(matrix).T for depth in (-1, 1)
    )
    start, rays = near[:, :3] / near[:, 3:], far[:, :3] / far[:, 3:] - near[:, :3] / near[:, 3:]
    normal = matrix[2, :3].copy()
    if along is not None:
        normal -= (normal @ along) * along
    points = start + rays * ((through - start) @ normal / (rays @ normal))[:, None]
    return points if along is None else through + np.outer((points - through) @ along, along)


def rounded(points: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """To the last decimal place that is no coarser than a step along each axis, so that it prints short."""
    places = (-np.floor(np.log10(steps))).astype(int).tolist()
    rows = [list(map(round, point, places)) for point in np.atleast_2d(points).tolist()]
    return np.reshape(rows, np.shape(points)) + 0.0
