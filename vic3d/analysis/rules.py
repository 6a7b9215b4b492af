"""A short rule that describes a cluster: a box in a few columns, written as a row filter."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from vic3d.analysis.profile import Contrast, Profile

_CANDIDATES = 12
_WORTH_A_COLUMN = 0.01
"""What a column must add to the rule's score (F1) to lengthen it."""
_WORTH_A_DIGIT = 0.002

Box = dict[str, tuple[float, float]]
"""The least and greatest value in each of some columns; infinite where there is no bound."""


@dataclass(frozen=True)
class Rule:
    text: str
    """In the syntax of `--where`."""
    precision: float
    """The share of the rows that meet the rule which are in the cluster."""
    recall: float
    """The share of the cluster's rows that meet the rule."""


def rule_for(profile: Profile, cluster: int, columns: Collection[str] | None = None, most: int = 3) -> Rule | None:
    """The rule in at most `most` of `columns` (or of all), or None if no rule does better than taking every row."""
    telling = [trait.column for trait in profile.traits(cluster) if isinstance(trait, Contrast)]
    candidates = [name for name in telling if columns is None or name in columns][:_CANDIDATES]
    search, box = _Search(profile, profile.labels == cluster), Box()
    while len(box) < min(most, len(candidates)):
        best = max((search.with_best_range(box, name) for name in candidates if name not in box), key=search.score)
        for name in list(best):
            best = search.with_best_range(best, name)
        # A small cluster's first column may gain little, though the next ones then gain much.
        if search.score(best) - search.score(box) <= _WORTH_A_COLUMN * search.score(best):
            break
        box = best
    box = search.simplified(box)
    if not box:
        return None
    found, taken, wanted = search.counts(box)
    return Rule(" and ".join(_condition(name, *bounds) for name, bounds in box.items()), found / taken, found / wanted)


@dataclass(frozen=True, eq=False)
class _Search:
    profile: Profile
    inside: np.ndarray

    def holds(self, box: Box) -> np.ndarray:
        meets = np.ones(len(self.inside), bool)
        for name, (low, high) in box.items():
            meets &= (low <= self.profile.numbers[name]) & (self.profile.numbers[name] <= high)
        return meets

    def counts(self, box: Box) -> tuple[float, float, float]:
        """The weight of the cluster's rows in the box, of all rows in the box, and of all the cluster's rows."""
        meets, weights = self.holds(box), self.profile.weights
        return float(weights[meets & self.inside].sum()), float(weights[meets].sum()), float(weights[self.inside].sum())

    def score(self, box: Box) -> float:
        found, taken, wanted = self.counts(box)
        return 2 * found / (taken + wanted) if found else 0.0

    def with_best_range(self, box: Box, column: str) -> Box:
        """The box with the range of one column that scores best, the others' being fixed.

        By Dinkelbach's method: given a score F, the run of values with the greatest sum of 2 × inside − F scores better
        than F if any run does.
        """
        others = {name: bounds for name, bounds in box.items() if name != column}
        order = self.profile.orders[column]
        order = order[self.holds(others)[order]]
        if not self.inside[order].any():
            return box
        values, weights = self.profile.numbers[column][order], self.profile.weights[order]
        ends = np.append(np.flatnonzero(np.diff(values)), len(values) - 1)
        found, taken = (np.append(0, np.cumsum(part)[ends]) for part in (weights * self.inside[order], weights))
        wanted, score, start, stop = self.profile.weights[self.inside].sum(), -1.0, 0, len(ends)
        while (better := 2 * (found[stop] - found[start]) / (taken[stop] - taken[start] + wanted)) > score:
            score, best = better, (start, stop)
            gain = 2 * found - score * taken
            stop = int((gain - np.minimum.accumulate(gain)).argmax())
            start = int(gain[: stop + 1].argmin())
        distinct = values[ends]
        bounds = np.concatenate([[-np.inf], distinct[:-1] / 2 + distinct[1:] / 2, [np.inf]])
        return box | {column: (float(bounds[best[0]]), float(bounds[best[1]]))}

    def simplified(self, box: Box) -> Box:
        """Each bound dropped, or else rounded, as far as costs next to nothing."""
        for name in box:
            for side, unbounded in enumerate((-np.inf, np.inf)):
                bounds, enough = box[name], self.score(box) * (1 - _WORTH_A_DIGIT)
                for bound in [unbounded, *(float(f"{bounds[side]:.{digits}g}") for digits in range(2, 18))]:
                    trial = box | {name: (bounds[0], bound) if side else (bound, bounds[1])}
                    if self.score(trial) >= enough:
                        box = trial
                        break
        return {name: bounds for name, bounds in box.items() if np.isfinite(bounds).any()}


def spelt(column: str) -> str:
    """A column's name as a filter has it."""
    if re.fullmatch(r"[^\W\d]\w*", column) and column.lower() not in ("not", "and", "or", "between"):
        return column
    quote = next((quote for quote in "`\"'" if quote not in column), "`")
    return quote + column + quote


def _condition(column: str, low: float, high: float) -> str:
    column = spelt(column)
    least, greatest = (repr(bound).removesuffix(".0") for bound in (low, high))
    if np.isfinite(low) and np.isfinite(high):
        return f"{column} == {least}" if low == high else f"{column} between {least} and {greatest}"
    return f"{column} >= {least}" if np.isfinite(low) else f"{column} <= {greatest}"
