"""Which branches of a tree are clusters: the automatic cut. docs/how-it-works.md explains the rule."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vic3d.core.cut import Cut
from vic3d.core.field_tree import LOWEST_FLOOR, FieldTree
from vic3d.core.threads import compiled

FEWEST_ROWS = 3
_NEEDED = {1: (1.1, 0.3), 2: (0.75, -1.6), 3: (0.75, -2.4)}
"""By dimensions: how the prominence that a cluster needs rises with the log of chance's tries, and where it starts."""
_RIPPLE = 0.1
"""The prominence under which a peak may have no row above its saddle."""
_TWIG = 0.05
"""The share of a cluster's weight up to which a side branch may be shed as strays."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """How well each branch stands apart from whatever it merges with."""

    field_tree: FieldTree

    @cached_property
    def _peak(self) -> np.ndarray:
        """Less the one row that any peak has under it."""
        return np.maximum(self.field_tree.tree.peak - self.field_tree.lone_density, self._saddle)

    @cached_property
    def _saddle(self) -> np.ndarray:
        """A saddle under the floor may lie just under it, unless the floor is so low that nothing is there."""
        tree, lone = self.field_tree.tree, self.field_tree.lone_density
        floor = max(self.field_tree.usual_floor, tree.floor)
        return np.maximum(tree.bottom, max(floor - LOWEST_FLOOR * lone, 1e-9 * lone))

    @cached_property
    def dip(self) -> np.ndarray:
        """The share of its peak by which the density falls on the way out."""
        return 1 - self._saddle / self._peak

    @cached_property
    def prominence(self) -> np.ndarray:
        """The dip in standard deviations of sampling noise, by the likelihood ratio of two Poisson counts."""
        field = self.field_tree.field
        variance = self.field_tree.row_weight * field.stencil.roughness / np.prod(field.grid.cell)
        peak, saddle = self._peak / variance, self._saddle / variance
        return np.sqrt(np.maximum(2 * (peak - saddle + saddle * np.log(saddle / peak)), 0))

    @cached_property
    def _sites(self) -> np.ndarray:
        """How many kernels it takes to cover each basin's rows: the places where chance could make a peak or a dip."""
        return self._cover(self.field_tree.contents.weight, self.field_tree.contents.density)

    def _cover(self, weight: np.ndarray, density: np.ndarray) -> np.ndarray:
        return np.divide(weight**2 * self.field_tree.lone_density, density, out=0 * weight, where=density > 0)

    @cached_property
    def _dip_needed(self) -> np.ndarray:
        """Little for a blob, and nearly a gap for something long and thin, along which the density may drift."""
        field_tree, dimensions = self.field_tree, self.field_tree.grid.dimensions
        stencil, weight = field_tree.field.stencil, field_tree.branch_weights
        density, bend = map(field_tree.tree.totals, (field_tree.contents.density, field_tree.contents.bend))
        own = weight * field_tree.lone_density
        # About the number of directions in which a branch is thinner than the kernel.
        thin = (bend - own * stencil.own_bend / stencil.own_height) / np.maximum(
            density - own, 1e-3 * field_tree.lone_density
        )
        length = np.log(np.maximum(self._cover(weight, density), 1))
        thinness = np.maximum(thin - (0.66 if dimensions == 3 else 0.1), 0)
        return -np.expm1(-np.minimum(0.25 + 1.6 * thinness * (1 + length), 1.85))

    @cached_property
    def _forks(self) -> np.ndarray:
        """For each join, whether it is between two real peaks, and not just a bump on the side of one."""
        return self.prominence[self.field_tree.tree.children[:, 1]] > self.prominence_needed(1)

    @cached_property
    def widest(self) -> np.ndarray:
        """For each branch, what it grows into before it meets another real peak or a higher one."""
        tree = self.field_tree.tree
        return _grow(tree.children, self._forks, np.arange(len(tree.parent)))

    @cached_property
    def highest(self) -> np.ndarray:
        """For each branch, the threshold above which it falls into real peaks, or vanishes."""
        tree = self.field_tree.tree
        return _shrink(tree.children, self._forks, tree.level.copy())

    @cached_property
    def worth_splitting(self) -> np.ndarray:
        """For each join, more for a clear dip with many rows on both sides; 0 if one side is a mere ripple."""
        sides = self.field_tree.tree.children
        prominence = self.prominence[sides[:, 1]]
        rows = self.field_tree.branch_weights[sides].min(axis=1) / self.field_tree.row_weight
        return np.where((prominence > _RIPPLE) & (rows >= FEWEST_ROWS), prominence * rows, 0)

    def prominence_needed(self, clusters: int) -> float:
        """More where chance has many tries; less once clusters are known to be common, or a dip can be walked round."""
        tries = max(self._sites.sum() / np.sqrt(clusters), 1)
        slope, start = _NEEDED[self.field_tree.grid.dimensions]
        return slope * float(np.log(tries)) + start

    def cut(self, smallest: float | None = None) -> Cut:
        """The finest branches that stand apart, each at its own threshold; the heaviest solid if none does."""
        field_tree, tree, weight = self.field_tree, self.field_tree.tree, self.field_tree.branch_weights
        possible = (self.dip > self._dip_needed) & (weight >= (smallest or FEWEST_ROWS * field_tree.row_weight))
        branches, doubt = np.empty(0, int), np.zeros(len(weight))
        # What is needed depends on the clusters found, which three rounds settle.
        for _ in range(3):
            apart = possible & (self.prominence > self.prominence_needed(max(len(branches), 1)) + doubt)
            branches = _finest(apart, weight, tree.children, tree.parent)
            if smallest is None and len(branches):
                # Chance and background make small clumps far more often than large ones.
                typical = np.average(weight[branches], weights=weight[branches])
                doubt = 0.8 * np.log(np.maximum(typical / np.maximum(weight, 1e-300), 1))
        if not len(branches) and len(weight):
            branches = np.array([np.where(tree.parent < 0, weight, -1).argmax()])
        wanted = self._clear_of_strays(branches)
        return Cut.widest(tree, _shed(branches, wanted, tree.children, tree.level, weight), wanted)

    def _clear_of_strays(self, branches: np.ndarray) -> np.ndarray:
        """For each cluster, a threshold that sheds the stray rows around it and costs it little of its own."""
        field_tree, tree, lone = self.field_tree, self.field_tree.tree, self.field_tree.lone_density
        weight = field_tree.branch_weights
        drained = weight[: tree.basins] @ (Cut.widest(tree, branches).drains_to[:-1] >= 0)
        background = drained < 0.99 * field_tree.field.counts.total
        typical = tree.totals(field_tree.contents.density)[branches] / np.maximum(weight[branches], 1e-300)
        wanted = 2 * tree.bottom[branches] + background * (2 * lone + field_tree.usual_floor)
        return np.maximum(np.minimum(wanted, 0.15 * typical), 0.5 * lone)


