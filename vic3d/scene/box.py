"""The box that the scene is drawn in."""

from dataclasses import dataclass

import numpy as np

from vic3d.workspace.frame import Frame

_ROWS = 20_000
_LACKING = np.array([0.0, 0.22, 0.012])
"""Half the thickness that an axis is drawn with when the points lack it."""


@dataclass(frozen=True)
class Box:
    """Maps the axes' units to the scene's, which are centred and at most ±1, so that float32 is precise enough."""

    axes: tuple[str, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    half: tuple[float, ...]
    """Half of each of the three sides, in the scene."""

    @classmethod
    def around(cls, frame: Frame) -> "Box":
        """Around all rows but far outliers, in the projection's proportions."""
        projection, points = frame.result.model.projection, frame.result.points[frame.order[:_ROWS]]
        low, high = fenced(points)
        margin = np.where(high > low, 0.06 * (high - low), frame.result.model.field_tree.grid.bandwidth)
        # The solids of a few rows reach far beyond them.
        reach = (len(points) ** -0.5 - 0.04) * ((high - low) / projection.proportions).max()
        margin = np.maximum(margin, reach * projection.proportions)
        sides = (high - low + 2 * margin) / projection.proportions
        half = [*np.maximum(sides / sides.max(), 0.03), *_LACKING[len(sides) :]]
        return cls(projection.axes, tuple(low - margin), tuple(high + margin), tuple(half))

    @property
    def dimensions(self) -> int:
        return len(self.axes)

    def to_scene(self, points: np.ndarray) -> np.ndarray:
        """(n, 3) float32. Along an axis that the box lacks, whatever the points have is stretched to fill it."""
        scene = np.zeros((len(points), 3), np.float32)
        for axis, values in enumerate(points.T):
            if axis < self.dimensions:
                scene[:, axis] = np.clip(self.along(axis, values), -1e4, 1e4)
            else:
                scene[:, axis] = values * (self.half[axis] / (np.abs(values).max(initial=0) or 1))
        return scene

    def rows_in_scene(self, frame: Frame, rows: np.ndarray) -> np.ndarray:
        """Where some rows are drawn. Those on a line are spread across it, or they would hide each other."""
        scene = self.to_scene(frame.result.points[rows])
        if self.dimensions == 1:
            scene[:, 1] = (np.sin(rows * 12.9898) * 43758.5453 % 1 - 0.5) * 1.7 * self.half[1]
        return scene

    def along(self, axis: int, values: np.ndarray) -> np.ndarray:
        low, high = self.low[axis], self.high[axis]
        return (values - (low + high) / 2) * (2 * self.half[axis] / (high - low))

    def lattice(self, *shares: np.ndarray) -> np.ndarray:
        """The points, in the axes' units, at every combination of shares of the sides. The first axis runs fastest."""
        lines = [low + share * (high - low) for low, high, share in zip(self.low, self.high, shares, strict=False)]
        return np.column_stack([grid.ravel(order="F") for grid in np.meshgrid(*lines, indexing="ij")])


def fenced(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest value along each axis, but for far outliers."""
    low, high = np.quantile(points, [0.005, 0.995], axis=0, method="nearest")
    fence = np.where(high > low, 0.3 * (high - low), np.inf)
    return np.maximum(points.min(axis=0), low - fence), np.minimum(points.max(axis=0), high + fence)


def ticks(low: float, high: float, most: float) -> dict[float, str]:
    """Round values in a range, and their labels."""
    rough = (high - low) / max(most, 2)
    decade = 10.0 ** np.floor(np.log10(rough))
    step = decade * next(times for times in (1, 2, 5, 10) if times * decade >= rough)
    values = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0
    form = f",.{max(0, -int(np.floor(np.log10(step) + 1e-9)))}f" if 1e-5 < step < 1e8 else ".8g"
    return {float(value): format(value, form).replace("-", "−") for value in values}
