import numpy as np
import pytest
from scipy.stats import special_ortho_group
from sklearn.metrics import adjusted_rand_score

from vic3d import SolidClustering
from vic3d.core.search import search
from vic3d.core.survey import Sample, Totals


def planted(seed, rows=2000):
    """Four clusters in columns 4, 9 and 15 of 20, all of one variance so that PCA has nothing to go by."""
    random = np.random.default_rng(seed)
    truth, X = random.integers(4, size=rows), random.normal(size=(rows, 20))
    X[:, [4, 9, 15]] += 2.2 * np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])[truth]
    return X / X.std(axis=0), truth


@pytest.mark.parametrize("rotated", [False, True])
def test_planted_clusters_are_found(rotated):
    X, truth = planted(0)
    X = X @ special_ortho_group.rvs(20, random_state=1) if rotated else X
    model = SolidClustering(projection="search", assign="all").fit(X)
    assert model.n_clusters_ == 4
    assert adjusted_rand_score(truth, model.labels_) > 0.95
    assert model.model_.projection.columns == (None if rotated else [4, 9, 15])


@pytest.mark.parametrize(("rows", "columns"), [(100, 20), (600, 30)])
def test_searching_noise_finds_nothing(rows, columns):
    X = np.random.default_rng(rows).normal(size=(rows, columns))
    assert SolidClustering(projection="search").fit(X).n_clusters_ == 1


def test_two_separate_structures_are_both_offered():
    random = np.random.default_rng(2)
    X = random.normal(size=(1500, 9))
    X[:, :3] += 7 * np.eye(3)[random.integers(3, size=1500)]
    X[:, 6:] += 7 * np.eye(3)[random.integers(3, size=1500)]
    views = search(Sample.of(X, None, Totals.of(X, None)), X.std(axis=0), count=5)
    assert len(views) == 5
    assert all(view.clusters >= 3 for view in views)
    assert len({view.columns for view in views}) >= 3
