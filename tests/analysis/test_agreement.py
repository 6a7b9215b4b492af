import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from vic3d.analysis.agreement import agreement, agreement_of_results
from vic3d.errors import UserError


@pytest.mark.parametrize(("rows", "classes"), [(1, 1), (20, 1), (50, 4), (300_000, 3)])
def test_scores_are_scikit_learns(rows, classes):
    random = np.random.default_rng(0)
    truth = random.integers(classes, size=rows)
    labels = np.where(random.random(rows) < 0.7, truth, random.integers(-1, 5, size=rows))
    scores = agreement(truth, labels)
    information = metrics.mutual_info_score
    variation = information(truth, truth) + information(labels, labels) - 2 * information(truth, labels)
    assert scores.adjusted_rand == pytest.approx(metrics.adjusted_rand_score(truth, labels))
    assert scores.normalised_mutual_information == pytest.approx(metrics.normalized_mutual_info_score(truth, labels))
    assert scores.variation_of_information == pytest.approx(variation / np.log(2))
    np.testing.assert_array_equal(scores.table, metrics.cluster.contingency_matrix(truth, labels))


def test_named_classes_with_gaps():
    truth = pd.Series(["b", "b", "a", "a", "a", None, "c", "a"], index=range(8, 0, -1))
    scores = agreement(truth, np.array([0, 0, 0, 1, 1, 1, -1, -2]))
    assert scores.table.tolist() == [[0, 1, 2], [0, 2, 0], [1, 0, 0]]
    assert scores.f1 == {"a": 0.8, "b": 0.8, "c": 0}
    assert scores.rows_in(0, 2).tolist() == [3, 4]


def test_two_results_are_compared_on_the_rows_that_both_kept():
    scores = agreement_of_results(np.array([-2, 0, 0, 1, -1]), np.array([0, 1, -2, 0, -1]))
    assert scores.table.sum() == 3
    assert scores.f1 == {-1: 1, 0: 1, 1: 1}


def test_what_cannot_be_compared_is_refused():
    with pytest.raises(UserError, match="too many"):
        agreement(np.arange(6000), np.arange(6000))
    with pytest.raises(UserError, match="nothing to compare"):
        agreement([None, None], np.array([0, 1]))
