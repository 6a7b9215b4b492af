import numpy as np
import pandas as pd
import pytest
import trimesh

from tests.cli.running import blobs_file, contents
from tests.export.results import run_drilled, run_file, run_points
from tests.shapes import two_blobs
from vic3d.errors import UserError
from vic3d.export.folder import export_folder, file_names
from vic3d.export.mesh_formats import MESH_WRITERS
from vic3d.export.options import ExportOptions
from vic3d.export.tables import TABLE_WRITERS
from vic3d.readers.chunked import slices

ALL = ExportOptions(labels=tuple(TABLE_WRITERS), mesh=tuple(MESH_WRITERS), field=True, report=True, stability=2)


def test_every_row_comes_out_as_typed_with_its_labels(tmp_path):
    x = [f"{value:.2f}" for value in two_blobs()[:, 0]]
    table = blobs_file(tmp_path / "a.csv", x=["NA", *x[1:]], id=[f"{row:04}" for row in range(600)], Cluster="mine")
    result, recipe = run_file(table)
    exported = export_folder(result, recipe, tmp_path / "out")
    lines = (tmp_path / "out/labels.csv").read_text().splitlines()
    assert [line.rsplit(",", 3)[0] for line in lines] == table.read_text().splitlines()
    assert (lines[0].endswith("Cluster,cluster_2,nearest_cluster,density"), lines[1].endswith("mine,,,")) == (
        True,
        True,
    )
    back = pd.read_csv(tmp_path / "out/labels.csv", engine="pyarrow")[1:]
    for name, values in (
        ("cluster_2", result.labels),
        ("nearest_cluster", result.nearest),
        ("density", result.density),
    ):
        assert (back[name] == values[1:]).all()
    assert (exported.tally.rows, exported.tally.left_out) == (600, 1)
    assert "'cluster_2'" in exported.notes[0]


def test_chunks_give_the_labels_and_counts_of_the_whole(tmp_path):
    result, recipe = run_file(blobs_file(tmp_path / "a.csv"), cut={"enclose": 0.5, "assign": "all"})
    options, model = ExportOptions(labels=("csv", "parquet")), result.model
    whole = export_folder(result, recipe, tmp_path / "whole", options)
    sample = model.apply(result.table.take(np.arange(0, 600, 3)))
    chunked = export_folder(
        sample, recipe, tmp_path / "chunked", options, chunks=lambda: map(model.apply, slices(result.table, 250))
    )
    assert chunked.tally == whole.tally
    assert chunked.summary["rows"] == [300, 300]
    assert (tmp_path / "chunked/labels.csv").read_bytes() == (tmp_path / "whole/labels.csv").read_bytes()
    assert pd.read_parquet(tmp_path / "chunked/labels.parquet").equals(
        pd.read_parquet(tmp_path / "whole/labels.parquet")
    )


def test_names_and_drill_downs_add_columns(tmp_path):
    result, recipe = run_drilled()
    export_folder(result, recipe, tmp_path, ALL)
    labels, clusters = pd.read_csv(tmp_path / "labels.csv"), pd.read_csv(tmp_path / "clusters.csv")
    inside = labels[labels["cluster"] >= 0]
    assert inside["cluster_name"].tolist() == clusters["name"][inside["cluster"]].tolist()
    assert {"T cells / cluster 0", "T cells / cluster 1", "T cells / noise", "noise"} < set(labels["cluster_path"])


@pytest.mark.parametrize(("dimensions", "threshold", "clusters"), [(3, 1e9, 0), (2, 2, 2), (1, 5, 2)])
def test_no_clusters_and_flat_results_export_everything(tmp_path, dimensions, threshold, clusters):
    result, recipe = run_points(two_blobs(dimensions=dimensions), cut={"threshold": threshold})
    exported = export_folder(result, recipe, tmp_path, ALL)
    assert sorted(tmp_path.iterdir()) == sorted(exported.files) == sorted(tmp_path / name for name in file_names(ALL))
    assert len(pd.read_csv(tmp_path / "clusters.csv")) == clusters
    meshes = trimesh.load_scene(tmp_path / "solids.glb").geometry.values()
    assert [mesh.is_watertight and mesh.volume > 0 for mesh in meshes] == [True] * clusters


def test_an_earlier_run_does_not_mislead_and_the_users_files_stay(tmp_path):
    apart = ExportOptions(mesh=("ply",), mesh_per_cluster=True)
    export_folder(*run_points(two_blobs()), tmp_path, apart.replace(labels=("parquet",)))
    (tmp_path / "solids/5-mine.ply").write_text("mine")
    exported = export_folder(*run_points(two_blobs()[:300]), tmp_path, apart)
    assert sorted(path.name for path in (tmp_path / "solids").iterdir()) == [
        "0-cluster_0.ply",
        "5-mine.ply",
        "index.csv",
    ]
    assert "labels.parquet" in exported.notes[-1]
    assert (tmp_path / "labels.parquet").exists()
    (tmp_path / "solids/5-mine.ply").unlink()
    export_folder(*run_points(two_blobs()), tmp_path)
    assert not (tmp_path / "solids").exists()


def test_an_earlier_mesh_that_is_now_the_input_is_kept(tmp_path):
    apart = ExportOptions(mesh=("ply",), mesh_per_cluster=True)
    export_folder(*run_points(two_blobs()), tmp_path, apart)
    before, mesh = contents(tmp_path), tmp_path / "solids/0-cluster_0.ply"
    with pytest.raises(UserError, match="is an input"):
        export_folder(*run_file(mesh), tmp_path, apart)
    assert contents(tmp_path) == before
    export_folder(*run_file(mesh), tmp_path)
    assert mesh.read_bytes() == before[mesh]


def test_a_full_disk_leaves_the_folder_as_it_was(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    export_folder(*run_points(two_blobs()), tmp_path)
    before = contents(tmp_path)
    monkeypatch.setitem(MESH_WRITERS, "glb", full)
    with pytest.raises(UserError, match="No space left"):
        export_folder(*run_points(two_blobs(seed=1)), tmp_path)
    assert contents(tmp_path) == before
