"""The cluster tree: how solids appear and merge as the threshold falls."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vic3d.core.threads import compiled, inlined


@dataclass(frozen=True, eq=False)
class Tree:
    """A forest of branches, as parallel arrays.

    The first branches are the basins; each later one joins two earlier ones, in order of falling level. A branch is one
    solid for every threshold T with `bottom < T <= level`.
    """

    parent: np.ndarray
    """-1 for a branch that merges with nothing above the floor."""
    level: np.ndarray
    """A basin's peak, or the saddle at which two branches join."""
    summit: np.ndarray
    """The branch's basin with the highest peak."""
    children: np.ndarray
    """(joins, 2) branches, the one with the higher summit first."""
    crossings: np.ndarray
    """(joins, 2): the basins between which each saddle lies."""
    floor: float

    @classmethod
    def of(cls, peaks: np.ndarray, pairs: np.ndarray, saddles: np.ndarray, floor: float) -> "Tree":
        """From any graph: the density of each peak, (n, 2) pairs of peaks, and the density of the saddle of each."""
        order = np.argsort(-saddles, kind="stable")
        graph = np.array(peaks, np.float64), np.ascontiguousarray(pairs[order], np.int32), saddles[order].astype(float)
        return cls(*_join(*graph), floor)

    @property
    def basins(self) -> int:
        return len(self.parent) - len(self.children)

    @cached_property
    def bottom(self) -> np.ndarray:
        """The level at which each branch merges into its parent; 0 for one that has none."""
        return np.append(self.level, 0.0)[self.parent]

    @cached_property
    def peak(self) -> np.ndarray:
        """The highest density in each branch."""
        return self.level[self.summit]

    def branches_at(self, threshold: float) -> np.ndarray:
        return np.flatnonzero((self.bottom < threshold) & (threshold <= self.level))

    def branch_over(self, basin: int, threshold: float) -> int:
        """The branch that holds a basin at a threshold; the basin's own if the threshold is above its peak."""
        branch = basin
        while self.bottom[branch] >= threshold:
            branch = self.parent[branch]
        return int(branch)

    def owners(self, branches: np.ndarray) -> np.ndarray:
        """For every branch, which of some branches it lies in (the innermost), or -1."""
        owner = np.full(len(self.parent), -1, np.int32)
        owner[branches] = np.arange(len(branches))
        return _hand_down(self.parent, owner)

    def totals(self, per_basin: np.ndarray) -> np.ndarray:
        """For every branch, the sum of its basins' values."""
        return _add_up(self.children, np.concatenate([per_basin, np.zeros(len(self.children))]))

    def drain(self, owner: np.ndarray) -> np.ndarray:
        """Give each basin of owner -1 the owner that it reaches over the highest saddles, if it reaches any."""
        return _drain(self.crossings, owner.astype(np.int32))


@inlined
def root_of(leader: np.ndarray, member: int) -> int:
    """The leader of a member's set, in a union-find forest whose paths this shortens."""
    while leader[member] != member:
        leader[member] = leader[leader[member]]
        member = leader[member]
    return member


@compiled
def _join(
    peaks: np.ndarray, pairs: np.ndarray, saddles: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Kruskal's algorithm on saddles in falling order. Each set of basins is led by its summit."""
    basins = count = len(peaks)
    parent, level, summit = np.full(2 * basins, -1, np.int32), np.empty(2 * basins), np.empty(2 * basins, np.int32)
    children, crossings = np.empty((basins, 2), np.int32), np.empty((basins, 2), np.int32)
    leader, branch = np.empty(basins, np.int32), np.empty(basins, np.int32)
    for basin in range(basins):
        level[basin], summit[basin], leader[basin], branch[basin] = peaks[basin], basin, basin, basin
    for pair in range(len(pairs)):
        high, low = root_of(leader, pairs[pair, 0]), root_of(leader, pairs[pair, 1])
        if high == low:
            continue
        if peaks[low] > peaks[high] or (peaks[low] == peaks[high] and low < high):
            high, low = low, high
        join = count - basins
        children[join, 0], children[join, 1] = branch[high], branch[low]
        crossings[join, 0], crossings[join, 1] = pairs[pair, 0], pairs[pair, 1]
        parent[branch[high]] = parent[branch[low]] = count
        level[count], summit[count], leader[low], branch[high] = saddles[pair], high, high, count
        count += 1
    return parent[:count], level[:count], summit[:count], children[: count - basins], crossings[: count - basins]


@compiled
def _hand_down(parent: np.ndarray, owner: np.ndarray) -> np.ndarray:
    for branch in range(len(parent) - 1, -1, -1):
        if owner[branch] < 0 and parent[branch] >= 0:
            owner[branch] = owner[parent[branch]]
    return owner


@compiled
def _add_up(children: np.ndarray, totals: np.ndarray) -> np.ndarray:
    basins = len(totals) - len(children)
    for join in range(len(children)):
        totals[basins + join] = totals[children[join, 0]] + totals[children[join, 1]]
    return totals


@compiled
def _drain(crossings: np.ndarray, owner: np.ndarray) -> np.ndarray:
    leader = np.arange(len(owner))
    for join in range(len(crossings)):
        one, other = root_of(leader, crossings[join, 0]), root_of(leader, crossings[join, 1])
        if owner[one] < 0:
            leader[one] = other
        elif owner[other] < 0:
            leader[other] = one
    for basin in range(len(owner)):
        owner[basin] = owner[root_of(leader, basin)]
    return owner
