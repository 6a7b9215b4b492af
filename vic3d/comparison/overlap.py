"""Lining up several results on the same rows: which clusters correspond, and which rows are disputed."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array, csr_array, eye_array, hstack
from scipy.sparse.csgraph import min_weight_full_bipartite_matching


def match_clusters(reference: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each cluster of `labels`, the number whose colour it takes.

    Clusters are paired one to one with the reference's so that most rows agree. One without a partner gets a number
    that the reference does not use.
    """
    count, known = int(labels.max(initial=-1)) + 1, int(reference.max(initial=-1)) + 1
    if count <= 0 or known <= 0:
        return np.arange(max(count, 0))
    both = (labels >= 0) & (reference >= 0)
    if count * known <= len(labels):
        cells = np.where(both, labels.astype(np.int64) * known + reference, count * known)
        shared = csr_array(np.bincount(cells, minlength=count * known + 1)[:-1].reshape(count, known))
    else:
        shared = coo_array((np.ones(both.sum()), (labels[both], reference[both])), shape=(count, known)).tocsr()
    # Each cluster also has a spare partner of its own, worth less than one shared row, so a full matching exists.
    options = hstack([shared, eye_array(count) / (2 * count)], format="csr")
    partners = min_weight_full_bipartite_matching(options, maximize=True)[1]
    alone = partners >= known
    partners[alone] = known + np.arange(alone.sum())
    return partners


def matched_numbers(results: Sequence[np.ndarray]) -> list[np.ndarray]:
    """For each cluster of each result, a number that corresponding clusters share, and so a colour.

    The first result keeps its own. Clusters without a partner there are paired with those of earlier results that had
    none either.
    """
    known = int(results[0].max(initial=-1)) + 1
    matched, extra = [np.arange(max(known, 0))], np.full(len(results[0]), -1)
    for labels in results[1:]:
        numbers = match_clusters(results[0], labels)
        if len(alone := np.flatnonzero(numbers >= known)):
            among_alone = _renumbered(labels, np.where(numbers >= known, numbers - known, -1))
            partners = match_clusters(extra, among_alone)
            numbers[alone] = known + partners[numbers[alone] - known]
            extra = np.where(extra < 0, _renumbered(among_alone, partners), extra)
        matched.append(numbers)
    return matched


def _renumbered(labels: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Noise and rows that are left out stay so."""
    return np.append(numbers, [-2, -1])[labels]


def disputed_rows(results: Sequence[np.ndarray], count_noise: bool = True) -> np.ndarray:
    """Which rows the results put in clusters that do not correspond, or, if it counts, some only in the noise.

    A result has no say on a row that it left out.
    """
    lowest_say = -1 if count_noise else 0
    disputed = np.zeros(len(results[0]), bool)
    for index, first in enumerate(results[:-1]):
        for labels in results[index + 1 :]:
            second = _renumbered(labels, match_clusters(first, labels))
            disputed |= (first != second) & (first >= lowest_say) & (second >= lowest_say)
    return disputed
