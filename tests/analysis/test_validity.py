from dataclasses import astuple

import numpy as np
import pytest
from hdbscan.validity import validity_index
from sklearn import metrics

from tests.methods.shapes import blobs, linked_rings
from vic3d.analysis.validity import explained_variance, fuzzy_validity, validity

POINTS, LABELS = blobs([[0, 0, 0], [6, 0, 0], [0, 9, 0]], 70)


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-12, 0), (1, 5e8)])
def test_scores_are_the_libraries_in_any_unit_and_origin(scale, shift):
    labels = np.where(np.arange(210) % 10 == 0, -1, LABELS)
    points, kept = POINTS[labels >= 0], labels[labels >= 0]
    scores = validity(np.vstack([POINTS, np.full(3, np.nan)]) * scale + shift, np.append(labels, -2))
    assert scores.silhouette == pytest.approx(metrics.silhouette_score(points, kept))
    assert scores.davies_bouldin == pytest.approx(metrics.davies_bouldin_score(points, kept))
    assert scores.calinski_harabasz == pytest.approx(metrics.calinski_harabasz_score(points, kept))
    assert scores.dbcv == pytest.approx(validity_index(POINTS, labels))


def test_only_dbcv_prefers_the_rings_to_their_halves():
    points, rings = linked_rings(200)
    right, halves = validity(points, rings), validity(points, (points[:, 0] > 0.5).astype(int))
    assert right.dbcv > 0 > halves.dbcv
    assert right.silhouette < halves.silhouette


def test_copies_single_rows_and_many_dimensions_give_finite_scores():
    points, labels = blobs(30 * np.eye(400)[:2], 30)
    points, labels = np.vstack([points, np.zeros((5, 400)), np.ones(400)]), np.append(labels, [2] * 5 + [3])
    assert np.isfinite(astuple(validity(points, labels))[:4]).all()


@pytest.mark.parametrize("labels", [np.zeros(210, int), np.full(210, -1), np.arange(210)])
def test_undefined_scores_are_nan_with_a_reason(labels):
    *scores, notes = astuple(validity(POINTS, labels))
    assert np.isnan(scores).all()
    assert "two clusters" in notes[0]


def test_a_million_rows_are_sampled_only_for_the_pairwise_scores():
    scores = validity(*blobs(20 * np.eye(4), 250_000))
    assert scores.notes == ("The silhouette and DBCV are from a sample of 4,000 of the 1,000,000 clustered rows.",)
    assert scores.silhouette == pytest.approx(0.906, abs=0.01)


def test_explained_variance():
    assert explained_variance(np.array([[0.0], [2], [4], [6], [99]]), np.array([0, 0, 1, 1, -1])) == pytest.approx(0.8)


def test_gath_and_gevas_measures_of_two_known_gaussians():
    centres = np.array([[0.0, 0], [100, 0]])
    points, labels = blobs(centres, 20_000, sd=np.repeat([[1, 1], [2, 2]], 20_000, axis=0))
    core = 20_000 * (1 - np.exp(-1))
    measures = np.exp(fuzzy_validity(points, centres, np.eye(2)[labels], 2))
    np.testing.assert_allclose(measures, [1 + 4, 2 * core / 5, (core + core / 4) / 2], rtol=0.02)
