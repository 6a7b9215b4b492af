"""The automatic bandwidth and cut, on the kinds of rows that they are meant for."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import vic3d
from benchmarks import scenes
from vic3d.recipe import Split


def labelled(*parts):
    return np.vstack(parts), np.repeat(range(len(parts)), [len(part) for part in parts])


def circle(random, rows):
    angle = random.uniform(0, 2 * np.pi, rows)
    return np.column_stack([np.cos(angle), np.sin(angle), 0 * angle]) + random.normal(0, 0.05, (rows, 3))


def spiral(random, turn):
    along = np.sqrt(random.uniform(1, 100, 1500))
    return along[:, None] * np.column_stack([np.cos(along + turn), np.sin(along + turn)]) + random.normal(
        0, 0.2, (1500, 2)
    )


KINDS = {
    "linked rings": lambda r: labelled(circle(r, 600), circle(r, 600)[:, [0, 2, 1]] + [1, 0, 0]),
    "spirals": lambda r: labelled(spiral(r, 0), spiral(r, np.pi)),
    "touching blobs": lambda r: labelled(*(r.normal([4.5 * at, 0], 1, (800, 2)) for at in range(3))),
    "mixed densities": lambda r: labelled(
        r.normal(0, 0.2, (900, 3)), r.normal(2, 0.2, (900, 3)), r.normal(12, 2, (300, 3))
    ),
    "a rare cluster": lambda r: labelled(r.normal(0, 1, (20_000, 3)), r.normal(6, 0.3, (60, 3))),
    "70 rows": lambda r: labelled(r.normal(0, 1, (35, 3)), r.normal(5, 1, (35, 3))),
    "one column": lambda r: labelled(r.normal(0, 1, (500, 1)), r.normal(6, 1, (300, 1))),
    "heavy tails": lambda r: scenes.heavy_tails(5000, r),
    "shells": lambda r: scenes.shells(14_000, r),
    "whole numbers": lambda r: scenes.duplicates(5000, r),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
def test_the_right_clusters(kind, seed):
    points, truth = KINDS[kind](np.random.default_rng(seed))
    model = vic3d.SolidClustering(assign="all").fit(points)
    assert model.n_clusters_ == truth.max() + 1
    assert adjusted_rand_score(truth, model.labels_) > 0.9


def test_background_is_noise():
    points, truth = scenes.specks(100_000)
    near = (points[:, :2] < 3000).all(axis=1)
    labels = vic3d.SolidClustering().fit_predict(points[near])
    assert np.mean(labels[truth[near] < 0] == -1) > 0.9
    assert np.mean(labels[truth[near] >= 0] >= 0) > 0.9


@pytest.mark.parametrize("columns", [1, 2, 3, 6])
@pytest.mark.parametrize("kind", ["normal", "uniform", "lognormal"])
def test_a_structureless_cloud_has_no_separate_clusters(kind, columns):
    random = np.random.default_rng(columns)
    models = [
        vic3d.SolidClustering().fit(getattr(random, kind)(size=(rows, columns))) for rows in [150] * 8 + [3000] * 2
    ]
    # Chance now and then makes a small sample lumpy.
    assert sum(m.n_clusters_ == 1 and "no separate clusters" in " ".join(m.notes_).lower() for m in models) >= 8


@pytest.mark.parametrize("seed", range(8))
def test_a_split_never_loses_its_cluster(seed):
    points = np.random.default_rng(seed).normal(size=(300, 3)) + np.repeat([[0, 0, 0], [2.5, 0, 0]], 150, axis=0)
    whole = vic3d.SolidClustering(bandwidth=0.3, enclose=0.9).fit(points)
    step = whole.recipe_.root.replace(edits=[Split(place=whole.result_.place(0))])
    assert vic3d.run(whole.recipe_.replace(root=step), points).n_clusters_ == whole.n_clusters_ + 1
