import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import vic3d
from tests.shapes import blobs, two_blobs
from vic3d import SolidClustering, UserError


@parametrize_with_checks([SolidClustering()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_importing_loads_neither_qt_nor_vtk():
    code = "import sys, vic3d; vic3d.SolidClustering; print({'PySide6', 'vtkmodules', 'pyvista'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_recut_equals_a_fresh_fit_and_leaves_the_first_model_alone():
    X = blobs()
    model = SolidClustering(bandwidth=0.5).fit(X)
    labels = model.labels_.copy()
    for threshold in (0.001, 0.5, 20):
        fresh = SolidClustering(bandwidth=0.5, threshold=threshold).fit(X)
        assert np.array_equal(model.recut(threshold).labels_, fresh.labels_)
    assert np.array_equal(model.labels_, labels)
    assert model.recut(5).model_.field_tree is model.recut(6).model_.field_tree


def test_the_automatic_bandwidth_given_back_gives_the_same_labels():
    X = blobs(3)
    model = SolidClustering().fit(X)
    assert np.array_equal(SolidClustering(bandwidth=model.bandwidth_).fit(X).labels_, model.labels_)


def test_a_frame_is_matched_by_name():
    frame = pd.DataFrame(two_blobs(), columns=["a", "b", "c"]).assign(id=range(600), note="text")
    model = SolidClustering().fit(frame)
    assert set(model.reasons_) == {"id", "note"}
    assert np.array_equal(model.predict(frame[["c", "a", "b"]].rename(columns=str.upper)), model.labels_)
    assert np.array_equal(model.predict(frame[["a", "b", "c"]].to_numpy()), model.labels_)
    with pytest.raises(UserError, match="no column 'c'"):
        model.predict(frame[["a", "b"]])


def test_a_matrix_multiplies_the_columns_as_they_are():
    X = two_blobs(dimensions=5)
    matrix = np.random.default_rng(0).normal(size=(5, 3))
    model = SolidClustering(projection=matrix).fit(X)
    assert np.array_equal(model.solids_[0].contains(X @ matrix), model.labels_ == 0)


def test_the_summary_describes_each_cluster():
    X = two_blobs()
    model = SolidClustering(threshold=1.0, bandwidth=0.7).fit(X)
    summary = model.summary(resamples=5)
    assert summary["rows"].tolist() == np.bincount(model.labels_[model.labels_ >= 0]).tolist()
    assert summary["median_0"].tolist() == [np.median(X[model.labels_ == label, 0]) for label in (0, 1)]
    assert sorted(summary["centre_0"].round()) == [0, 8]
    assert (summary["prominence"] > 5).all()
    assert (summary["threshold_from"] < 1).all()
    assert (summary["threshold_to"] == summary["peak"]).all()
    assert (summary["bandwidth_from"] < 1).all()
    assert (summary["bandwidth_to"] > 1).all()
    assert (summary["stability"] > 0.95).all()
    assert np.allclose(
        4 / 3 * np.pi * summary["axis_1"] * summary["axis_2"] * summary["axis_3"], summary["volume"], 0.05
    )


def test_a_loaded_model_predicts_and_recuts_like_the_one_saved(tmp_path):
    X = blobs()
    model = SolidClustering(assign="all").fit(X)
    model.save(tmp_path / "model.npz")
    loaded = vic3d.load(tmp_path / "model.npz")
    assert np.array_equal(loaded.predict(X), model.labels_)
    assert np.array_equal(loaded.density(X), model.density(X))
    assert loaded.get_params() == model.get_params()
    assert loaded.recut(5.0).n_clusters_ == model.recut(5.0).n_clusters_
    assert loaded.summary_["volume"].tolist() == model.summary_["volume"].tolist()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"kernel": "round"}, "kernel cannot be 'round'"),
        ({"bandwidth": -1}, "greater than 0"),
        ({"bandwidth": (1, 2)}, "each of the 3 axes"),
        ({"threshold": 1, "enclose": 0.5}, "not both"),
        ({"projection": np.eye(4)[:, :3]}, "a row for each of 3 columns"),
    ],
)
def test_a_wrong_setting_is_named(settings, cause):
    with pytest.raises(UserError, match=cause):
        SolidClustering(**settings).fit(two_blobs())


def test_a_solid_reads_a_frame_by_its_columns_names():
    frame = pd.DataFrame(two_blobs() * [1, 2, 3], columns=list("abc"))
    model = SolidClustering().fit(frame)
    assert (model.solids_[1].contains(frame[list("cab")]) == (model.labels_ == 1)).all()


def test_a_name_in_place_of_numbers_is_told_what_to_pass():
    with pytest.raises(UserError, match="read_table"):
        SolidClustering().fit("sample:iris")
    with pytest.raises(UserError, match=r"X\['year'\]"):
        SolidClustering().fit(vic3d.read_table("sample:penguins"), sample_weight="year")
