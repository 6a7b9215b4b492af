import itertools

import numpy as np
import pytest
from scipy import ndimage
from scipy.cluster import hierarchy
from scipy.linalg import eigh
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import DBSCAN, KMeans

from tests.methods import references
from tests.methods.shapes import blobs, rand_index
from vic3d.comparison.run import run_method
from vic3d.core.kernels import KERNELS
from vic3d.methods.influence import Influence
from vic3d.methods.spectral import affinities
from vic3d.recipe.methods import SpectralSettings

DISTANCES = {
    "euclidean": {"metric": "euclidean"},
    "manhattan": {"metric": "cityblock"},
    "chebyshev": {"metric": "chebyshev"},
    "minkowski": {"metric": "minkowski", "p": 3},
    "cosine": {"metric": "cosine"},
}
every_distance = pytest.mark.parametrize("distance", DISTANCES)
three_seeds = pytest.mark.parametrize("seed", range(3))


def cloud(rows, seed=0, dimensions=3):
    return np.random.default_rng(seed).normal(size=(rows, dimensions))


@every_distance
@pytest.mark.parametrize("rule", ["single", "complete", "average"])
def test_linkage_is_scipys(rule, distance):
    points = cloud(60)
    expected = hierarchy.linkage(pdist(points, **DISTANCES[distance]), rule)
    height = expected[-6:-4, 2].mean()
    result = run_method(rule, points, {"cut_distance": height, "distance": distance})
    np.testing.assert_allclose(result.linkage.merges[:, 2], expected[:, 2], atol=1e-12)
    assert rand_index(hierarchy.fcluster(expected, height, "distance"), result.labels) == 1


@every_distance
@pytest.mark.parametrize("dimensions", [2, 3, 7])
def test_dbscan_is_scikit_learns(distance, dimensions):
    points = np.tile(cloud(400, dimensions=dimensions), (2, 1))[:450]
    lengths = cdist(points, points, **DISTANCES[distance])
    radius = np.quantile(np.sort(lengths)[:, 4], 0.4) * 1.0001
    expected = DBSCAN(radius, min_samples=5, metric="precomputed").fit(lengths)
    labels = run_method("dbscan", points, {"radius": radius, "min_points": 5, "distance": distance}).labels
    core = expected.core_sample_indices_
    np.testing.assert_array_equal(labels[core], expected.labels_[core])
    np.testing.assert_array_equal(labels == -1, expected.labels_ == -1)
    nearest_core = core[lengths[:, core].argmin(axis=1)]
    np.testing.assert_array_equal(labels[labels >= 0], labels[nearest_core][labels >= 0])


def test_dbscan_is_exact_among_many_small_clusters():
    points = cloud(10_000, dimensions=4)
    expected = DBSCAN(0.35, min_samples=6).fit(points)
    labels, core = run_method("dbscan", points, {"radius": 0.35, "min_points": 6}).labels, expected.core_sample_indices_
    np.testing.assert_array_equal(labels[core], expected.labels_[core])
    np.testing.assert_array_equal(labels == -1, expected.labels_ == -1)


@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
def test_dbscan_counts_a_row_at_exactly_the_radius(distance):
    points = [[0, 0], [2, 0], [4, 0], [9, 9], [20, 0], [20, 2]]
    result = run_method("dbscan", points, {"radius": 2, "min_points": 2, "distance": distance})
    assert result.labels.tolist() == [0, 0, 0, -1, 1, 1]


def test_dbscan_joins_tight_clumps_that_no_nearest_neighbours_link():
    points, clump = blobs([[x, 0] for x in (0, 1, 2, 3, 4, 10, 11)], 20, sd=0.01)
    labels = run_method("dbscan", points, {"radius": 1.2, "min_points": 3, "distance": "manhattan"}).labels
    np.testing.assert_array_equal(labels, clump >= 5)


@every_distance
def test_no_swap_improves_the_medoids(distance):
    points = cloud(50)
    lengths = cdist(points, points, **DISTANCES[distance])
    result = run_method("kmedoids", points, {"clusters": 4, "distance": distance})
    to_centres = cdist(points, result.centres, **DISTANCES[distance])
    medoids = to_centres.argmin(axis=0)
    np.testing.assert_allclose(to_centres.min(axis=0), 0, atol=1e-12)
    np.testing.assert_array_equal(result.labels, to_centres.argmin(axis=1))
    for leaving, row in itertools.product(range(4), range(50)):
        assert lengths[[*np.delete(medoids, leaving), row]].min(axis=0).sum() >= to_centres.min(axis=1).sum() - 1e-9


def test_median_and_spherical_centres():
    points = cloud(200) ** 3
    medians = run_method("kmeans", points, {"clusters": 3, "distance": "manhattan", "tolerance": 0})
    spherical = run_method("kmeans", points, {"clusters": 3, "distance": "cosine", "tolerance": 0})
    np.testing.assert_array_equal(medians.labels, cdist(points, medians.centres, "cityblock").argmin(axis=1))
    directions = points / np.linalg.norm(points, axis=1, keepdims=True)
    for label in range(3):
        np.testing.assert_allclose(medians.centres[label], np.median(points[medians.labels == label], axis=0))
        total = directions[spherical.labels == label].sum(axis=0)
        np.testing.assert_allclose(spherical.centres[label], total / np.linalg.norm(total))


