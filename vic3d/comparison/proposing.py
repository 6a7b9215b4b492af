"""Reading the methods' settings, and the level at which all are drawn, off a step's field."""

import math

import numpy as np

from vic3d.analysis.shape import BALLS
from vic3d.comparison.proposal import Proposal
from vic3d.comparison.space import Space
from vic3d.pipeline import Result

_FEWEST_POINTS, _MOST_POINTS = 8, 50
_MOST_STRETCH = 2.0
"""Past this ratio between its axes, no ball stands for the kernel."""


def enclosing_level(result: Result) -> float:
    """The one threshold that encloses as many rows as a step's own solids do."""
    enclosed = int(np.count_nonzero(result.solid_labels >= 0))
    if result.model.clusters.threshold or not enclosed:
        return result.model.clusters.threshold or result.model.field_tree.field.floor
    return float(np.partition(result.reading.density[result.used], -enclosed)[-enclosed])


def propose(result: Result, space: Space) -> Proposal:
    """The number of clusters and their peaks; and, where the view shows the whole space, the kernel's reach."""
    model = result.model
    field_tree, cut = model.field_tree, model.clusters.cut
    heights = field_tree.tree.peak[cut.branches]
    highest = [max(cluster.members, key=heights.__getitem__) for cluster in model.clusters.items]
    centres = space.from_axes(field_tree.peak_points(cut.branches[highest]), model.projection) if highest else None
    counted = Proposal(len(highest) or None, centres, kernel=model.step.field.kernel)
    widths = space.lengths(field_tree.grid.bandwidth, model.projection)
    if widths is None or widths.max() > _MOST_STRETCH * widths.min():
        return counted
    bandwidth = float(np.exp(np.log(widths).mean()))
    reach, min_points = _ball(result, len(space.rows))
    return Proposal(counted.clusters, centres, reach * bandwidth, min_points, bandwidth, counted.kernel)


def _ball(result: Result, rows: int) -> tuple[float, int]:
    """DBSCAN is the square kernel cut at a count: its radius in bandwidths, and the rows within that at the level.

    A count that is too small to be steady, or too large to be quick, is traded for radius at the same density.
    """
    field_tree, cut, level = result.model.field_tree, result.model.clusters.cut, enclosing_level(result)
    dimensions = field_tree.grid.dimensions
    reach = math.sqrt(dimensions + 2)
    ball = BALLS[dimensions] * reach**dimensions
    rows_per_density = float(ball * np.prod(field_tree.grid.bandwidth) * rows / field_tree.field.counts.total)
    # Where no saddle comes near the level, a wider ball joins no clusters. It can then allow for the part of the level
    # that a row gives itself, and so keep the stragglers that the solids keep.
    apart = bool(cut.tree.bottom[cut.branches].max(initial=0) < level / 2)
    count = (level - apart * field_tree.lone_density) * rows_per_density
    kept = min(max(round(count), _FEWEST_POINTS - 3 * apart), _MOST_POINTS)
    return reach * (kept / max(count, 1)) ** (1 / dimensions), kept + apart
