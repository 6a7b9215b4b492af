import itertools

import numpy as np
import pytest

from vic3d.comparison.overlap import disputed_rows, match_clusters, matched_labels


@pytest.mark.parametrize("seed", range(5))
def test_no_other_pairing_makes_more_rows_agree(seed):
    reference, labels = np.random.default_rng(seed).integers(4, size=(2, 40))
    best = max(np.sum(np.array(order)[labels] == reference) for order in itertools.permutations(range(4)))
    assert np.sum(match_clusters(reference, labels)[labels] == reference) == best


def test_a_cluster_without_a_partner_gets_a_new_colour_and_noise_stays():
    reference = np.array([0, 0, 0, 1, 1, 2, -1, -2])
    labels = np.array([1, 1, 2, 0, 0, -1, 3, -2])
    assert matched_labels([reference, labels])[1].tolist() == [0, 0, 3, 1, 1, -1, 4, -2]


def test_results_that_are_all_noise():
    noise, labels = np.full(3, -1), np.array([1, 0, 0])
    assert matched_labels([noise, labels])[1].tolist() == [1, 0, 0]
    assert matched_labels([labels, noise])[1].tolist() == [-1, -1, -1]


def test_disputes_ignore_numbering_and_rows_left_out():
    first = np.array([0, 0, 0, 1, 1, 1, 1])
    second = np.array([1, 1, 0, 0, 0, 0, -2])
    third = np.array([-1, 0, 0, 1, 1, 1, 1])
    assert np.flatnonzero(disputed_rows([first, second, third])).tolist() == [0, 2]
    assert np.flatnonzero(disputed_rows([first, second, third], count_noise=False)).tolist() == [2]
    assert not disputed_rows([first, 1 - first]).any()
