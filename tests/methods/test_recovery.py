import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import make_biclusters, make_checkerboard

from tests.methods.shapes import blobs, four_in_noise, hamming_blobs, linked_rings, rand_index, seven_balls, two_blobs
from vic3d.comparison.catalogue import METHODS
from vic3d.comparison.run import run_method
from vic3d.errors import UserError

every_method = pytest.mark.parametrize("name", METHODS)


def run_for(name, points, clusters, **values):
    return run_method(name, points, values | ({"clusters": clusters} if METHODS[name].criteria else {}))


@every_method
def test_seven_balls_are_found_and_found_again(name):
    points, truth = seven_balls()
    result = run_for(name, points, 7)
    assert rand_index(truth, result.labels) > 0.95
    assert result.notes == ()
    np.testing.assert_array_equal(result.labels, run_for(name, points, 7).labels)


@pytest.mark.parametrize(("name", "distance"), [(m.name, d) for m in METHODS.values() for d in m.distances[1:]])
def test_every_distance_that_is_allowed_works(name, distance):
    points, truth = blobs([[12, 0, 0], [0, 12, 0]], 60)
    labels = run_for(name, points, 2, distance=distance).labels
    assert np.mean(labels >= 0) > 0.85
    assert rand_index(truth[labels >= 0], labels[labels >= 0]) > 0.85


@every_method
def test_unit_and_origin_do_not_matter(name):
    points, _ = two_blobs(60)
    labels = run_for(name, points, 2).labels
    for moved in (points * 1e6, points * 1e-6, points + np.array([615850.37, 5846925.37, 758])):
        assert rand_index(labels, run_for(name, moved, 2).labels) == 1


@every_method
def test_copies_constants_ties_and_far_outliers_keep_two_blobs_apart(name):
    points, truth = two_blobs(60)
    for table, clusters in [
        (np.vstack([points, np.tile(points[0], (50, 1))]), 2),
        (points * [1, 1, 0], 2),
        (points[:, 1:2], 2),
        (points.round(), 2),
        (np.vstack([points, [1e30, 0, 0]]), 3),
    ]:
        result = run_for(name, table, clusters)
        labels = result.labels[:120]
        assert np.mean(labels >= 0) > 0.6
        assert set(labels[truth == 0]) & set(labels[truth == 1]) <= {-1}
        assert result.memberships is None or np.isfinite(result.memberships).all()


@every_method
@pytest.mark.parametrize("points", [np.empty((0, 3)), np.ones((1, 3)), np.eye(2), np.eye(3), np.ones((9, 2))], ids=len)
def test_next_to_no_rows_give_a_result_or_a_plain_message(name, points):
    try:
        outcome = len(run_method(name, points).labels)
    except UserError as error:
        outcome = str(error)
    assert outcome == len(points) or "two rows" in outcome or "Give clusters" in outcome


def test_linked_rings_need_a_method_that_follows_shape():
    points, truth = linked_rings()
    for name in ("single", "spectral", "shi-malik", "hdbscan", "denclue"):
        assert rand_index(truth, run_for(name, points, 2).labels) == 1, name
    assert rand_index(truth, run_for("kmeans", points, 2).labels) < 0.3


def test_denclue_separates_what_no_projection_does():
    points, truth = hamming_blobs()
    assert rand_index(truth, run_method("denclue", points).labels) > 0.95


def test_denclue_in_many_dimensions():
    points, truth = blobs(20 * np.eye(60)[:3], 80)
    assert rand_index(truth, run_method("denclue", points).labels) == 1


def test_denclue_above_every_peak_finds_nothing():
    assert run_method("denclue", two_blobs(60)[0], {"threshold": 1e6}).n_clusters == 0


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("given", [{}, {"noise_distance": 3.2}])
def test_fuzzy_noise_counts_four_clusters_in_background(dimensions, given):
    points, truth = four_in_noise(dimensions)
    result = run_method("fuzzy-noise", points, given)
    assert result.n_clusters == 4
    assert rand_index(truth[truth >= 0], result.labels[truth >= 0]) > 0.9
    assert np.mean(result.labels[truth < 0] == -1) > 0.5


@pytest.mark.parametrize("name", ["fuzzy", "fuzzy-noise"])
@pytest.mark.parametrize("fuzzifier", [1.0001, 2, 10])
def test_memberships_survive_any_fuzzifier_and_a_row_on_a_centre(name, fuzzifier):
    points = np.repeat([[0.0, 0], [5, 5], [5, 6]], 10, axis=0)
    result = run_method(name, points, {"centres": points[[0, 10]], "fuzzifier": fuzzifier})
    totals = result.memberships.sum(axis=1)
    assert (result.memberships >= 0).all()
    assert ((totals > 0) & (totals < 1 + 1e-6)).all()
    assert name == "fuzzy-noise" or np.allclose(totals, 1)


@pytest.mark.parametrize(("make", "shape"), [(make_biclusters, (4, 4)), (make_checkerboard, (4, 3))])
def test_cocluster_recovers_planted_blocks(make, shape):
    table, rows, columns = make((150, 40), 4 if make is make_biclusters else shape, noise=10, random_state=0)
    result = run_method("cocluster", table, {"clusters": shape[0], "column_clusters": shape[1]})
    assert rand_index(rows.argmax(axis=0), result.labels) == 1
    assert rand_index(columns.argmax(axis=0), result.column_labels) == 1


@pytest.mark.parametrize("distance", ["euclidean", "chebyshev"])
def test_dbscan_lists_no_neighbours_when_every_row_has_thousands(distance):
    points, truth = blobs([[0, 0], [2000, 0]], 10_000, sd=15)
    run_method("dbscan", points[:50])
    tracemalloc.start()
    labels = run_method("dbscan", points, {"radius": 40, "min_points": 10, "distance": distance}).labels
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rand_index(truth, labels) == 1
    assert peak < 1000 * len(points)
