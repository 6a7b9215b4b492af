import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from tests.methods.shapes import blobs, seven_balls
from vic3d.comparison.counts import count_curves
from vic3d.comparison.proposal import Proposal
from vic3d.comparison.run import run_method
from vic3d.errors import UserError

POINTS, _ = blobs([[0, 0, 0], [10, 0, 10], [0, 10, 10], [10, 10, 0]], 80)


@pytest.mark.parametrize(("name", "own"), [("kmeans", []), ("ward", []), ("em", ["bic"]), ("fuzzy", ["fuzzy"])])
def test_every_curve_marks_four(name, own):
    curves = count_curves(name, POINTS, {"clusters": 2}, most=8)
    assert set(curves) == {"elbow", "silhouette", *own}
    for curve in curves.values():
        assert curve.x[curve.marked] == curve.choice == 4
        assert len(curve.y) == 8


@pytest.mark.parametrize("covariance", ["full", "tied", "diag", "spherical"])
def test_bic_is_scikit_learns(covariance):
    curve = count_curves("em", POINTS, {"covariance": covariance}, criteria=["bic"], most=4)["bic"]
    expected = GaussianMixture(4, covariance_type=covariance, random_state=0).fit(POINTS).bic(POINTS)
    assert curve.y[3] == pytest.approx(expected)


def test_one_very_dense_cluster_does_not_lead_the_fuzzy_measures_astray():
    curve = count_curves("fuzzy", seven_balls()[0], criteria=["fuzzy"])["fuzzy"]
    assert curve.choice == 7
    assert curve.parts["fuzzy hypervolume"].argmin() == 6


def test_the_peaks_curve_marks_the_fields_count():
    proposal = Proposal(clusters=4, peak_counts=((0.1, 30), (0.2, 4), (0.4, 4), (0.8, 4), (1.6, 1)))
    curve = count_curves("kmeans", POINTS, proposal=proposal, criteria=["peaks"])["peaks"]
    assert (curve.choice, curve.x[curve.marked]) == (4, 0.4)


def test_a_criterion_overrules_the_field_only_when_asked():
    assert run_method("kmeans", POINTS, proposal=Proposal(clusters=2)).n_clusters == 2
    result = run_method("kmeans", POINTS, {"choose_by": "elbow"}, Proposal(clusters=2))
    assert result.n_clusters == 4
    assert "elbow" in result.notes[0]


def test_many_rows_are_sampled():
    curve = count_curves("kmeans", np.tile(POINTS, (20, 1)), criteria=["elbow"], most=6)["elbow"]
    assert "sample of 3,000" in curve.notes[0]


def test_a_method_that_takes_no_count_has_no_curves():
    with pytest.raises(UserError, match="by itself"):
        count_curves("dbscan", POINTS)
