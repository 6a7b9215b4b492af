"""The summed influence of rows at any place, in any number of dimensions, with no grid.

Distances are in bandwidths, and a height is a sum of the kernel's profile, to which a row at the place itself adds 1.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from vic3d.core.kernels import Kernel
from vic3d.core.threads import compiled

_TABLE_STEPS = 16_384
_SETTLED = 2e-3
_TOGETHER = 0.1
_MOST_STEPS = 300


@dataclass(frozen=True, eq=False)
class Influence:
    """Some rows, with their kernel tabulated over the squared distance."""

    rows: np.ndarray
    reach: float
    profile: np.ndarray
    slope: np.ndarray
    """How fast the profile falls. The mean of the rows weighted by it lies uphill."""

    @classmethod
    def of(cls, rows: np.ndarray, kernel: Kernel) -> Self:
        profile = kernel.profile(np.sqrt(np.linspace(0, 1, _TABLE_STEPS + 1)))
        slope = -np.gradient(profile)
        # A flat kernel has no slope; the plain mean of the rows in reach is then the best guess at uphill.
        return cls(rows, kernel.radius(rows.shape[1]), profile, slope if slope.any() else profile)

    def heights(self, places: np.ndarray) -> np.ndarray:
        return _sums(places, self.rows, self.reach, self.profile, self.slope[:0])[0]

    def noise(self, places: np.ndarray) -> np.ndarray:
        """The standard deviation of the height at each place, had the rows been drawn afresh."""
        return np.sqrt(_sums(places, self.rows, self.reach, self.profile**2, self.slope[:0])[0])

    def climb(self) -> tuple[np.ndarray, np.ndarray]:
        """The attractors, and which one each row climbs to by mean shift. Climbers that meet go on as one."""
        places, basins = self.rows.copy(), np.arange(len(self.rows))
        heights, targets = _sums(places, self.rows, self.reach, self.profile, self.slope)
        for _ in range(_MOST_STEPS):
            moving = np.flatnonzero(np.linalg.norm(targets - places, axis=1) > _SETTLED)
            reached, onward = _sums(targets[moving], self.rows, self.reach, self.profile, self.slope)
            uphill = reached >= heights[moving]
            places[moving[uphill]], heights[moving[uphill]] = targets[moving[uphill]], reached[uphill]
            targets[moving] = np.where(uphill[:, None], onward, places[moving])
            kept, joined = np.unique(_leaders(places, np.argsort(-heights, kind="stable")), return_inverse=True)
            places, heights, targets, basins = places[kept], heights[kept], targets[kept], joined[basins]
            if not len(moving):
                break
        return places, basins

    def lowest_between(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The least height on each straight path, its ends included, tried every third of a bandwidth."""
        counts = 3 + (3 * np.linalg.norm(ends - starts, axis=1)).astype(int)
        first = np.cumsum(counts) - counts
        path = np.repeat(np.arange(len(counts)), counts)
        along = (np.arange(len(path)) - first[path]) / (counts[path] - 1)
        return np.minimum.reduceat(self.heights(starts[path] + along[:, None] * (ends - starts)[path]), first)


@compiled
def _sums(
    places: np.ndarray, rows: np.ndarray, reach: float, profile: np.ndarray, slope: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The height at each place and, unless `slope` is empty, where mean shift leads from it."""
    heights, targets = np.zeros(len(places)), np.zeros(places.shape)
    steps = (len(profile) - 1) / reach**2
    for place in range(len(places)):
        height = total = 0.0
        for row in range(len(rows)):
            squared = 0.0
            for axis in range(rows.shape[1]):
                squared += (rows[row, axis] - places[place, axis]) ** 2
            position = squared * steps
            if not position < len(profile) - 1:
                continue
            entry = int(position)
            height += profile[entry] + (position - entry) * (profile[entry + 1] - profile[entry])
            if len(slope):
                pull = slope[entry] + (position - entry) * (slope[entry + 1] - slope[entry])
                total += pull
                for axis in range(rows.shape[1]):
                    targets[place, axis] += pull * (rows[row, axis] - places[place, axis])
        heights[place] = height
        for axis in range(rows.shape[1]):
            targets[place, axis] = places[place, axis] + (targets[place, axis] / total if total > 0 else 0.0)
    return heights, targets


@compiled
def _leaders(places: np.ndarray, highest_first: np.ndarray) -> np.ndarray:
    """For each place, the highest leader that it is together with; a place with none leads."""
    leader_of, leaders, count = np.empty(len(places), np.int64), np.empty(len(places), np.int64), 0
    for place in highest_first:
        leader_of[place] = place
        for leader in leaders[:count]:
            squared = 0.0
            for axis in range(places.shape[1]):
                squared += (places[leader, axis] - places[place, axis]) ** 2
                if squared > _TOGETHER**2:
                    break
            if squared <= _TOGETHER**2:
                leader_of[place] = leader
                break
        if leader_of[place] == place:
            leaders[count] = place
            count += 1
    return leader_of
