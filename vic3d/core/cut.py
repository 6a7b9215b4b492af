"""A cut of the tree: some branches, each at a threshold that makes it one solid."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vic3d.core.threads import ROWS_WORTH_A_THREAD, compiled, in_parts
from vic3d.core.tree import Tree

_JUST_ABOVE = 1.001


@dataclass(frozen=True, eq=False)
class Cut:
    """No branch lies within another, and `bottom < threshold <= level` for each."""

    tree: Tree
    branches: np.ndarray
    thresholds: np.ndarray

    @classmethod
    def at(cls, tree: Tree, threshold: float) -> "Cut":
        branches = tree.branches_at(threshold)
        return cls(tree, branches, np.full(len(branches), float(threshold)))

    @classmethod
    def widest(cls, tree: Tree, branches: np.ndarray, lowest: float | np.ndarray = 0) -> "Cut":
        """Each branch just before it merges with another, or at `lowest` if it is still whole there."""
        wanted = np.maximum(tree.bottom[branches] * _JUST_ABOVE, np.maximum(lowest, tree.floor))
        return cls(tree, branches, np.minimum(wanted, tree.level[branches]))

    def __len__(self) -> int:
        return len(self.branches)

    @cached_property
    def owner(self) -> np.ndarray:
        """The solid that each basin is part of, or -1; a last -1 stands for basin -1."""
        return np.append(self.tree.owners(self.branches)[: self.tree.basins], np.int32(-1))

    @cached_property
    def drains_to(self) -> np.ndarray:
        """Like `owner`, with every other basin given to the solid that it joins first, if it joins any."""
        return np.append(self.tree.drain(self.owner[:-1]), np.int32(-1))

    def solids_of(self, density: np.ndarray, basin: np.ndarray, names: np.ndarray | None = None) -> np.ndarray:
        """The solid that each point is in, or what `names` calls that solid; -1 for none."""
        called = self.owner if names is None else np.append(names, -1)[self.owner]
        found = np.empty(len(basin), np.int64)
        sources = density, basin, self._needed, np.roll(called, 1).astype(np.int64)
        in_parts(_look_up, len(basin), 4 * ROWS_WORTH_A_THREAD, *sources, found)
        return found

    def sizes(self, density: np.ndarray, basin: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        """(2, solids): how many of some points are in each solid, and their weight."""
        sources = density, basin, self._needed, np.empty(0) if weights is None else np.ascontiguousarray(weights)
        smallest = max(4 * ROWS_WORTH_A_THREAD, self.tree.basins)
        rows, weight = (
            np.sum(part, axis=0) for part in zip(*in_parts(_weigh, len(basin), smallest, *sources), strict=True)
        )
        sums = rows, rows if weights is None else weight
        return np.array([np.bincount(self.owner[:-1] + 1, part[1:], len(self) + 1)[1:] for part in sums])

    @cached_property
    def _needed(self) -> np.ndarray:
        """The density at which a point is in a solid, for basin -1 and then for each basin."""
        return np.roll(np.append(self.thresholds, np.inf)[self.owner], 1)

    def take(self, solids: np.ndarray) -> "Cut":
        return Cut(self.tree, self.branches[solids], self.thresholds[solids])

    def with_level(self, basin: int, threshold: float) -> "Cut":
        """Move one solid's threshold. Raised, it may fall into pieces; lowered, it may swallow other solids."""
        top = self.tree.branch_over(basin, threshold)
        if self.owner[basin] >= 0:
            top = max(top, self.branches[self.owner[basin]])
        return self._with_under(top, Cut.at(self.tree, threshold))

    def with_split(self, solid: int, worth: np.ndarray) -> "Cut":
        """Part a solid at the join within it that has the greatest `worth`, if any has some."""
        top = self.branches[solid]
        worth = worth * (self.tree.owners(np.array([top]))[self.tree.basins :] == 0)
        if not worth.any():
            return self
        return self._with_under(top, Cut.widest(self.tree, self.tree.children[worth.argmax()]))

    def _with_under(self, top: int, other: "Cut") -> "Cut":
        """This cut, but for the solids within one branch, which are the other's."""
        under = self.tree.owners(np.array([top])) == 0
        kept, new = self.take(~under[self.branches]), other.take(under[other.branches])
        return Cut(self.tree, np.append(kept.branches, new.branches), np.append(kept.thresholds, new.thresholds))


@compiled
def _look_up(
    start: int,
    stop: int,
    density: np.ndarray,
    basin: np.ndarray,
    needed: np.ndarray,
    called: np.ndarray,
    found: np.ndarray,
) -> None:
    for row in range(np.uint64(start), np.uint64(stop)):
        own = np.uint64(basin[row] + 1)
        found[row] = called[own] | -np.int64(density[row] < needed[own])


@compiled
def _weigh(
    start: int, stop: int, density: np.ndarray, basin: np.ndarray, needed: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    rows, weight = np.zeros(len(needed), np.int64), np.zeros(len(needed))
    for row in range(np.uint64(start), np.uint64(stop)):
        own = np.uint64(basin[row] + 1)
        inside = density[row] >= needed[own]
        rows[own] += inside
        if len(weights):
            weight[own] += inside * weights[row]
    return rows, weight
