"""A field together with its tree."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vic3d.core.basins import Basins
from vic3d.core.contents import Contents
from vic3d.core.counts import Counts
from vic3d.core.field import Field, row_density
from vic3d.core.grid import Grid, Located
from vic3d.core.tree import Tree

LOWEST_FLOOR = 0.1
"""In lone rows' densities."""


@dataclass(frozen=True, eq=False)
class Reading:
    """All that a cut needs to know of some points."""

    density: np.ndarray
    """Exact from the floor up, and below the floor otherwise."""
    basin: np.ndarray
    """Of the highest corner of the point's cell; -1 below the floor."""


def usual_floor(grid: Grid, kernel: str, counts: Counts, row_weight: float) -> float:
    """The lowest density that an automatic cut looks at: worth a tenth of a row among few rows, three among many."""
    rows = counts.total / row_weight
    return float(np.clip(rows / 20_000, LOWEST_FLOOR, 3)) * row_weight * row_density(grid, kernel)


def floor_under(threshold: float, usual: float) -> float:
    """The floor for a threshold. It falls in steps, so that a drag seldom has to rebuild the field."""
    return usual if threshold >= usual else usual * 4.0 ** np.floor(np.log(threshold / usual) / np.log(4) - 1e-9)


@dataclass(frozen=True, eq=False)
class FieldTree:
    field: Field
    basins: Basins
    tree: Tree
    row_weight: float
    """The weight that counts as one row of evidence: 1 unless the weights are not whole numbers."""

    @classmethod
    def of(cls, grid: Grid, kernel: str, counts: Counts, row_weight: float, floor: float | None = None) -> "FieldTree":
        field = Field.of(grid, kernel, counts, floor or usual_floor(grid, kernel, counts, row_weight))
        basins = Basins.of(field)
        return cls(field, basins, Tree.of(basins.peaks, basins.pairs, basins.saddles, field.floor), row_weight)

    @property
    def grid(self) -> Grid:
        return self.field.grid

    @property
    def lone_density(self) -> float:
        """The density at a row that has no others near it."""
        return self.row_weight * row_density(self.grid, self.field.kernel)

    @property
    def usual_floor(self) -> float:
        return usual_floor(self.grid, self.field.kernel, self.field.counts, self.row_weight)

    @cached_property
    def contents(self) -> Contents:
        return Contents.of(self.field, self.basins)

    @cached_property
    def branch_weights(self) -> np.ndarray:
        """The weight of the rows in each branch's basins."""
        return self.tree.totals(self.contents.weight)

    def peak_points(self, branches: np.ndarray) -> np.ndarray:
        """Where each of some branches is densest."""
        return self.grid.points(self.field.bricks.node_positions(self.basins.peak_nodes[self.tree.summit[branches]]))

    def read(self, located: Located) -> Reading:
        return Reading(*self.field.read(located, self.basins.of_cell))

    def read_points(self, points: np.ndarray) -> Reading:
        return self.read(self.grid.locate(points))
