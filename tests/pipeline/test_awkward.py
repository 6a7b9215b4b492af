"""Ordinary inputs that break other tools."""

import numpy as np
import pandas as pd
import pytest
import trimesh

from tests.shapes import result_of, two_blobs
from vic3d import UserError
from vic3d.core import field
from vic3d.pipeline import LEFT_OUT, NOISE
from vic3d.pipeline.notes import NO_CLUSTERS
from vic3d.pipeline.summary import summarise


def both_blobs_whole(labels):
    first, second = (np.bincount(part + 2).argmax() - 2 for part in (labels[:300], labels[300:600]))
    return (
        min(first, second) >= 0 and first != second and np.mean(labels[:600] == np.repeat([first, second], 300)) > 0.97
    )


@pytest.mark.parametrize("row", range(0, 600, 60))
def test_copies_of_one_row(row):
    points = two_blobs()
    result = result_of(np.vstack([points, *[points[row]] * 50]))
    assert both_blobs_whole(result.labels)
    assert len(set(result.labels[600:])) == 1
    assert np.isfinite(result.density).all()


@pytest.mark.parametrize("change", [lambda p: p * [1, 1, 0] + 4, lambda p: p[:, [0, 0, 2]] * [1, 2.5, 1]])
@pytest.mark.parametrize("columns", [None, ("x", "y", "z")])
def test_an_axis_that_adds_nothing(change, columns):
    result = result_of(change(two_blobs()), projection={"columns": columns})
    assert both_blobs_whole(result.labels)
    assert result.model.projection.dimensions == 2
    assert "2-D" in " ".join(result.model.notes)


@pytest.mark.parametrize(("rows", "cause"), [(0, "no rows"), (1, "only one row")])
def test_no_row_or_one(rows, cause):
    with pytest.raises(UserError, match=cause):
        result_of(two_blobs()[:rows])


@pytest.mark.parametrize("rows", [2, 3])
def test_two_or_three_rows(rows):
    result = result_of(two_blobs()[:rows])
    assert result.labels.tolist() == [0] * rows
    assert summarise(result)["rows"] == [rows]


def test_only_text():
    with pytest.raises(UserError, match=r"no column of varying numbers.*kind: text"):
        result_of({"kind": ["a", "b", "c"]})


def test_missing_and_infinite_values_and_an_empty_column():
    frame = pd.DataFrame(two_blobs(), columns=list("abc")).assign(empty=np.nan)
    frame.loc[[3, 400], "a"], frame.loc[7, "c"] = np.nan, -np.inf
    result = result_of(frame, cut={"assign": "all"})
    assert (
        np.flatnonzero(result.labels < 0).tolist() == np.flatnonzero(result.labels == LEFT_OUT).tolist() == [3, 7, 400]
    )
    assert result.model.reasons == {"empty": "empty"}
    assert "3 rows are left out" in result.model.notes[0]


@pytest.mark.parametrize("rows", [10_000, 300_000])
def test_a_lattice_is_one_cluster(rows):
    counts = np.random.default_rng(0).binomial(20, 0.5, (rows, 3))
    result = result_of(counts)
    assert len(result.model.leaves) == 1
    assert np.array_equal(result.labels, result_of(counts.astype(float)).labels)


@pytest.mark.parametrize("far", [1e6, 1e30, -1e30])
@pytest.mark.parametrize("columns", ["xyz", "abcde"])
def test_a_far_outlier(far, columns):
    points = two_blobs(dimensions=len(columns))
    result = result_of(pd.DataFrame(np.vstack([points, np.eye(len(columns))[0] * far]), columns=list(columns)))
    assert both_blobs_whole(result.labels)
    assert result.labels[-1] == NOISE
    assert result.nearest[-1] >= 0


@pytest.mark.parametrize("seed", range(3))
def test_a_pile_at_zero(seed):
    points = two_blobs(seed, rows=1500)
    piled = points.copy()
    piled[::3, 2] = 0
    clean, result = result_of(points), result_of(piled)
    assert "33% of z is piled at exactly 0." in result.model.notes
    assert (result.model.field_tree.grid.bandwidth > 0.6 * clean.model.field_tree.grid.bandwidth).all()


def test_ids_are_no_coordinates():
    frame = pd.DataFrame(two_blobs(), columns=list("abc"))
    frame = frame.assign(source=np.arange(600) * 7919 + 4 * 10**18, code=[f"{row:03}" for row in range(600)])
    assert [one.column for one in result_of(frame.assign(n=np.arange(600)[::-1])).model.inputs] == ["a", "b", "c"]


