"""A first look at the rows: their totals, and a sample that depends on nothing but their values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vic3d.core.bricks import empty_index, enter
from vic3d.core.lines import LANES, line_of, load, store, where
from vic3d.core.threads import ROWS_WORTH_A_THREAD, compiled, in_parts, inlined

SAMPLE_ROWS = 25_000
_GLIMPSE_ROWS = 500


@dataclass(frozen=True, eq=False)
class Totals:
    """Of the rows that count: those with a positive weight and no missing value."""

    rows: int
    weight: float
    squared_weight: float
    whole_weights: bool
    low: np.ndarray
    high: np.ndarray
    glimpse: "Sample"
    """A few rows by a hash of their bits, only to tell whether some far outlier stretches a column's range."""

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray | None) -> "Totals":
        """`values` is (rows, columns), and a row that is left out is NaN throughout."""
        columns = np.ascontiguousarray(values.T)
        if weights is not None:
            counting = (weights > 0) & ~np.isnan(columns[0])
            columns, weights = columns.compress(counting, axis=1), weights[counting]
        counts, lows, highs = zip(*in_parts(_range, columns.shape[1], 4 * ROWS_WORTH_A_THREAD, columns), strict=True)
        rows, low, high = sum(counts), np.min(lows, axis=(0, 2)), np.max(highs, axis=(0, 2))
        if weights is None:
            sums = float(rows), float(rows), True
        else:
            sums = float(weights.sum()), float(weights @ weights), bool((weights == np.rint(weights)).all())
        return cls(rows, *sums, low, high, Sample.by_hash(columns.T, None, low, np.zeros(len(low)), _GLIMPSE_ROWS))

    @classmethod
    def sum(cls, chunks: Sequence["Totals"]) -> "Totals":
        return cls(
            sum(chunk.rows for chunk in chunks),
            sum(chunk.weight for chunk in chunks),
            sum(chunk.squared_weight for chunk in chunks),
            all(chunk.whole_weights for chunk in chunks),
            np.min([chunk.low for chunk in chunks], axis=0),
            np.max([chunk.high for chunk in chunks], axis=0),
            Sample.sum([chunk.glimpse for chunk in chunks], _GLIMPSE_ROWS),
        )

    @property
    def row_weight(self) -> float:
        """The weight that counts as one row of evidence. Whole weights are counts; others give Kish's sample size."""
        return 1.0 if self.whole_weights else self.squared_weight / self.weight

    def hashing_units(self) -> np.ndarray:
        """Steps per unit for each column, so that a hash ignores origin and unit; 0 where a range is too stretched."""
        extent = self.high - self.low
        usual = (
            np.ptp(np.percentile(self.glimpse.values, [10, 90], axis=0), axis=0) if len(self.glimpse) else 0 * extent
        )
        return np.divide(2.0**28, extent, out=np.zeros(len(extent)), where=(extent < 1e4 * usual) & (extent > 1e-290))


