"""The cluster tree as lines to draw: each solid hangs from its peak, and joins the others at its saddles."""

import heapq
from dataclasses import dataclass
from itertools import islice

import numpy as np

from vic3d.export.parts import Part, Space
from vic3d.export.wording import figure

MOST_SOLIDS = 60
WIDTH, HEIGHT = 880, 260


@dataclass(frozen=True)
class Stem:
    """One solid, from its peak down to its threshold."""

    part: Part
    x: float
    top: float
    bottom: float


@dataclass(frozen=True)
class Drawing:
    """In pixels of a WIDTH by HEIGHT box, with density rising upwards on a log scale."""

    stems: list[Stem]
    lines: str
    """An SVG path."""
    ticks: list[tuple[float, str]]
    whole: bool
    """Whether every solid is in it."""


def drawing_of(space: Space) -> Drawing:
    """For a space that has at least one cluster."""
    clusters = space.model.clusters
    cut, tree = clusters.cut, clusters.cut.tree
    pairs = (
        (solid, part) for part, cluster in zip(space.parts, clusters.items, strict=True) for solid in cluster.members
    )
    parts = dict(islice(pairs, MOST_SOLIDS))
    order, joins = _joins({int(cut.branches[solid]): solid for solid in parts}, tree.parent, tree.level)

    peaks = tree.peak[cut.branches]
    highest = peaks[order].max()
    lowest = min([cut.thresholds[order].min(), *(level for level, _, _ in joins)]) / 1.5

    def height(density: float) -> float:
        return round(float(HEIGHT * np.log(highest / density) / np.log(highest / lowest)), 1)

    places = {solid: WIDTH * (position + 0.5) / len(order) for position, solid in enumerate(order)}
    stems = [Stem(parts[solid], x, height(peaks[solid]), height(cut.thresholds[solid])) for solid, x in places.items()]
    ends, lines = {solid: (stem.x, stem.bottom) for solid, stem in zip(order, stems, strict=True)}, []
    for level, one, other in joins:
        (left, left_top), (right, right_top) = ends[one], ends.pop(other)
        lines.append(f"M{left:.1f} {left_top}V{height(level)}H{right:.1f}V{right_top}")
        ends[one] = (left + right) / 2, height(level)
    lines += [f"M{x:.1f} {top}V{HEIGHT}" for x, top in ends.values()]
    ticks = [(height(density), figure(density)) for density in _round_numbers(lowest, highest)]
    return Drawing(stems, "".join(lines), ticks, len(parts) == len(cut))


def _joins(
    solids: dict[int, int], parent: np.ndarray, level: np.ndarray
) -> tuple[list[int], list[tuple[float, int, int]]]:
    """The solids from left to right; and, by falling level, each join of two groups, named by their first solids."""
    groups, waiting = {branch: [solid] for branch, solid in solids.items()}, sorted(solids)
    order, joins = [], []
    # A parent's number is higher than its children's, so by the time that it is taken both have come in.
    while waiting:
        branch = heapq.heappop(waiting)
        group, above = groups.pop(branch), int(parent[branch])
        if above < 0:
            order += group
        elif above in groups:
            joins.append((float(level[above]), groups[above][0], group[0]))
            groups[above] += group
        else:
            groups[above] = group
            heapq.heappush(waiting, above)
    return order, joins


def _round_numbers(low: float, high: float) -> list[float]:
    decades = np.arange(np.floor(np.log10(low)), np.log10(high))
    numbers = np.outer(10**decades, [1, 2, 5] if len(decades) < 4 else [1]).ravel()
    numbers = numbers[(low <= numbers) & (numbers <= high)]
    return numbers[:: 1 + len(numbers) // 10].tolist()
