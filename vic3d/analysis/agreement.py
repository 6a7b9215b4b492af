"""Scores between two labellings of the same rows: two results, or a truth column and a result."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import entr

from vic3d.errors import UserError

_MOST_CELLS = 25_000_000
_NOISE, _LEFT_OUT = -1, -2


@dataclass(frozen=True, eq=False)
class Agreement:
    """A contingency table, and the scores that follow from it. Noise counts as one more class or cluster."""

    classes: np.ndarray
    """The values of the first labelling, in order: the table's rows."""
    clusters: np.ndarray
    """The labels of the second: the table's columns."""
    table: np.ndarray
    """How many rows have each class and cluster."""
    cells: np.ndarray
    """Each row's place in the flattened table, or -1 if it is in none."""

    def rows_in(self, class_index: int | np.ndarray, cluster_index: int | np.ndarray) -> np.ndarray:
        """The rows that a cell of the table counts, or several cells."""
        return np.flatnonzero(np.isin(self.cells, class_index * len(self.clusters) + cluster_index))

    @cached_property
    def adjusted_rand(self) -> float:
        """1 for the same partition, about 0 for unrelated ones."""
        both, first, second, every = (
            int(np.sum(counts * (counts - 1) // 2))
            for counts in (self.table, self.table.sum(axis=1), self.table.sum(axis=0), self.table.sum())
        )
        room = every * (first + second) - 2 * first * second
        return 2 * (every * both - first * second) / room if room else 1.0

    @cached_property
    def normalised_mutual_information(self) -> float:
        """From 0 to 1: the mutual information over the mean of the two entropies."""
        apart, _ = self._entropies
        return max(1 - self.variation_of_information / apart, 0.0) if apart else 1.0

    @cached_property
    def variation_of_information(self) -> float:
        """In bits; 0 for the same partition."""
        apart, joint = self._entropies
        return max(2 * joint - apart, 0.0)

    @cached_property
    def f1(self) -> dict[Any, float]:
        """For each class, the F1 of the cluster that fits it best. The noise can stand only for noise."""
        scores = 2 * self.table / np.add.outer(self.table.sum(axis=1), self.table.sum(axis=0))
        is_noise = np.array([value == _NOISE for value in self.classes.tolist()])
        scores[np.ix_(~is_noise, self.clusters == _NOISE)] = 0
        return dict(zip(self.classes.tolist(), scores.max(axis=1).tolist(), strict=True))

    @cached_property
    def _entropies(self) -> tuple[float, float]:
        """The sum of the two labellings' entropies, and their joint entropy."""
        first, second, joint = (
            float(entr(counts / counts.sum()).sum() / np.log(2))
            for counts in (self.table.sum(axis=1), self.table.sum(axis=0), self.table)
        )
        return first + second, joint


def agreement(truth: Any, labels: np.ndarray) -> Agreement:
    """Compare a column of any kind with a result, over the rows that the one has a value for and the other kept."""
    truth = pd.Series(truth)
    if len(truth) != len(labels):
        raise UserError(f"There are {len(truth):,} true classes for {len(labels):,} rows.")
    kept = truth.notna().to_numpy() & (labels != _LEFT_OUT)
    if not kept.any():
        raise UserError("No row has both a class and a cluster, so there is nothing to compare.")
    class_of, classes = pd.factorize(truth[kept], sort=True)
    cluster_of, clusters = pd.factorize(labels[kept], sort=True)
    shape = len(classes), len(clusters)
    if shape[0] * shape[1] > _MOST_CELLS:
        raise UserError(f"{shape[0]:,} classes and {shape[1]:,} clusters are too many to compare. Use fewer of either.")
    cells = np.full(len(labels), -1, np.int32)
    cells[kept] = class_of * shape[1] + cluster_of
    table = np.bincount(cells[kept], minlength=shape[0] * shape[1]).reshape(shape)
    return Agreement(np.asarray(classes), clusters, table, cells)


def agreement_of_results(first: np.ndarray, second: np.ndarray) -> Agreement:
    """Compare two results, over the rows that both kept."""
    return agreement(first, np.where(first == _LEFT_OUT, _LEFT_OUT, second))
