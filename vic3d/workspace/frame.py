"""What there is to look at, and how."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from vic3d.pipeline import Result
from vic3d.pipeline.clusters import Clusters


@dataclass(frozen=True, eq=False)
class Frame:
    """One step's result, ready to be shown."""

    result: Result
    order: np.ndarray
    """The step's rows, shuffled, so that the first so many are always a fair sample."""
    settled: bool = True
    """False during a drag, when the result may be that of a weighted sample."""

    @classmethod
    def of(cls, result: Result) -> "Frame":
        return cls(result, np.random.default_rng(0).permutation(np.flatnonzero(result.used)))

    @property
    def clusters(self) -> Clusters:
        return self.result.model.clusters

    @property
    def total(self) -> float:
        """The weight of all the step's rows, of which the result may hold only a sample."""
        return self.result.model.field_tree.field.counts.total

    @property
    def enclosed(self) -> float:
        """The share of the rows that is inside the solids."""
        # The field's total lacks any rows that are too far out for its grid.
        total = self.result.model.rows if self.result.rows.weights is None else self.total
        return min(sum(cluster.weight for cluster in self.clusters.items) / total, 1.0)

    def weights(self, count: int) -> np.ndarray:
        """For the first so many rows in the order, weights with which they stand for all."""
        rows, own = self.order[:count], self.result.rows.weights
        weights = np.ones(len(rows)) if own is None else own[rows]
        return weights * (self.total / (weights.sum() or 1))


@dataclass(frozen=True, eq=False)
class Look:
    """The choices that change the picture and no label, and so are no part of a recipe."""

    theme: Literal["dark", "light"] = "light"
    points: bool = True
    noise: bool = True
    solids: bool = True
    shells: bool = False
    volume: bool = False
    axes: bool = True
    legend: bool = True
    opacity: float = 0.3
    point_size: float = 1.0
    """A multiple of the size that suits the number of rows."""
    colour_by: str | None = None
    slice_axis: int | None = None
    slice_at: float = 0.5
    """From 0 to 1 across the box."""
    chosen: tuple[int, ...] = ()
    """Clusters."""
    picked: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    """Rows of the table."""
