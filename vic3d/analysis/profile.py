"""The columns that set a cluster apart from all other rows, noise included."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

SAMPLE_ROWS = 20_000
_ROWS_A_CLUSTER = 500

Direction = Literal["higher", "lower", "middling", "extreme"]


@dataclass(frozen=True)
class Contrast:
    """How a column of numbers differs between a cluster and the rest."""

    column: str
    strength: float
    """From 0 to 1: how much more of one side than of the other some range of values holds (Kuiper's statistic)."""
    direction: Direction
    inside: tuple[float, ...]
    """The 10th, 25th, 50th, 75th and 90th percentile in the cluster."""
    outside: tuple[float, ...]


@dataclass(frozen=True)
class Share:
    """The category of a text column that is most typical of a cluster."""

    column: str
    strength: float
    """`inside` less `outside`, which compares with a contrast's strength."""
    category: str
    inside: float
    """The share of the cluster's rows that have the category."""
    outside: float


@dataclass(frozen=True, eq=False)
class Profile:
    """Columns beside labels. Many rows are sampled, small clusters more densely, and weighted to match."""

    labels: np.ndarray
    weights: np.ndarray
    numbers: dict[str, np.ndarray]
    texts: dict[str, tuple[Sequence[str], np.ndarray]]
    sampled: bool

    @classmethod
    def of(
        cls,
        labels: np.ndarray,
        numbers: Iterable[tuple[str, np.ndarray]],
        texts: Iterable[tuple[str, Sequence[str], np.ndarray]] = (),
        weights: np.ndarray | None = None,
    ) -> "Profile":
        """Label -1 is noise, and rows below that are ignored.

        `numbers` are names and values, NaN where missing. `texts` are names, categories, and each row's category or -1.
        Both are read once, so generators keep only one whole column in memory.
        """
        rows = np.flatnonzero(labels >= -1 if weights is None else (labels >= -1) & (weights > 0))
        sizes = np.bincount(labels[rows] + 1, minlength=1).clip(1)
        fewest = np.clip(SAMPLE_ROWS / len(sizes), 30, _ROWS_A_CLUSTER)
        chance = np.maximum(SAMPLE_ROWS / max(len(rows), 1), fewest / sizes).clip(max=1)[labels[rows] + 1]
        drawn = np.random.default_rng(0).random(len(rows)) < chance
        rows = rows[drawn]
        return cls(
            labels[rows],
            (1 if weights is None else weights[rows]) / chance[drawn],
            {name: np.where(np.isfinite(values[rows]), values[rows], np.nan) for name, values in numbers},
            {name: (categories, which[rows]) for name, categories, which in texts},
            sampled=not drawn.all(),
        )

    def traits(self, cluster: int) -> list[Contrast | Share]:
        """Every column that has values both in the cluster and outside it, the most telling first."""
        inside = self.labels == cluster
        found = [self._contrast(name, inside) for name in self.numbers] + [
            self._share(name, inside) for name in self.texts
        ]
        return sorted(filter(None, found), key=lambda trait: -trait.strength)

    @cached_property
    def orders(self) -> dict[str, np.ndarray]:
        """For each column of numbers, the rows that have a value, by rising value."""
        return {
            name: np.argsort(values)[: np.count_nonzero(~np.isnan(values))] for name, values in self.numbers.items()
        }

    def _contrast(self, column: str, inside: np.ndarray) -> Contrast | None:
        order = self.orders[column]
        values, own, weights = self.numbers[column][order], inside[order], self.weights[order]
        if own.all() or not own.any():
            return None
        below = np.cumsum([weights * own, weights * ~own], axis=1)
        below /= below[:, -1:]
        # Only after the last of equal values has each side's share a meaning.
        lead = (below[0] - below[1])[np.append(np.diff(values) > 0, True)]
        lower, higher = lead.max(), -lead.min()
        direction: Direction = "higher" if higher > lower else "lower"
        if min(lower, higher) > max(lower, higher) / 2:
            direction = "middling" if lead.argmin() < lead.argmax() else "extreme"
        spans = (tuple(values[np.searchsorted(side, [0.1, 0.25, 0.5, 0.75, 0.9])].tolist()) for side in below)
        return Contrast(column, float(lower + higher), direction, *spans)

    def _share(self, column: str, inside: np.ndarray) -> Share | None:
        categories, which = self.texts[column]
        sides = np.array(
            [np.bincount(which + 1, self.weights * side, len(categories) + 1)[1:] for side in (inside, ~inside)]
        )
        if not sides.any(axis=1).all():
            return None
        own, other = sides / sides.sum(axis=1, keepdims=True)
        best = (own - other).argmax()
        return Share(column, float(own[best] - other[best]), categories[best], float(own[best]), float(other[best]))
