"""The axes that a solid lies in."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vic3d.core.field import Field

Bounds = tuple[np.ndarray, np.ndarray]
"""The lowest and the highest corner of a box."""


@dataclass(frozen=True, eq=False)
class Space:
    """What a solid needs to know of its axes: which they are, how far the data reaches, and what a distance is."""

    field: Field
    axes: tuple[str, ...]
    meaning: Hashable
    """Equal for two spaces exactly when a row has the same point in both."""
    in_bandwidths: bool
    """Whether the axes' units differ, so that a distance across them is measured in bandwidths."""

    @property
    def unit(self) -> np.ndarray:
        """The length along each axis that counts as a distance of 1."""
        return self.field.grid.bandwidth if self.in_bandwidths else np.ones(len(self.axes))

    @property
    def unit_name(self) -> str:
        return "bandwidths" if self.in_bandwidths else "the axes' units"

    @cached_property
    def box(self) -> Bounds:
        """Around the rows that were fitted, to within a cell."""
        nodes = self.field.counts.node_positions()
        low, high = self.field.grid.points(np.array([nodes.min(axis=0) - 0.01, nodes.max(axis=0) + 0.01]))
        return low, high