@compiled
def _finest(apart: np.ndarray, weight: np.ndarray, children: np.ndarray, parent: np.ndarray) -> np.ndarray:
    """The branches left whole when every join is undone at which the lower side stands apart."""
    basins, split = len(apart) - len(children), np.zeros(len(apart), np.bool_)
    kept = apart.copy()
    for join in range(len(children)):
        high, low = children[join, 0], children[join, 1]
        # The higher side may fail as a blob and still be the main body, from which the lower side stands apart.
        undone = apart[low] and (apart[high] or weight[high] > weight[low])
        split[basins + join] = undone or split[high] or split[low]
        kept[high] |= undone and not split[low]
    return np.array([b for b in range(len(apart)) if kept[b] and not split[b] and (parent[b] < 0 or split[parent[b]])])


@compiled
def _shed(
    branches: np.ndarray, wanted: np.ndarray, children: np.ndarray, level: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """Each branch less the twigs that part from it below its wanted threshold, up to the first that is not light."""
    basins, cores = len(level) - len(children), branches.copy()
    for cluster, core in enumerate(branches):
        while core >= basins and level[core] < wanted[cluster]:
            high, low = children[core - basins, 0], children[core - basins, 1]
            if weight[low] > _TWIG * weight[high]:
                break
            core = high
        cores[cluster] = core
    return cores


@compiled
def _grow(children: np.ndarray, forks: np.ndarray, widest: np.ndarray) -> np.ndarray:
    for join in range(len(children) - 1, -1, -1):
        if not forks[join]:
            widest[children[join, 0]] = widest[len(widest) - len(children) + join]
    return widest


@compiled
def _shrink(children: np.ndarray, forks: np.ndarray, highest: np.ndarray) -> np.ndarray:
    for join in range(len(children)):
        if not forks[join]:
            highest[len(highest) - len(children) + join] = highest[children[join, 0]]
    return highest
