"""`vic3d apply`, `query`, `shapes` and `track`."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
import trimesh

from tests.cli.running import vic3d
from tests.pipeline.test_windows import moving
from tests.readers.test_fcs import written
from tests.shapes import two_blobs
from tests.storage.stored.make import FOLDER
from vic3d import SolidClustering, load, readers, run
from vic3d.cli import main
from vic3d.readers.limits import Size

STORED = FOLDER / "format-1"
SETTINGS = "--bandwidth", "0.7", "--threshold", "1"


@pytest.fixture
def here(tmp_path, monkeypatch, capsys):
    """A folder with stars.csv, and its clustering in fit/."""
    monkeypatch.chdir(tmp_path)
    lines = [f"{n:04},{x:.3f},{y:.3f},{z:.3f},2024-01-{n % 30 + 1:02}" for n, (x, y, z) in enumerate(two_blobs()[:550])]
    (tmp_path / "stars.csv").write_text("\n".join(["id,x,y,z,seen", *lines, "0550,,1,1,2024-01-01\n"]))
    assert main(["cluster", "stars.csv", "--out", "fit", *SETTINGS]) == 0
    capsys.readouterr()
    return tmp_path


@pytest.fixture
def in_chunks(monkeypatch):
    monkeypatch.setattr("vic3d.pipeline.opening.MOST_HELD", Size(100, 10**9))
    monkeypatch.setattr("vic3d.pipeline.opening.CHUNK", Size(100, 10**9))


def test_applied_to_its_own_file_a_model_gives_the_same_labels(here, in_chunks):
    assert main(["apply", "fit/model.npz", "stars.csv", "--out", "again"]) == 0
    assert (here / "again/labels.csv").read_text() == (here / "fit/labels.csv").read_text()
    counts, labels = pd.read_csv("again/counts.csv"), pd.read_csv("fit/labels.csv").cluster
    assert list(counts.name) == ["cluster 0", "cluster 1", "noise", "left out"]
    assert list(counts.rows) == [(labels == 0).sum(), (labels == 1).sum(), (labels == -1).sum(), 1]
    assert list(counts.share[:3]) == pytest.approx(list(counts.rows[:3] / 550))


def test_many_files_keep_apart_and_a_bad_one_loses_nothing(here, capsys):
    stars = pd.read_csv("stars.csv")
    for name in "a", "b":
        (here / "new" / name).mkdir(parents=True)
    stars[["z", "y", "x"]][:100].rename(columns=str.upper).to_csv("new/a/day.csv", index=False)
    stars[["x", "y"]].to_csv("new/a/flat.csv", index=False)
    (here / "new/README.txt").write_text("Two days of stars.")
    stars[400:].to_parquet("new/b/Day.parquet")
    assert main(["apply", "fit/model.npz", "new", "gone.csv", "stars.csv", "--out", "out"]) == 2
    assert re.search("2 of 5 tables.*\n.*flat.csv: There is no column 'z'.*\ngone.csv", capsys.readouterr().err)
    assert sorted(path.name for path in (here / "out").iterdir()) == ["Day_2", "counts.csv", "day", "stars"]
    counts, labels = pd.read_csv("out/counts.csv"), pd.read_csv("fit/labels.csv").cluster
    assert counts.groupby("folder").rows.sum().to_dict() == {"day": 100, "Day_2": 151, "stars": 551}
    assert list(pd.read_csv("out/day/labels.csv").cluster) == list(labels[:100])


def test_apply_overwrites_neither_its_input_nor_a_clusterings_labels(here):
    before = (here / "fit/labels.csv").read_text()
    (here / "new").mkdir()
    pd.read_csv("stars.csv")[:9].to_csv("new/labels.csv", index=False)
    assert main(["apply", "fit/model.npz", "new/labels.csv", "--out", "new"]) == 2
    assert main(["apply", "fit/model.npz", "new/labels.csv", "--out", "fit"]) == 0
    assert main(["query", "fit/model.npz", "stars.csv", "cluster(0)", "--out", "stars.csv"]) == 2
    assert (here / "fit/labels.csv").read_text() == before
    assert (len(pd.read_csv("fit/labels/labels.csv")), len(pd.read_csv("stars.csv"))) == (9, 551)


def test_a_models_filter_is_named_and_can_be_dropped(tmp_path, capsys):
    command = ["apply", str(STORED / "model.npz"), str(STORED / "rows.csv"), "--out", str(tmp_path), "--json"]
    assert main(command) == 0
    said = capsys.readouterr()
    assert "valid == 1" in said.err
    assert json.loads(said.out)["left_out"] == 19
    assert main([*command, "--all-rows", "--labels", "none"]) == 0
    assert json.loads(capsys.readouterr().out)["left_out"] == 0


def test_a_query_writes_its_rows_as_typed_with_mesh_and_measures(here, in_chunks, capsys):
    command = ["query", "fit/model.npz", "stars.csv", "cluster(0) - sphere((0, 0, 0), 1.5)", "--out", "rows.csv"]
    interval = ["--time", "seen", "--start", "2024-01-11", "--stop", "2024-01-21"]
    assert main([*command, *interval, "--mesh", "ply", "--measures", "--json"]) == 0
    table, (header, *lines) = pd.read_csv("fit/labels.csv"), (here / "stars.csv").read_text().splitlines()
    wanted = table.eval("cluster == 0 and x**2 + y**2 + z**2 > 2.25") & table.seen.between("2024-01-11", "2024-01-20")
    assert (here / "rows.csv").read_text().splitlines() == [header, *np.array(lines)[wanted]]
    said, measures = json.loads(capsys.readouterr().out), pd.read_csv("rows-measures.csv").iloc[0]
    assert (said["selected"], said["rows"], measures.cavities) == (wanted.sum(), 551, 1)
    assert trimesh.load("rows.ply").volume == pytest.approx(measures.volume)


def test_an_empty_query_writes_a_header(here):
    empty = "cluster(0) & cluster(1)"
    assert main(["query", "fit/model.npz", "stars.csv", empty, "--out", "rows.csv", "--mesh", "glb", "--measures"]) == 0
    assert (here / "rows.csv").read_text() == "id,x,y,z,seen\n"


def test_a_recipes_query_is_run_by_name(tmp_path, capsys):
    rows, out = str(STORED / "rows.csv"), tmp_path / "rows.parquet"
    assert main(["query", str(STORED / "recipe.json"), rows, "early twins", "--out", str(out)]) == 0
    assert set(pd.read_parquet(out).frame) == {0, 1}
    assert main(["query", str(STORED / "model.npz"), rows, "grow(cluster('twins'), 1)", "--out", str(out)]) == 0
    assert "is in bandwidths" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("query fit/model.npz stars.csv clustre(0) --out out/rows.csv", "  clustre(0)\n  ^^^^^^^"),
        ("query fit/model.npz stars.csv cluster(0) --out out", "ends in one of .csv"),
        ("query fit/model.npz stars.csv cluster(0) --out out/rows.csv --start 3", "needs --time"),
        ("query fit/model.npz stars.csv cluster(0) --out out/rows.csv --time seen --stop soon", "holds dates"),
        ("apply stars.csv fit/model.npz --out out", "not a vic3d model"),
        ("apply fit/model.npz gone.csv --out out", "no such file"),
        ("shapes fit/model.npz --like 5 --out out", "no cluster 5"),
        ("track stars.csv --out out", "--time COLUMN"),
        ("track stars.csv --out out --time seen --width 3", "needs a unit"),
    ],
)
def test_a_mistake_exits_2_and_writes_nothing(here, capsys, command, message):
    assert main(command.split()) == 2
    assert message in capsys.readouterr().err
    assert not (here / "out").exists()


def test_shapes_are_compared_across_models_and_written_as_formulas(here, capsys):
    shutil.copy("fit/model.npz", "copy.npz")
    assert main(["shapes", "fit/model.npz", "copy.npz", "--like", "1", "--data", "stars.csv", "--out", "out"]) == 0
    assert "cluster 1 is the connected part of D >= 1 around" in capsys.readouterr().out
    assert list(pd.read_csv("out/shapes.csv").volume) == list(pd.read_csv("fit/clusters.csv").volume) * 2
    assert pd.read_csv("out/like.csv").values[0].tolist() == ["copy.npz", 1, "cluster 1", 1]
    pairs = pd.read_csv("out/pairs.csv")
    assert list(pairs.overlap_share) == pytest.approx(list(1.0 * (pairs.cluster == pairs.other_cluster)), abs=0.002)
    assert list(pairs.gap > 5) == list(pairs.cluster != pairs.other_cluster)
    rows, labels = pd.read_csv("out/formulas/cluster-1.csv"), pd.read_csv("fit/labels.csv")
    assert list(rows.row[rows.inside == 1] - 1) == list(labels.index[labels.cluster == 1])


def test_track_writes_tracks_events_and_a_recipe_that_repeats_them(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table = moving([6, 4, 0, 0], [-6, -4, 0, 0]).set_axis(["u", "v", "w", "age", "id"], axis=1)
    table.assign(age=table.age + np.linspace(0, 0.9, len(table))).to_csv("blobs.csv", index=False)
    command = ["track", "blobs.csv", "--time", "age", "--width", "1", "--out", "out", "--mesh", "glb", *SETTINGS]
    assert main([*command, "--json"]) == 0
    said = json.loads(capsys.readouterr().out)
    assert (said["axes"], said["windows"], said["tracks"], said["merges"]) == (["u", "v", "w"], 4, 2, 1)
    sizes = pd.read_csv("out/tracked.csv").query("track >= 0").groupby(["track", "window"]).size()
    assert list(sizes) == list(pd.read_csv("out/tracks.csv").rows)
    assert set(trimesh.load("out/windows/window-0001.glb").geometry) == {"track 0", "track 1"}
    assert main(["track", "out/track-recipe.json", "--out", "again"]) == 0
    assert "2 tracks in 4 windows, with 1 merge and 0 splits." in capsys.readouterr().out
    assert (tmp_path / "again/tracks.csv").read_text() == (tmp_path / "out/tracks.csv").read_text()


@pytest.fixture
def compensated(tmp_path, monkeypatch):
    """A folder with cells.fcs, whose channels spill into each other, and its compensated clustering in fit/."""
    monkeypatch.chdir(tmp_path)
    events = 150 * np.sinh(two_blobs()[:, :2] / 4 + 2) @ [[1, 0.9], [0.8, 1]]
    for name, values in {"cells": events, "scaled": np.arcsinh(events / 150)}.items():
        content = written(values, ["FL1-A", "FL2-A"], ["CD4", "CD8"], spillover="2,FL1-A,FL2-A,1,0.9,0.8,1")
        (tmp_path / f"{name}.fcs").write_bytes(content)
    assert vic3d("cluster", "cells.fcs", "--compensate", "--out", "fit").code == 0
    return list(pd.read_csv("fit/labels.csv").cluster)


def test_a_model_or_recipe_reads_other_tables_as_its_own_was_read(compensated):
    for command in "apply fit/model.npz cells.fcs", "cluster fit/recipe.json --data cells.fcs":
        assert "Compensated" in vic3d(*command.split(), "--out", "out").err
        assert list(pd.read_csv("out/labels.csv").cluster) == compensated
    asked = vic3d("query", "fit/model.npz", "cells.fcs", "cluster(0)", "--out", "rows.csv", "--json")
    assert asked.json["selected"] == compensated.count(0)
    assert list(run("fit/recipe.json", "cells.fcs").labels_) == compensated


def test_values_of_another_kind_than_the_models_are_pointed_out(compensated):
    plain = vic3d("apply", "fit/model.npz", "cells.fcs", "--no-compensate", "--out", "out")
    assert "this table's is uncompensated" in plain.err
    assert list(pd.read_csv("out/labels.csv").cluster) != compensated
    assert "is transformed" in vic3d("apply", "fit/model.npz", "scaled.fcs", "--no-compensate", "--out", "out").err
    assert "compensated already" in vic3d("apply", "fit/model.npz", "fit/labels.csv", "--out", "out").err
    SolidClustering().fit(readers.read_table("cells.fcs", compensate=True)).save("python.npz")
    with pytest.warns(UserWarning, match="uncompensated"):
        load("python.npz").predict(readers.read_table("cells.fcs"))


def test_a_recipes_queries_are_written_with_its_clusters(tmp_path):
    recipe = json.loads((STORED / "recipe.json").read_text())
    recipe["queries"] += [
        {"name": "../gone", "expression": "cluster(9)"},
        {"name": "../b", "expression": "~cluster(0)"},
    ]
    (path := tmp_path / "asked.json").write_text(json.dumps(recipe))
    done = vic3d("cluster", path, "--data", STORED / "rows.csv", "--out", tmp_path / "out")
    assert re.search("'../gone' are not written.*no cluster 9", done.err)
    early, other = sorted((tmp_path / "out/queries").iterdir(), key=lambda file: "twins" not in file.name)
    assert len(pd.read_csv(other)) == pd.read_csv(tmp_path / "out/labels.csv").cluster.dropna().ne(0).sum()
    assert vic3d("query", path, STORED / "rows.csv", "early twins", "--out", tmp_path / "early.csv").code == 0
    assert early.read_text() == (tmp_path / "early.csv").read_text()
    assert f"queries/{early.name}" in vic3d("cluster", STORED / "rows.csv", "--out", tmp_path / "out").err
