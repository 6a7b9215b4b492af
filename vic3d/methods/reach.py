"""What lies within a reach of what, by any Minkowski distance, without listing any point's neighbours."""

from typing import NamedTuple

import numpy as np

from vic3d.core.threads import compiled, in_parts, inlined
from vic3d.core.tree import root_of
from vic3d.methods.boxes import LEAF_ROWS, Boxes, is_leaf

_SEARCHES_WORTH_A_THREAD = 2000
_DEEPEST = 64
_EMPTY, _MIXED = -1, -2


class Reach(NamedTuple):
    """Lengths are compared in reaches and to the power p, which spares roots and cannot overflow near 1."""

    per_length: float
    p: float


def neighbours(
    boxes: Boxes, reach: Reach, asked: np.ndarray, among: np.ndarray, enough: int
) -> tuple[np.ndarray, np.ndarray]:
    """For the points `asked`: how many of those marked `among` are within reach, and the nearest of them or -1.

    A search ends once it has found `enough`. Points are numbered as in the boxes.
    """
    counts, nearest = np.empty(len(asked), np.int64), np.empty(len(asked), np.int64)
    in_parts(_search, len(asked), _SEARCHES_WORTH_A_THREAD, boxes, reach, asked, among, enough, counts, nearest)
    return counts, nearest


@compiled
def linked(boxes: Boxes, reach: Reach, among: np.ndarray) -> np.ndarray:
    """For each point, one that stands for all to which it is chained by steps within reach between those `among`.

    Boxes are linked from the leaves up. Two that are each in one piece, and the same one, need no further look, so
    the cost does not grow with the number of neighbours.
    """
    leader, piece = np.arange(len(among)), np.empty(len(boxes.spans), np.int64)
    waiting = np.empty((2 * _DEEPEST, 2), np.int64)
    for box in range(len(piece) - 1, 0, -1):
        if is_leaf(boxes, box):
            _link_leaves(boxes, reach, among, leader, box, box, False)
            piece[box] = _piece_of_leaf(boxes, among, leader, box)
        else:
            _link_halves(boxes, reach, among, leader, piece, waiting, box)
            piece[box] = _together(leader, piece[2 * box], piece[2 * box + 1])
    for point in range(len(leader)):
        leader[point] = root_of(leader, point)
    return leader


@inlined
def _gap(
    reach: Reach, low: np.ndarray, high: np.ndarray, one: int, lows: np.ndarray, highs: np.ndarray, other: int
) -> float:
    """Between two boxes, as `Reach` has it. A point is a box with its low as its high."""
    total, one, other = 0.0, np.uint64(one), np.uint64(other)  # type: ignore[assignment]
    for axis in range(np.uint64(low.shape[1])):
        gap = max(low[one, axis] - highs[other, axis], lows[other, axis] - high[one, axis], 0.0) * reach.per_length
        total = _added(total, gap, reach.p)
    return total


@inlined
def _added(total: float, gap: float, p: float) -> float:
    if p == np.inf:
        return max(total, gap)
    return total + (gap * gap if p == 2 else gap if p == 1 else gap**p)


@inlined
def _measure(boxes: Boxes, reach: Reach, point: int, leaf: int, gaps: np.ndarray) -> None:
    """Fill the start of `gaps` with those from a point to each of a leaf's."""
    points, first = boxes.points, np.uint64(boxes.spans[leaf, 0])
    count = np.uint64(boxes.spans[leaf, 1]) - first
    for other in range(count):
        gaps[other] = 0
    for axis in range(np.uint64(points.shape[1])):
        own = points[point, axis]
        # The usual distance has a loop of its own, which is then sure to be vectorised.
        if reach.p == 2:
            for other in range(count):
                gaps[other] += ((points[first + other, axis] - own) * reach.per_length) ** 2
        else:
            for other in range(count):
                gaps[other] = _added(gaps[other], abs(points[first + other, axis] - own) * reach.per_length, reach.p)