@dataclass(frozen=True, eq=False)
class Sample:
    """The distinct rows with the lowest hashes, in order of hash, each with the weight of all its copies."""

    hashes: np.ndarray
    values: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray | None, totals: Totals, size: int = SAMPLE_ROWS) -> "Sample":
        """Of one chunk; `totals` are those of all chunks."""
        return cls.by_hash(values, weights, totals.low, totals.hashing_units(), size)

    @classmethod
    def by_hash(
        cls, values: np.ndarray, weights: np.ndarray | None, low: np.ndarray, units: np.ndarray, size: int
    ) -> "Sample":
        """A column is hashed in steps of 1 / `units` from `low`, or by its bits where `units` is 0."""
        columns, share = np.ascontiguousarray(values.T), (size + 6 * size**0.5) / max(len(values), 1)
        while True:
            sources = columns, low, units, np.uint64(min(share, 1) * 2**63)
            parts = in_parts(_hashed_below, len(values), ROWS_WORTH_A_THREAD, *sources)
            rows, hashes = map(np.concatenate, zip(*parts, strict=True))
            if weights is not None:
                rows, hashes = rows[weights[rows] > 0], hashes[weights[rows] > 0]
            sample = cls._distinct(hashes, columns, np.ones(1) if weights is None else weights, rows)
            if len(sample) >= size or share >= 1:
                return sample.head(size)
            share *= 8

    @classmethod
    def sum(cls, chunks: Sequence["Sample"], size: int = SAMPLE_ROWS) -> "Sample":
        if len(chunks) == 1:
            return chunks[0]
        parts = zip(*((chunk.hashes, chunk.values, chunk.weights) for chunk in chunks), strict=True)
        hashes, values, weights = map(np.concatenate, parts)
        return cls._distinct(hashes, np.ascontiguousarray(values.T), weights, np.arange(len(hashes))).head(size)

    @classmethod
    def _distinct(cls, hashes: np.ndarray, columns: np.ndarray, weights: np.ndarray, rows: np.ndarray) -> "Sample":
        """`hashes` are those of some `rows` of the columns and weights. A single weight stands for all."""
        hashes, lowest, weights = _merge_copies(hashes, columns, weights, rows)
        order = np.argsort(hashes)
        return cls(hashes[order], lowest.take(order, axis=1).T, weights[order])

    def __len__(self) -> int:
        return len(self.hashes)

    def head(self, size: int) -> "Sample":
        """A smaller sample, just as random."""
        return Sample(self.hashes[:size], self.values[:size], self.weights[:size])

    def with_values(self, values: np.ndarray) -> "Sample":
        return Sample(self.hashes, values, self.weights)

    def row_weight(self, totals: Totals) -> float:
        """Copies of a row are drawn together, so unless every row is here they are one piece of evidence."""
        whole = self.weights.sum() >= totals.weight * (1 - 1e-9)
        return totals.row_weight if whole else float(self.weights @ self.weights / self.weights.sum())

    @cached_property
    def _sorted(self) -> tuple[np.ndarray, np.ndarray]:
        few = self.head(4096)
        order = np.argsort(few.values, axis=0)
        return np.take_along_axis(few.values, order, axis=0), np.cumsum(few.weights[order], axis=0)

    def quantile(self, share: float) -> np.ndarray:
        """For each column, the lowest value with that share of the weight at or below it."""
        values, below = self._sorted
        return values[np.argmax(below >= share * below[-1] * (1 - 1e-12), axis=0), np.arange(values.shape[1])]

    @cached_property
    def tamed(self) -> np.ndarray:
        """The values with far outliers pulled in, so that no one row decides a mean, a spread or a component."""
        low, high = self.quantile(0.05), self.quantile(0.95)
        margin = np.where(high > low, 3 * (high - low), np.inf)
        return np.clip(self.values, low - margin, high + margin)

    @cached_property
    def mean(self) -> np.ndarray:
        median = self.quantile(0.5)
        return median + self.weights @ (self.tamed - median) / self.weights.sum()

    @cached_property
    def deviation(self) -> np.ndarray:
        return np.sqrt(self.weights @ (self.tamed - self.mean) ** 2 / self.weights.sum())

    @cached_property
    def steps(self) -> np.ndarray:
        """For each column, the step to which its values are rounded; 0 if they seldom tie, or take just two values."""
        gaps = [gap[gap > 0] for gap in np.diff(self._sorted[0], axis=0).T]
        return np.array([np.median(gap) if 2 <= len(gap) < len(self._sorted[0]) / 2 else 0.0 for gap in gaps])

    def finest_bandwidth(self, matrix: np.ndarray) -> np.ndarray:
        """For each axis of a projection: a narrower kernel would show the lattice of rounded values."""
        return 0.75 * np.linalg.norm(matrix * self.steps[:, None], axis=0)

    def pile(self, column: int) -> tuple[float, float] | None:
        """A value that holds a tenth or more of the rows of an otherwise finely graded column, and its share."""
        values, which = np.unique(self.values[:4096, column], return_inverse=True)
        shares = np.bincount(which, self.weights[:4096]) / self.weights[:4096].sum()
        if len(values) < 30 or shares.max() < max(0.1, 3 * np.sort(shares)[-2]):
            return None
        return float(values[shares.argmax()]), float(shares.max())