@pytest.mark.parametrize(("fuzzifier", "rows"), [(1.3, 150), (2, 70_001), (3, 600)])
@pytest.mark.parametrize("noise", [{}, {"noise_distance": 1.5}])
def test_fuzzy_follows_its_formulas(fuzzifier, rows, noise):
    points, start = cloud(rows), cloud(4, seed=1)
    values = {"centres": start, "fuzzifier": fuzzifier, "iterations": 8, "tolerance": 0, **noise}
    result = run_method("fuzzy-noise" if noise else "fuzzy", points, values)
    centres, memberships = references.fuzzy(points, start, fuzzifier, 8, **noise)
    order = cdist(result.centres, centres).argmin(axis=1)
    np.testing.assert_allclose(result.centres, centres[order], atol=1e-9)
    np.testing.assert_allclose(result.memberships, memberships[:, order], atol=1e-6)
    with_noise = np.column_stack([1 - memberships.sum(axis=1), memberships[:, order]])
    np.testing.assert_array_equal(result.labels, with_noise.argmax(axis=1) - 1)


@three_seeds
def test_qt(seed):
    points = cloud(45, seed)
    labels = run_method("qt", points, {"diameter": 2, "min_cluster_size": 3}).labels
    np.testing.assert_array_equal(labels, references.qt(cdist(points, points), 2, 3))


@three_seeds
def test_diana(seed):
    points = cloud(60, seed)
    linkage = run_method("divisive", points, {"clusters": 2, "split": "splinter"}).linkage
    assert hierarchy.is_valid_linkage(linkage.merges)
    assert hierarchy.is_monotonic(linkage.merges)
    for clusters in (2, 5, 20):
        assert rand_index(references.diana(cdist(points, points), clusters), linkage.cut(clusters)) == 1


@three_seeds
def test_cure(seed):
    points = cloud(40, seed)
    labels = run_method("cure", points, {"clusters": 4, "representatives": 3, "shrink": 0.4, "outliers": 0}).labels
    assert rand_index(references.cure(points, 4, 3, 0.4), labels) == 1


@three_seeds
def test_shi_malik_makes_the_cheapest_cut_along_the_second_eigenvector(seed):
    points = cloud(80, seed)
    weights = affinities(points, SpectralSettings())
    degrees = np.diag(weights.sum(axis=1))
    second = eigh(degrees - weights, degrees)[1][:, 1]
    cuts = (second < value for value in np.sort(second)[1:])
    best = min(cuts, key=lambda first: references.normalised_cut(weights, first))
    assert rand_index(best, run_method("shi-malik", points, {"clusters": 2}).labels) == 1


def test_spectral_is_k_means_on_the_random_walks_eigenvectors():
    points, _ = blobs([[0, 0], [3, 0], [0, 4]], 40)
    weights = affinities(points, SpectralSettings())
    vectors = eigh(weights, np.diag(weights.sum(axis=1)))[1][:, -3:]
    expected = KMeans(3, n_init=10, random_state=0).fit_predict(vectors)
    assert rand_index(expected, run_method("spectral", points, {"clusters": 3}).labels) == 1


@pytest.mark.parametrize("kernel", ["gaussian", "metaball", "soft", "parabolic", "square"])
def test_influence_is_the_kernels_sum_and_rows_climb_it(kernel):
    rows = 2 * cloud(120, dimensions=4)
    influence = Influence.of(rows, KERNELS[kernel])
    exact = KERNELS[kernel].influence(cdist(rows, rows), 4).sum(axis=1) * KERNELS[kernel].integral(4)
    np.testing.assert_allclose(influence.heights(rows), exact, rtol=1e-4)
    attractors, basins = influence.climb()
    assert (influence.heights(attractors)[basins] >= exact * (1 - 1e-4)).all()
    assert len(attractors) < len(rows)


@pytest.mark.parametrize("threshold", [1.0, 4.0, 12.0])
def test_denclues_solids_are_the_parts_of_a_fine_grid_above_the_threshold(threshold):
    points, _ = blobs([[0, 0], [3.5, 0], [8, 0], [4, 9]], 100, sd=0.8)
    cells = np.stack(np.mgrid[-5:13:0.1, -5:14:0.1], axis=-1)

    def density(places):
        return np.exp(-cdist(places, points, "sqeuclidean") / (2 * 0.5**2)).sum(axis=1) / (2 * np.pi * 0.5**2)

    parts, count = ndimage.label(density(cells.reshape(-1, 2)).reshape(cells.shape[:2]) >= threshold)
    expected = parts[tuple(np.rint((points + 5) / 0.1).astype(int).T)]
    values = {"bandwidth": 0.5, "threshold": threshold, "assign": "solid", "min_cluster_size": 1}
    result = run_method("denclue", points, values)
    np.testing.assert_array_equal(result.labels >= 0, density(points) >= threshold)
    inside = (expected > 0) & (result.labels >= 0)
    assert result.n_clusters == count
    assert rand_index(expected[inside], result.labels[inside]) == 1
