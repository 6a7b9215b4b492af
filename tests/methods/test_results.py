import numpy as np
import pytest
from scipy.stats import multivariate_normal

from tests.methods.shapes import blobs, rand_index, two_blobs
from vic3d.comparison.catalogue import METHODS
from vic3d.comparison.run import run_method
from vic3d.errors import UserError
from vic3d.methods.sampling import fit_within

POINTS, TRUTH = blobs([[0, 0], [4, 0], [0, 9]], [50, 150, 100])
START = [[-1.0, -1.0], [0.0, 1.0], [1.0, 0.0]]


@pytest.mark.parametrize("name", ["kmeans", "em", "fuzzy", "fuzzy-noise"])
def test_playback_runs_from_the_placed_centres_to_the_result(name):
    result = run_method(name, POINTS, {"centres": START, "playback": True})
    playback = result.playback
    assert len(playback) > 3
    np.testing.assert_allclose(sorted(playback.centres[0].tolist()), START, atol=1e-12)
    np.testing.assert_array_equal(playback.centres[-1], result.centres)
    np.testing.assert_array_equal(playback.labels(POINTS, len(playback) - 1), result.labels)
    assert (playback.labels(POINTS, 0) != result.labels).any()
    assert (np.diff(np.bincount(result.labels + 1)[1:]) <= 0).all()
    unrecorded = run_method(name, POINTS, {"centres": START})
    np.testing.assert_allclose(unrecorded.centres, result.centres, atol=1e-9)


@pytest.mark.parametrize("name", ["kmeans", "em", "fuzzy"])
def test_a_run_cut_short_says_so(name):
    assert "not settled after 2" in run_method(name, POINTS, {"centres": START, "iterations": 2}).notes[0]


@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
def test_a_centre_placed_far_from_every_row_gets_rows(distance):
    values = {"centres": [[0, 0], [4, 0], [500, 500]], "playback": True, "distance": distance}
    assert run_method("kmeans", POINTS, values).n_clusters == 3


def test_random_starts_follow_the_seed():
    def start(seed):
        values = {"clusters": 3, "start": "random", "seed": seed, "restarts": 1, "playback": True}
        return set(map(tuple, run_method("kmeans", POINTS, values).playback.centres[0]))

    assert start(1) == start(1) != start(2)
    assert start(1) <= set(map(tuple, POINTS))


def test_starting_memberships_give_the_count_and_the_first_centres():
    result = run_method("fuzzy", POINTS, {"memberships": np.eye(3)[TRUTH], "playback": True})
    np.testing.assert_allclose(result.playback.centres[0], [POINTS[label == TRUTH].mean(axis=0) for label in (1, 2, 0)])
    assert rand_index(TRUTH, run_method("fuzzy", POINTS, {"memberships": "random", "clusters": 3}).labels) > 0.85


@pytest.mark.parametrize("covariance", ["full", "tied", "diag", "spherical"])
def test_a_mixtures_likelihoods_are_those_of_its_ellipsoids(covariance):
    result = run_method("em", POINTS, {"clusters": 3, "covariance": covariance, "playback": True})
    parts = zip(result.playback.weights[-1], result.centres, result.covariances, strict=True)
    densities = np.column_stack([weight * multivariate_normal(*shape).pdf(POINTS) for weight, *shape in parts])
    np.testing.assert_allclose(result.log_likelihoods, np.log(densities.sum(axis=1)))
    np.testing.assert_allclose(result.memberships, densities / densities.sum(axis=1, keepdims=True), atol=1e-6)
    np.testing.assert_allclose(result.covariances, np.tile(np.eye(2), (3, 1, 1)), atol=0.4)


@pytest.mark.parametrize("name", [name for name, method in METHODS.items() if method.limit or method.wide_limit])
def test_a_sample_is_extended_to_every_row_and_says_so(name):
    points, truth = two_blobs(500)
    method = METHODS[name]
    result = fit_within(150, method.function, points, method.settings(**({"clusters": 2} if method.criteria else {})))
    assert rand_index(truth, result.labels) > 0.9
    assert "sample of 150 of the 1,000 rows" in result.notes[-1]


def test_a_size_in_rows_means_the_same_on_a_sample():
    points, _ = blobs([[0, 0], [20, 0], [0, 20]], [900, 900, 200])
    method = METHODS["hdbscan"]
    assert fit_within(200, method.function, points, method.settings(min_cluster_size=100)).n_clusters == 3
    assert fit_within(200, method.function, points, method.settings(min_cluster_size=500)).n_clusters == 2


def test_a_dendrogram_of_a_sample_cuts_and_lists_all_rows():
    method = METHODS["ward"]
    result = fit_within(100, method.function, POINTS, method.settings(clusters=2))
    linkage = result.linkage
    np.testing.assert_array_equal(linkage.leaves[linkage.rows], np.arange(100))
    sides = sorted((linkage.members(int(node)) for node in linkage.merges[-1, :2]), key=len, reverse=True)
    for label, rows in enumerate(sides):
        np.testing.assert_array_equal(rows, np.flatnonzero(linkage.cut(2) == label))
    assert linkage.cut(distance=linkage.merges[-1, 2]).max() == 0
    assert linkage.cut(distance=0).max() == 99


def test_tied_merges_do_not_spoil_a_count():
    assert run_method("single", np.arange(10.0)[:, None], {"clusters": 4}).n_clusters == 4


def test_fuzzy_centres_that_collapse_are_reported():
    points, _ = blobs(2 * np.eye(40)[:3], 50)
    assert "Lower the fuzzifier" in run_method("fuzzy", points, {"clusters": 3}).notes[0]
    assert run_method("fuzzy", points, {"clusters": 3, "fuzzifier": 1.02}).notes == ()


@pytest.mark.parametrize("name", ["spectral", "shi-malik"])
def test_piles_of_equal_rows_are_cut_apart(name):
    for size in range(2, 40):
        piles = np.repeat([[0, 0], [1, 0], [5, 5]], size, axis=0)
        assert rand_index(np.repeat([0, 1, 2], size), run_method(name, piles, {"clusters": 3}).labels) == 1


@pytest.mark.parametrize("name", ["fuzzy", "fuzzy-noise", "cocluster"])
def test_restarts_on_a_sample_give_a_result_for_all_rows(name):
    points, truth = blobs([[0, 0], [20, 0], [0, 20]], 8000)
    labels = run_method(name, points, {"clusters": 3}).labels
    assert np.mean(labels >= 0) > 0.95
    assert rand_index(truth[labels >= 0], labels[labels >= 0]) == 1


def test_denclue_refuses_a_bandwidth_that_would_overflow():
    with pytest.raises(UserError, match="too small"):
        run_method("denclue", POINTS, {"bandwidth": 1e-320})