@compiled
def _range(start: int, stop: int, columns: np.ndarray) -> tuple[int, np.ndarray, np.ndarray]:
    """How many rows are not NaN, and the lowest and the highest of each column, in each lane."""
    lows, highs = np.empty((len(columns), LANES)), np.empty((len(columns), LANES))
    whole, first, rows = stop - (stop - start) % LANES, columns[0, start:stop], 0
    for row in range(len(first)):
        rows += first[row] == first[row]
    for column in range(len(columns)):
        low, high = line_of(np.inf, np.float64), line_of(-np.inf, np.float64)
        for row in range(start, whole, LANES):
            values = load(columns, column * columns.shape[1] + row)
            low, high = where(values < low, values, low), where(values > high, values, high)
        for row in range(whole, stop):
            values = line_of(columns[column, row], np.float64)
            low, high = where(values < low, values, low), where(values > high, values, high)
        store(lows, column * LANES, low)
        store(highs, column * LANES, high)
    return rows, lows, highs


@compiled
def _hashed_below(
    start: int, stop: int, columns: np.ndarray, low: np.ndarray, units: np.ndarray, limit: int
) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose hashes are below a limit, and those hashes."""
    rows, hashes, count = np.empty(stop - start, np.int64), np.empty(stop - start, np.uint64), np.uint64(0)
    batch = np.empty(1024, np.uint64)
    for first in range(start, stop, len(batch)):
        part = batch[: stop - first]
        _hash(first, first + len(part), columns, low, units, part)
        for row in range(len(part)):
            rows[count], hashes[count] = first + row, part[row]
            count += np.uint64(part[row] < limit)
    return rows[:count], hashes[:count]


@compiled
def _merge_copies(
    hashes: np.ndarray, columns: np.ndarray, weights: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each distinct hash, the lowest of its rows' values, which may differ within a step, and their weight."""
    index, count = empty_index(len(rows)), 0
    groups, distinct, sums = np.empty(len(rows), np.uint32), np.empty_like(hashes), np.zeros(len(rows))
    for at in range(len(rows)):
        groups[at] = group = enter(index, np.int32(hashes[at] >> np.uint64(32)), np.int32(hashes[at]), 0, count)
        distinct[group], count = hashes[at], max(count, group + 1)
        sums[group] += weights[rows[at] if len(weights) > 1 else 0]
    lowest = np.full((len(columns), count), np.inf)
    for column in range(len(columns)):
        for at in range(len(rows)):
            lowest[column, groups[at]] = min(lowest[column, groups[at]], columns[column, rows[at]])
    return distinct[:count], lowest, sums[:count]


@inlined
def _hash(start: int, stop: int, columns: np.ndarray, low: np.ndarray, units: np.ndarray, part: np.ndarray) -> None:
    """Below 2 ** 63 for a row that has values, and the highest hash there is for one that has none."""
    part[:] = 0
    for column in range(len(columns)):
        values, origin, unit = columns[column, start:stop], low[column], units[column]
        for row in range(len(part)):
            # The odd offset keeps evenly spaced values off the edges between steps, where rounding would decide.
            step = np.floor((values[row] - origin) * unit + 0.3819) if unit else values[row] + 0.0
            mixed = (part[row] ^ np.float64(step).view(np.uint64)) + np.uint64(0x9E3779B97F4A7C15)
            mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
            mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
            part[row] = (mixed ^ mixed >> np.uint64(31)) >> np.uint64(1) if step == step else ~np.uint64(0)
