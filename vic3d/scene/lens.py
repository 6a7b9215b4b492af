"""From the scene to the screen, and what lies under the mouse. A lens is a plain value, so any thread may use it."""

from dataclasses import dataclass

import numpy as np

from vic3d.core.lasso import Lasso


@dataclass(frozen=True, eq=False)
class Lens:
    matrix: np.ndarray
    size: tuple[int, int]

    def project(self, points: np.ndarray) -> np.ndarray:
        """(n, 2) positions on the screen; far off it for points behind the camera."""
        rows = self.matrix[[0, 1, 3]].astype(points.dtype)
        x, y, w = rows[:, :3] @ points.T + rows[:, 3:]
        w = np.maximum(w, 1e-9)
        return np.column_stack([(1 + x / w) * (self.size[0] / 2), (1 - y / w) * (self.size[1] / 2)])

    def nearest(self, points: np.ndarray, at: tuple[float, float], reach: float) -> int | None:
        """The point that is seen at a position: the foremost of those that cover it, or else the nearest in reach."""
        away = np.hypot(*(self.project(points) - np.array(at, points.dtype)).T)
        if not len(away) or away.min() > reach:
            return None
        near = np.flatnonzero(away <= max(away.min(), 2))
        return int(near[(points[near] @ self.matrix[2, :3]).argmin()])

    def within(self, points: np.ndarray, outline: np.ndarray) -> np.ndarray:
        """Whether each point is seen inside an outline on the screen."""
        return Lasso(outline.tolist()).contains(self.project(points))