@pytest.mark.parametrize("rows", [10, 17, 30])
def test_few_rows_with_ties(rows):
    result = result_of(np.random.default_rng(rows).integers(4, size=(rows, 3)))
    assert len(result.model.leaves) == 1


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", ["blob", "box", "sphere"])
def test_structureless_rows_are_one_cluster(shape, seed):
    random = np.random.default_rng(seed)
    points = random.random((2000, 3)) if shape == "box" else random.normal(size=(2000, 3))
    result = result_of(points / np.linalg.norm(points, axis=1)[:, None] if shape == "sphere" else points)
    assert np.mean(result.labels == 0) > 0.97
    assert NO_CLUSTERS in result.model.notes


def test_rounded_and_shuffled():
    points, order = two_blobs().round(), np.random.default_rng(0).permutation(600)
    labels = result_of(points).labels
    assert both_blobs_whole(labels)
    assert np.array_equal(result_of(points[order]).labels, labels[order])


def test_far_from_the_origin():
    points, shift = two_blobs(), np.array([615850.37, 5846925.37, 758])
    plain, shifted = result_of(points), result_of(points + shift)
    assert np.array_equal(result_of((points + 9999).astype(np.float32)).labels, plain.labels)
    assert np.array_equal(shifted.labels, plain.labels)
    error = shifted.model.leaves[0].solid.vertices - shift - plain.model.leaves[0].solid.vertices
    assert np.abs(error / plain.model.field_tree.grid.cell).max() < 0.01


def test_small_blobs_in_a_wide_scene():
    random = np.random.default_rng(0)
    result = result_of(
        np.repeat(random.uniform(0, 20_000, (12, 3)), 15_000, axis=0) + random.normal(0, 15, (180_000, 3))
    )
    assert len(result.model.leaves) == 12
    assert np.mean(result.labels >= 0) > 0.99
    assert (result.model.field_tree.grid.bandwidth < 15).all()


@pytest.mark.parametrize("mirror", [1, -1])
def test_each_mesh_is_round_its_own_rows(mirror):
    points = (two_blobs() - np.repeat([[0, 0, 0], [8, 3, -12]], 300, axis=0)) * [1, mirror, 1]
    result = result_of(points)
    for leaf in result.model.leaves:
        mesh, rows = trimesh.Trimesh(leaf.solid.vertices, leaf.solid.faces), points[result.labels == leaf.number]
        assert mesh.volume > 0
        assert ((mesh.bounds[0] < rows) & (rows < mesh.bounds[1])).all()
        assert np.linalg.norm(mesh.center_mass - rows.mean(axis=0)) < 1


def test_a_threshold_equal_to_a_node_s_value_with_the_square_kernel():
    points, square = two_blobs().round(), {"kernel": "square", "bandwidth": 1.5}
    for threshold in result_of(points, field=square).model.field_tree.tree.level[:6]:
        for leaf in result_of(points, field=square, cut={"threshold": threshold, "min_cluster_size": 1}).model.leaves:
            assert trimesh.Trimesh(leaf.solid.vertices, leaf.solid.faces).is_watertight


def test_a_threshold_above_the_highest_peak():
    result = result_of(two_blobs(), cut={"threshold": 1e9, "assign": "all"})
    assert (result.labels == NOISE).all()
    assert result.model.notes[0].startswith("0 clusters")
    assert summarise(result)["cluster"] == []


@pytest.mark.parametrize(("bandwidth", "clusters"), [(1e-4, 0), (1e-14, 0), (1e4, 1)])
def test_an_absurd_bandwidth(bandwidth, clusters):
    assert len(result_of(two_blobs(), field={"bandwidth": bandwidth}).model.leaves) == clusters


def test_a_field_past_the_limit_is_refused_with_a_range_that_works(monkeypatch):
    monkeypatch.setattr(field, "MOST_NODES", 2000 * 512)
    with pytest.raises(UserError, match=r"Try a bandwidth from ([\d.]+)") as refusal:
        result_of(two_blobs(), field={"bandwidth": 1e-4})
    lowest = float(str(refusal.value).partition("from ")[2].split(",")[0])
    assert result_of(two_blobs(), field={"bandwidth": lowest}).model.leaves
