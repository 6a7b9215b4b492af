"""The automatic bandwidth: cut a sample at a ladder of bandwidths, and keep the partition that lasts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from vic3d.core.counts import Counts, quantum_for
from vic3d.core.evidence import Evidence
from vic3d.core.field_tree import FieldTree
from vic3d.core.grid import Grid
from vic3d.core.survey import Sample

STEP = 2 ** (1 / 3)
_MOST_RUNGS = 90
_VOTING_REACH = 8
"""In rungs. It caps what a very long-lived partition can score, which gives a finer one within it a chance."""
_LEAST_SUPPORT = 1.2


@dataclass(frozen=True, eq=False)
class Rung:
    """A sample's automatic cut at one bandwidth."""

    bandwidth: np.ndarray
    clusters: int
    labels: np.ndarray
    """The cluster that each row drains to, or -1."""
    enclosed: float
    """The share of the rows inside the solids."""
    sureness: float
    """From 0 to 1: more for clear evidence, and for clusters that drain most rows; nothing for one cluster."""
    richness: float
    """More for many clusters of like size: a power of the labels' entropy, 1 for two equal ones."""
    crowding: float
    """The median row's density, as a multiple of what it gives itself."""

    @classmethod
    def of(cls, points: Sample, row_weight: float, kernel: str, bandwidth: np.ndarray) -> "Rung":
        grid, total = Grid(points.quantile(0.5), bandwidth), points.weights.sum()
        located = grid.locate(points.values)
        field_tree = FieldTree.of(grid, kernel, Counts.of(located, points.weights, quantum_for(total)), row_weight)
        evidence, reading = Evidence(field_tree), field_tree.read(located)
        cut, sureness, richness = evidence.cut(), 0.0, 0.0
        if len(cut) > 1:
            shares = field_tree.branch_weights[cut.branches] / total
            margin = np.median(evidence.prominence[cut.branches]) - evidence.prominence_needed(len(cut))
            sureness = shares.sum() * -np.expm1(-max(margin, 0) / 1.5)
            richness = np.average(-np.log2(shares / shares.sum()), weights=shares) ** 1.4
        enclosed = points.weights @ (cut.solids_of(reading.density, reading.basin) >= 0) / total
        crowding = np.median(reading.density / np.maximum(points.weights / row_weight, 1)) / field_tree.lone_density
        return cls(bandwidth, len(cut), cut.drains_to[reading.basin], enclosed, sureness, richness, float(crowding))


@dataclass(frozen=True, eq=False)
class Ladder:
    """Rungs from wide to narrow."""

    rungs: Sequence[Rung]
    weights: np.ndarray

    @classmethod
    def climb(
        cls, points: Sample, row_weight: float, kernel: str, proportions: np.ndarray, finest: np.ndarray
    ) -> "Ladder":
        """From as wide as the points down to where most are alone, or to the `finest` that their rounding allows."""
        rungs: list[Rung] = []
        lonely = max(1.8, np.sqrt(len(points)) / 20)
        for bandwidth in _bandwidths(points, proportions, finest):
            rung = Rung.of(points, row_weight, kernel, bandwidth)
            if rungs and rung.crowding < lonely:
                break
            rungs.append(rung)
        return cls(rungs, points.weights)

    @cached_property
    def _likeness(self) -> np.ndarray:
        """Near 1 between rungs with the same partition, and falling steeply as they differ."""
        likeness = np.eye(len(self.rungs))
        for (i, one), (j, other) in combinations(enumerate(self.rungs), 2):
            fewer, more = sorted([one.clusters, other.clusters])
            if j - i <= _VOTING_REACH and fewer > max(1, more / 2):
                agreement = _adjusted_rand(one.labels[:4096], other.labels[:4096], self.weights[:4096])
                likeness[i, j] = likeness[j, i] = max(agreement, 0) ** 12 * (fewer / more) ** 2.5
        return likeness

    @cached_property
    def _winner(self) -> int:
        """Solids that leave out few rows count for more, and those with empty space between them for more again."""
        enclosed, strength = np.transpose([(rung.enclosed, rung.sureness * rung.richness) for rung in self.rungs])
        votes = self._likeness @ strength
        return int(np.argmax(np.sqrt(votes * strength) * (enclosed + 0.3 * enclosed**100)))

    @property
    def support(self) -> float:
        """The votes for the winning partition; 0 if they are so few that it may be chance.

        A rare cluster beside a large one adds little richness, but is no less real for that.
        """
        votes = float(self._likeness[self._winner] @ [rung.sureness * max(rung.richness, 1) for rung in self.rungs])
        return votes if votes > _LEAST_SUPPORT else 0.0

    @cached_property
    def choice(self) -> Rung:
        """Of the rungs that give the winning partition, or one cluster, the narrowest that loses hardly any rows."""
        clusters = np.array([rung.clusters for rung in self.rungs])
        if self.support:
            alike = (self._likeness[self._winner] > 0.5) & (clusters == clusters[self._winner])
        else:
            alike = clusters == clusters[0]
        enclosed = np.where(alike, [rung.enclosed for rung in self.rungs], -1)
        return self.rungs[np.flatnonzero(enclosed >= 0.997 * enclosed.max())[-1]]


def _bandwidths(points: Sample, proportions: np.ndarray, finest: np.ndarray) -> Iterator[np.ndarray]:
    widest = 0.7 * np.linalg.norm(points.deviation / proportions) * proportions
    for rung in range(_MOST_RUNGS):
        bandwidth = widest / STEP**rung
        yield np.maximum(bandwidth, finest)
        if (bandwidth <= finest).all():
            return


def _adjusted_rand(one: np.ndarray, other: np.ndarray, weights: np.ndarray) -> float:
    """Between two labellings from -1 up. Weights are shares of a large table, so a row does pair with itself."""
    shares = weights / weights.sum()
    cells = np.unique((one + 1).astype(np.int64) << 32 | other + 1, return_inverse=True)[1]
    both, first, second = (np.square(np.bincount(group, shares)).sum() for group in (cells, one + 1, other + 1))
    room = (first + second) / 2 - first * second
    return float((both - first * second) / room) if room > 1e-12 else 1.0