@compiled
def _search(
    start: int,
    stop: int,
    boxes: Boxes,
    reach: Reach,
    asked: np.ndarray,
    among: np.ndarray,
    enough: int,
    counts: np.ndarray,
    nearest: np.ndarray,
) -> None:
    points, _, spans, low, high = boxes
    waiting, gaps = np.empty(_DEEPEST, np.int64), np.empty(LEAF_ROWS)
    for index in range(start, stop):
        point, box, held = asked[index], 1, 0
        # The point's own leaf comes first, and then ever larger boxes beside it.
        while not is_leaf(boxes, box):
            box = 2 * box + (point >= spans[2 * box, 1])
            waiting[held], held = box ^ 1, held + 1
        waiting[held], held = box, held + 1
        found, best, least = 0, -1, np.inf
        while held and found < enough:
            box, held = waiting[held - 1], held - 1
            if _gap(reach, points, points, point, low, high, box) > 1:
                continue
            if not is_leaf(boxes, box):
                waiting[held], waiting[held + 1], held = 2 * box, 2 * box + 1, held + 2
                continue
            _measure(boxes, reach, point, box, gaps)
            first = spans[box, 0]
            for other in range(first, spans[box, 1]):
                gap = gaps[np.uint64(other - first)]
                if gap <= 1 and among[other]:
                    found += 1
                    if gap < least:
                        best, least = other, gap
        counts[index], nearest[index] = found, best


@inlined
def _link_halves(
    boxes: Boxes, reach: Reach, among: np.ndarray, leader: np.ndarray, piece: np.ndarray, waiting: np.ndarray, box: int
) -> None:
    """`piece` is, for each box below, a point that all of its own are chained to; or that it is empty, or mixed."""
    waiting[0, 0], waiting[0, 1], held = 2 * box, 2 * box + 1, 1
    while held:
        one, other, held = waiting[held - 1, 0], waiting[held - 1, 1], held - 1
        if piece[one] == _EMPTY or piece[other] == _EMPTY or _together(leader, piece[one], piece[other]) != _MIXED:
            continue
        if _gap(reach, boxes.low, boxes.high, one, boxes.low, boxes.high, other) > 1:
            continue
        larger, smaller = min(one, other), max(one, other)
        if is_leaf(boxes, larger):
            _link_leaves(boxes, reach, among, leader, one, other, piece[one] >= 0 and piece[other] >= 0)
            for leaf in (one, other):
                if piece[leaf] == _MIXED:
                    piece[leaf] = _piece_of_leaf(boxes, among, leader, leaf)
        else:
            for half in (2 * larger, 2 * larger + 1):
                waiting[held, 0], waiting[held, 1], held = half, smaller, held + 1


@inlined
def _link_leaves(
    boxes: Boxes, reach: Reach, among: np.ndarray, leader: np.ndarray, one: int, other: int, once: bool
) -> None:
    """`once` ends it at the first link, which is all that two leaves need if each is in one piece."""
    points, _, spans, low, high = boxes
    for point in range(spans[one, 0], spans[one, 1]):
        if not among[point] or _gap(reach, points, points, point, low, high, other) > 1:
            continue
        root = root_of(leader, point)
        for partner in range(spans[other, 0], point if one == other else spans[other, 1]):
            apart = among[partner] and leader[partner] != root
            if apart and _gap(reach, points, points, point, points, points, partner) <= 1:
                joined = root_of(leader, partner)
                leader[root], root = joined, joined
                if once:
                    return


@inlined
def _piece_of_leaf(boxes: Boxes, among: np.ndarray, leader: np.ndarray, leaf: int) -> int:
    piece = _EMPTY
    for point in range(boxes.spans[leaf, 0], boxes.spans[leaf, 1]):
        if among[point]:
            piece = _together(leader, piece, point)
    return piece


@inlined
def _together(leader: np.ndarray, one: int, other: int) -> int:
    """The piece of two boxes taken as one."""
    if one == _EMPTY or other == _EMPTY:
        return other if one == _EMPTY else one
    return one if min(one, other) >= 0 and root_of(leader, one) == root_of(leader, other) else _MIXED
