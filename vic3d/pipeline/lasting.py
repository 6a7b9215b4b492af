"""How far one step's clusters outlast a change of bandwidth, or of rows. Both are judged on a sample."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vic3d.core.counts import Counts, quantum_for
from vic3d.core.cut import Cut
from vic3d.core.evidence import Evidence
from vic3d.core.field import row_density
from vic3d.core.field_tree import FieldTree, usual_floor
from vic3d.core.grid import Grid
from vic3d.core.ladder import STEP
from vic3d.core.survey import SAMPLE_ROWS, Sample, Totals
from vic3d.pipeline.model import Result

_SAME_CLUSTER = 0.7
"""The overlap, as Jaccard's index, from which a cluster counts as found again."""
_RUNGS = 6


@dataclass(frozen=True, eq=False)
class Lasting:
    result: Result

    @cached_property
    def bandwidths(self) -> np.ndarray:
        """(clusters, 2): the least and greatest multiple of the bandwidth, from 1/4 to 4, up to which each is found.

        NaN for one that the sample does not show at the bandwidth itself.
        """
        sample, row_weight = self._sample
        found = self._overlap(1.0, sample.weights, row_weight) >= _SAME_CLUSTER
        span = np.where(found, 1.0, np.nan)[:, None].repeat(2, axis=1)
        for side, direction in enumerate((-1, 1)):
            lasting = found.copy()
            for times in STEP ** (direction * np.arange(1.0, _RUNGS + 1)):
                if lasting.any():
                    lasting &= self._overlap(times, sample.weights, row_weight) >= _SAME_CLUSTER
                    span[lasting, side] = times
        return span

    def stability(self, resamples: int) -> np.ndarray:
        """For each cluster, its mean overlap with its best match when the rows are drawn again with replacement."""
        (sample, row_weight), random = self._sample, np.random.default_rng(0)
        # Drawing again doubles the variance of a count, so two rows make one row of evidence.
        draws = (random.poisson(sample.weights / row_weight) * row_weight for _ in range(resamples))
        return np.mean([self._overlap(1.0, weights, 2 * row_weight) for weights in draws], axis=0)

    @cached_property
    def _sample(self) -> tuple[Sample, float]:
        points, weights = self.result.points, self.result.rows.weights
        totals = Totals.of(points, weights)
        size = int(np.clip(100 * len(self.result.model.clusters), SAMPLE_ROWS // 2, 4 * SAMPLE_ROWS))
        sample = Sample.of(points, weights, totals, size)
        return sample, sample.row_weight(totals)

    @cached_property
    def _labels(self) -> np.ndarray:
        model = self.result.model
        return model.clusters.holding(model.field_tree.read_points(self._sample[0].values))

    def _overlap(self, times: float, weights: np.ndarray, row_weight: float) -> np.ndarray:
        """Each cluster's overlap with its best match, among the rows that are inside the clusters."""
        model, inside = self.result.model, self._labels >= 0
        best, grid = np.zeros(len(model.clusters)), model.field_tree.grid
        if not weights.any():
            return best
        grid = Grid(grid.origin, grid.bandwidth * times)
        located = grid.locate(self._sample[0].values)
        counts = Counts.of(located, weights, quantum_for(weights.sum()))
        kernel, whole = model.step.field.kernel, model.field_tree
        # Lone rows would be most of the work, and in a large table are under the floor too.
        lone = min(whole.usual_floor / whole.lone_density, 1.5) * row_weight * row_density(grid, kernel)
        floor = max(usual_floor(grid, kernel, counts, row_weight), lone)
        field_tree = FieldTree.of(grid, kernel, counts, row_weight, floor)
        if (threshold := model.clusters.threshold) is None:
            cut = Evidence(field_tree).cut()
        else:
            share = counts.total / model.field_tree.field.counts.total
            cut = Cut.at(field_tree.tree, max(threshold * share, field_tree.field.floor))
        own, other = self._labels[inside], cut.drains_to[field_tree.read(located).basin][inside] + 1
        pairs, shared = np.unique(own * (len(cut) + 1) + other, return_counts=True)
        one, two = np.divmod(pairs, len(cut) + 1)
        np.maximum.at(best, one, (two > 0) * shared / (np.bincount(own)[one] + np.bincount(other)[two] - shared))
        return best
