import itertools

import numpy as np
import pytest

from vic3d.comparison.overlap import disputed_rows, match_clusters, matched_numbers


@pytest.mark.parametrize("seed", range(5))
def test_no_other_pairing_makes_more_rows_agree(seed):
    reference, labels = np.random.default_rng(seed).integers(4, size=(2, 40))
    best = max(np.sum(np.array(order)[labels] == reference) for order in itertools.permutations(range(4)))
    assert np.sum(match_clusters(reference, labels)[labels] == reference) == best


def test_a_cluster_without_a_partner_gets_a_new_colour():
    reference = np.array([0, 0, 0, 1, 1, 2, -1, -2])
    labels = np.array([1, 1, 2, 0, 0, -1, 3, -2])
    assert matched_numbers([reference, labels])[1].tolist() == [1, 0, 3, 4]


def test_clusters_that_the_first_result_lacks_are_matched_with_each_other():
    one = np.zeros(9, int)
    second, third = np.repeat([0, 1, 2], [4, 3, 2]), np.repeat([0, 2, 1], [4, 3, 2])
    _, of_second, of_third = matched_numbers([one, second, third])
    assert of_second[second].tolist() == of_third[third].tolist() == second.tolist()


def test_results_that_are_all_noise():
    noise, labels = np.full(3, -1), np.array([1, 0, 0])
    assert matched_numbers([noise, labels])[1].tolist() == [0, 1]
    assert matched_numbers([labels, noise])[1].tolist() == []


def test_disputes_ignore_numbering_and_rows_left_out():
    first = np.array([0, 0, 0, 1, 1, 1, 1])
    second = np.array([1, 1, 0, 0, 0, 0, -2])
    third = np.array([-1, 0, 0, 1, 1, 1, 1])
    assert np.flatnonzero(disputed_rows([first, second, third])).tolist() == [0, 2]
    assert np.flatnonzero(disputed_rows([first, second, third], count_noise=False)).tolist() == [2]
    assert not disputed_rows([first, 1 - first]).any()
