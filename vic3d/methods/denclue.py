"""DENCLUE: solids in all dimensions, with no grid.

Each row climbs to an attractor of the summed influence. Two attractors are in one solid when the field stays above the
threshold along a path between them; the paths tried run straight between near attractors, and by way of near rows.
"""

import numpy as np
from scipy.spatial import KDTree

from vic3d.core.kernels import KERNELS, Kernel
from vic3d.core.tree import Tree
from vic3d.errors import UserError
from vic3d.methods.distances import Distance
from vic3d.methods.influence import Influence
from vic3d.methods.result import NOISE, MethodResult, left_open
from vic3d.methods.scale import middle, typical
from vic3d.recipe.methods import DenclueSettings
from vic3d.recipe.steps import FieldSettings

_NEAR_ROWS, _NEAR_ATTRACTORS, _PATHS_PER_PAIR = 15, 6, 3
_LONGEST_PATH = 20.0
"""In bandwidths."""
_FLOOR = 0.05
"""The lowest saddle that an automatic cut lets rows drain over, in rows' worth of influence."""
_SIGNIFICANCE, _DIP = 2.0, 0.3
_MOST_DIMENSIONS_FOR_THRESHOLD = 200
_FARTHEST = 1e150
"""In bandwidths. Squares of distances must stay finite."""


def denclue(points: np.ndarray, settings: DenclueSettings) -> MethodResult:
    """Without a threshold, there is a cluster for each peak that stands clear of its saddle and of chance."""
    count, dimensions = points.shape
    kernel = KERNELS[settings.kernel or FieldSettings().kernel]
    bandwidth = settings.bandwidth or _proposed_bandwidth(points)
    least_size = settings.min_cluster_size or max(3, round(np.log(count)))
    centred = points - middle(points)
    if np.abs(centred).max() > _FARTHEST * bandwidth:
        raise UserError(f"A bandwidth of {bandwidth:.3g} is too small for these rows. Give a wider one, or none.")
    influence = Influence.of(centred / bandwidth, kernel)
    attractors, basins = influence.climb()
    heights = influence.heights(influence.rows)

    level = _as_height(settings.threshold, kernel, bandwidth, dimensions) if settings.threshold else None
    pairs, saddles = _saddles(influence, attractors, basins, heights)
    floor = level or _FLOOR
    tree = Tree.of(influence.heights(attractors), pairs[saddles >= floor], saddles[saddles >= floor], floor)
    if level:
        branches = tree.branches_at(level)
        levels = np.full(len(branches), level)
    else:
        branches = _clear_branches(tree, influence.noise(attractors), tree.totals(np.bincount(basins)) >= least_size)
        levels = tree.bottom[branches]

    owners = tree.owners(branches)[: tree.basins]
    if settings.assign == "all":
        labels = tree.drain(owners)[basins]
    else:
        labels = np.where(heights >= np.append(levels, 0)[owners[basins]], owners[basins], NOISE)
    labels[np.bincount(labels + 1)[labels + 1] < least_size] = NOISE
    return MethodResult(labels, used=left_open(settings, bandwidth=bandwidth, min_cluster_size=least_size))


def _proposed_bandwidth(points: np.ndarray) -> float:
    """The spread on one axis of a typical row's √n nearest neighbours.

    Past eight dimensions it narrows no further, or each row's own influence would outweigh all its neighbours'.
    """
    rank = 1 + max(round(np.sqrt(len(points))), 5)
    return typical(Distance().to_neighbour(points, points, rank)) / float(np.sqrt(min(points.shape[1], 8)))


def _as_height(threshold: float, kernel: Kernel, bandwidth: float, dimensions: int) -> float:
    """A density in rows per unit volume, as a sum of the kernel's profile."""
    if dimensions > _MOST_DIMENSIONS_FOR_THRESHOLD:
        raise UserError(f"A density in {dimensions} dimensions is too small to write down. Leave the threshold out.")
    log = np.log(threshold) + np.log(kernel.integral(dimensions)) + dimensions * np.log(bandwidth)
    return float(np.exp(np.clip(log, -700, 700)))


def _saddles(
    influence: Influence, attractors: np.ndarray, basins: np.ndarray, heights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(m, 2) pairs of attractors, and the least height on a path between each. A pair may have several paths."""
    links = _near_pairs(influence.rows, _NEAR_ROWS)
    links = links[basins[links[:, 0]] != basins[links[:, 1]]]
    # A row's way up to its attractor only rises, so the link is the path's low part: try each border's highest links.
    borders = np.sort(basins[links], axis=1) @ [len(attractors), 1]
    order = np.lexsort((-heights[links].min(axis=1), borders))
    rank = np.arange(len(order)) - np.searchsorted(borders[order], borders[order])
    links = links[order[rank < _PATHS_PER_PAIR]]
    direct = _near_pairs(attractors, _NEAR_ATTRACTORS)
    ends = np.concatenate([influence.rows[links], attractors[direct]])
    return np.concatenate([basins[links], direct]), influence.lowest_between(ends[:, 0], ends[:, 1])


def _near_pairs(places: np.ndarray, count: int) -> np.ndarray:
    """(m, 2): once each, the pairs of which one is among the other's nearest."""
    near = KDTree(places).query(places, range(2, count + 2), distance_upper_bound=_LONGEST_PATH)[1]
    first, rank = np.nonzero(near < len(places))
    return np.unique(np.sort(np.column_stack([first, near[first, rank]]), axis=1), axis=0)


def _clear_branches(tree: Tree, noise: np.ndarray, large: np.ndarray) -> np.ndarray:
    """The largest branches that each hold just one clear peak. `noise` is per basin, and `large` per branch."""
    ending = np.append(tree.children[:, 1], np.flatnonzero(tree.parent < 0))
    rise = tree.peak[ending] - tree.bottom[ending]
    needed = np.maximum(_SIGNIFICANCE * noise[tree.summit[ending]], _DIP * tree.peak[ending])
    clear = np.zeros(tree.basins)
    clear[tree.summit[ending]] = large[ending] & (rise >= needed)
    peaks = tree.totals(clear)
    return np.flatnonzero((peaks == 1) & (np.append(peaks, 2)[tree.parent] > 1))
