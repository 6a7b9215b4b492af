"""A k-d tree as plain arrays, for compiled searches that stop early. scipy's can only list or count all neighbours."""

from typing import NamedTuple

import numpy as np

from vic3d.core.threads import ROWS_WORTH_A_THREAD, compiled, in_parts, inlined

LEAF_ROWS = 48


class Boxes(NamedTuple):
    """Box 1 holds all points, and box b is halved into 2b and 2b + 1. The second half of the boxes are leaves."""

    points: np.ndarray
    """In an order in which each box's are together. Each axis is contiguous, so a leaf is measured all at once."""
    rows: np.ndarray
    """The row that each point is."""
    spans: np.ndarray
    """(boxes, 2): where each box's points start and stop."""
    low: np.ndarray
    high: np.ndarray


def boxes_of(points: np.ndarray) -> Boxes:
    count, dimensions = points.shape
    levels = 1 + ((count - 1) // LEAF_ROWS).bit_length()
    spans, corners = np.zeros((2**levels, 2), np.int64), np.zeros((2, 2**levels, dimensions))
    spans[1, 1] = count
    boxes = Boxes(np.array(points, np.float64, order="F"), np.arange(count), spans, *corners)
    for level in range(levels):
        in_parts(_halve, 2**level, 1 + (ROWS_WORTH_A_THREAD << level) // count, 2**level, boxes)
    return boxes


@inlined
def is_leaf(boxes: Boxes, box: int) -> bool:
    return 2 * box >= len(boxes.spans)


@compiled
def _halve(start: int, stop: int, first: int, boxes: Boxes) -> None:
    """Measure some boxes of the level that begins with `first`, and part each at the median of its longest side."""
    points, rows, spans, low, high = boxes
    for box in range(first + start, first + stop):
        begin, end, longest = spans[box, 0], spans[box, 1], 0
        for axis in range(points.shape[1]):
            least = most = points[begin, axis]
            for point in range(np.uint64(begin), np.uint64(end)):
                least, most = min(least, points[point, axis]), max(most, points[point, axis])
            low[box, axis], high[box, axis] = least, most
            if most - least > high[box, longest] - low[box, longest]:
                longest = axis
        if not is_leaf(boxes, box):
            middle = (begin + end) // 2
            _select(points, rows, longest, begin, end - 1, middle)
            spans[2 * box, 0], spans[2 * box, 1] = begin, middle
            spans[2 * box + 1, 0], spans[2 * box + 1, 1] = middle, end


@inlined
def _select(points: np.ndarray, rows: np.ndarray, axis: int, first: int, last: int, middle: int) -> None:
    """Hoare's selection: afterwards no point before the middle is higher on an axis than any from there on."""
    scatter = first
    while first < last:
        # A pivot from a fixed place would take quadratic time on some orderly tables.
        scatter = (scatter * 1103515245 + 12345) & 0x7FFFFFFF
        pivot, up, down = points[first + (scatter >> 4) % (last - first + 1), axis], first, last
        while up <= down:
            while points[up, axis] < pivot:
                up += 1
            while points[down, axis] > pivot:
                down -= 1
            if up <= down:
                for along in range(points.shape[1]):
                    points[up, along], points[down, along] = points[down, along], points[up, along]
                rows[up], rows[down] = rows[down], rows[up]
                up, down = up + 1, down - 1
        first, last = (up if down < middle else first), (down if middle < up else last)
