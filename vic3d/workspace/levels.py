"""What other thresholds and bandwidths would give, for the controls that choose among them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vic3d.core.counts import Counts, quantum_for
from vic3d.core.cut import Cut
from vic3d.core.evidence import Evidence
from vic3d.core.field_tree import FieldTree, Reading
from vic3d.core.grid import Grid
from vic3d.pipeline.clusters import smallest_size
from vic3d.workspace.frame import Frame

_ROWS = 100_000
_MAP_ROWS = 30_000
_MAP_TIMES = 2 ** (np.arange(-8, 6) / 3)
_MOST_STEMS = 40


@dataclass(frozen=True, eq=False)
class Levels:
    """The rows by their density, on a log scale."""

    edges: np.ndarray
    shares: np.ndarray
    """Of the rows, between each two edges."""
    enclosed: np.ndarray
    clusters: np.ndarray
    """With the threshold at each edge; NaN under the field's floor, where that is not known."""

    @classmethod
    def of(cls, frame: Frame, bins: int = 90) -> "Levels":
        result, rows = frame.result, frame.order[:_ROWS]
        field_tree, weights = result.model.field_tree, frame.weights(len(rows))
        reading = Reading(result.reading.density[rows], result.reading.basin[rows])
        low = 0.3 * field_tree.lone_density
        edges = np.geomspace(low, 1.3 * field_tree.tree.level.max(initial=10 * low), bins + 1)
        density = field_tree.field.density(result.points[rows], reading.density)
        shares = np.histogram(density.clip(low), edges, weights=weights)[0] / weights.sum()
        return cls(edges, shares, *_cuts(frame, field_tree, reading, weights, edges))


@dataclass(frozen=True, eq=False)
class CountMap:
    """The number of clusters over bandwidth and threshold, on a sample."""

    bandwidth: np.ndarray
    times: np.ndarray
    """Multiples of that bandwidth."""
    thresholds: np.ndarray
    clusters: np.ndarray
    """(times, thresholds)."""

    @classmethod
    def of(cls, frame: Frame, check: Callable[[], None] = lambda: None) -> "CountMap":
        shown, rows = frame.result.model.field_tree, frame.order[:_MAP_ROWS]
        points, weights = frame.result.points[rows], frame.weights(len(rows))
        row_weight = shown.row_weight * frame.result.model.rows / len(rows)
        thresholds = np.geomspace(0.3 * shown.lone_density, 4 * shown.tree.level.max(initial=shown.lone_density), 32)
        clusters = []
        for times in _MAP_TIMES:
            check()
            grid = Grid(shown.grid.origin, shown.grid.bandwidth * times)
            located = grid.locate(points)
            counts = Counts.of(located, weights, quantum_for(weights.sum()))
            field_tree = FieldTree.of(grid, shown.field.kernel, counts, row_weight)
            clusters.append(_cuts(frame, field_tree, field_tree.read(located), weights, thresholds)[1])
        return cls(shown.grid.bandwidth, _MAP_TIMES, thresholds, np.array(clusters))

    def times_of(self, bandwidth: np.ndarray) -> float | None:
        """Where a bandwidth lies on the map, if it does."""
        times = bandwidth / self.bandwidth
        inside = np.allclose(times, times[0], rtol=0.02) and 0.99 * self.times[0] <= times[0] <= 1.01 * self.times[-1]
        return float(times[0]) if inside else None


@dataclass(frozen=True)
class Stem:
    """A peak of the tree, down to where it joins a higher one."""

    basin: int
    peak: float
    bottom: float
    joins: int | None
    """The index of that higher stem."""


def stems_of(frame: Frame) -> list[Stem]:
    """The largest clusters' peaks and the most prominent others, in an order in which no lines cross."""
    clusters, field_tree = frame.clusters, frame.result.model.field_tree
    tree = field_tree.tree
    higher, lower = tree.summit[tree.children].T
    elder, bottom = np.full(tree.basins, -1), np.full(tree.basins, tree.floor)
    elder[lower], bottom[lower] = higher, tree.level[tree.basins :]
    ends = np.concatenate([tree.children[:, 1], np.flatnonzero(tree.parent < 0)])
    prominence = Evidence(field_tree).prominence[ends]
    notable = ends[np.argsort(-prominence)[: min(_MOST_STEMS // 2, np.count_nonzero(prominence > 2))]]
    solids = [member for cluster in clusters.items[:_MOST_STEMS] for member in cluster.members]
    younger: dict[int, set[int]] = defaultdict(set)
    for basin in tree.summit[np.concatenate([clusters.cut.branches[solids], notable])].tolist():
        while basin >= 0:
            younger[int(elder[basin])].add(basin)
            basin = int(elder[basin])
    stems: list[Stem] = []
    waiting: list[tuple[int, int | None]] = [(basin, None) for basin in sorted(younger[-1], key=tree.level.__getitem__)]
    while waiting:
        basin, joins = waiting.pop()
        waiting += [(other, len(stems)) for other in sorted(younger[basin], key=bottom.__getitem__)]
        stems.append(Stem(basin, float(tree.level[basin]), float(bottom[basin]), joins))
    return stems


def _cuts(
    frame: Frame, field_tree: FieldTree, reading: Reading, weights: np.ndarray, thresholds: np.ndarray
) -> np.ndarray:
    """The share of the rows enclosed, and the number of clusters, at each threshold."""
    given, found = frame.result.model.step.cut.min_cluster_size, np.full((2, len(thresholds)), np.nan)
    for index in np.flatnonzero(thresholds >= field_tree.field.floor):
        cut = Cut.at(field_tree.tree, thresholds[index])
        sizes = cut.sizes(reading.density, reading.basin, weights)[1]
        sizes = sizes[sizes >= (smallest_size(sizes, field_tree, automatic=False) if given == "auto" else given)]
        found[:, index] = sizes.sum() / weights.sum(), len(sizes)
    return found
