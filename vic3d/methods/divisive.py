"""Divisive clustering (DIANA): start from one cluster and keep splitting the widest."""

import heapq

import numpy as np

from vic3d.methods.agglomerative import cut_merges
from vic3d.methods.distances import Distance
from vic3d.methods.result import MethodResult
from vic3d.recipe.methods import DivisiveSettings


def divisive(points: np.ndarray, settings: DivisiveSettings) -> MethodResult:
    """Split down to single rows. The height of a split in the dendrogram is the diameter of what it divides."""
    distance = Distance.of(settings)
    points = distance.prepare(points)
    count = len(points)
    merges = np.empty((count - 1, 4))
    lengths = distance.between(points, points)
    # Each waiting cluster knows the cell of `merges` that is to name it, since its own number comes with its split.
    waiting = [(-lengths.max(), (count, 0), np.arange(count), lengths)]
    for merge in range(count - 2, -1, -1):
        negative_diameter, cell, rows, lengths = heapq.heappop(waiting)
        merges[merge, 2:] = -negative_diameter, len(rows)
        if len(rows) < count:
            merges[cell] = count + merge
        splinter = _splinter(lengths) if negative_diameter else np.arange(len(rows)) % 2 == 0
        if negative_diameter and settings.split == "gap":
            splinter = _at_gap(lengths, splinter)
        for side, part in enumerate((splinter, ~splinter)):
            if part.sum() == 1:
                merges[merge, side] = rows[part][0]
            else:
                within = lengths[np.ix_(part, part)]
                heapq.heappush(waiting, (-within.max(), (merge, side), rows[part], within))
    return cut_merges(merges, settings)


def _splinter(lengths: np.ndarray) -> np.ndarray:
    """Which rows break away: the most remote, then one by one those nearer on average to the leavers than the rest."""
    count = len(lengths)
    left = np.zeros(count, bool)
    to_rest, to_leavers = lengths.sum(axis=1), np.zeros(count)
    row = to_rest.argmax()
    for leavers in range(1, count):
        left[row] = True
        to_rest -= lengths[row]
        to_leavers += lengths[row]
        if leavers == count - 1:
            break
        gains = np.where(left, -np.inf, to_rest / (count - leavers - 1) - to_leavers / leavers)
        row = gains.argmax()
        if gains[row] <= 0:
            break
    return left


def _at_gap(lengths: np.ndarray, splinter: np.ndarray) -> np.ndarray:
    """Line the rows up by how much they prefer the splinter, and split at a gap that is both wide and central.

    No later split can mend a cluster that lay midway between the two sides and was cut through.
    """
    preference = lengths @ (~splinter / np.sum(~splinter) - splinter / np.sum(splinter))
    ordered, before = np.sort(preference), np.arange(1, len(lengths))
    merits = np.diff(ordered) * before * before[::-1]
    return preference > ordered[merits.argmax()] if merits.any() else splinter
