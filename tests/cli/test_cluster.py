import io
import json
import os
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
import trimesh

import vic3d as library
from tests.cli.running import blobs_file, contents, vic3d
from tests.shapes import two_blobs
from vic3d.storage.recipes import load_recipe


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return blobs_file(tmp_path / "blobs.csv", subject=np.arange(600) % 3, note="text")


def labels_in(folder):
    return pd.read_csv(f"{folder}/labels.csv")["cluster"].fillna(-2).to_numpy(int)


def test_a_table_becomes_five_files_that_agree(table, tmp_path):
    said = vic3d("cluster", table, "--out", "out", "--json").json
    names = ["clusters.csv", "labels.csv", "model.npz", "recipe.json", "solids.glb"]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == names
    labels = labels_in("out")
    assert (said["rows"], said["clusters"], said["noise"]) == (600, 2, (labels == -1).sum())
    assert pd.read_csv("out/clusters.csv")["rows"].tolist() == said["sizes"] == np.bincount(labels + 1)[1:].tolist()
    assert len(trimesh.load("out/solids.glb").geometry) == 2
    assert (library.load("out/model.npz").predict(pd.read_csv(table)) == labels).all()


def test_the_terminal_shows_columns_clusters_and_notes(table):
    run = vic3d("cluster", table, "--out", "out", "--where", "subject != 2", "--stability", "2")
    assert "Columns: x, y, z" in run.out
    assert "note (text)" in run.out
    assert all(words in run.out for words in ("cluster 1", "stability", "2 clusters. Of 600 rows", "200 left out"))
    assert "200 rows are left out by the filter" in run.err


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ("", {}),
        (
            "--kernel soft --bandwidth 0.8,0.7,0.9 --enclose 0.7",
            {"kernel": "soft", "bandwidth": (0.8, 0.7, 0.9), "enclose": 0.7},
        ),
        (
            "--bandwidth 0.4 --threshold 6 --min-cluster-size 20",
            {"bandwidth": 0.4, "threshold": 6, "min_cluster_size": 20},
        ),
        ("--projection pca --scale robust --assign all", {"projection": "pca", "scale": "robust", "assign": "all"}),
        ("--projection -1,0,0;0,1,1;0,0,2", {"projection": np.array([[-1, 0, 0], [0, 1, 1], [0, 0, 2]])}),
    ],
)
def test_options_give_what_python_gives(table, options, settings):
    assert vic3d("cluster", table, "--out", "out", "--columns", "X,y,z", *options.split()).code == 0
    assert (labels_in("out") == library.SolidClustering(**settings).fit(two_blobs()).labels_).all()


def test_column_options_reach_the_recipe(tmp_path):
    table = blobs_file(tmp_path / "a.csv", **{"width, cm": 1 + np.arange(600) % 7, "n": 2})
    options = ["--columns", 'x,"width, cm"', "--columns", "y,z", "--exclude", "z", "--weight", "n", "--where", "-9 < x"]
    transforms = ["--transform", "asinh:150=x,y", "--transform", 'log="width, cm"']
    said = vic3d("cluster", table, "--out", tmp_path, "--json", *options, *transforms).json
    assert said["axes"] == ["asinh(x / 150)", "log10(width, cm)", "asinh(y / 150)"]
    step = load_recipe(tmp_path / "recipe.json").root
    assert (step.field.weight, step.selection.where) == ("n", "-9 < x")


def test_standard_input(table, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(table.read_bytes())))
    assert vic3d("cluster", "-", "--out", "out", "--json").json["clusters"] == 2


def test_a_recipe_gives_its_result_again_and_options_override_it(table, tmp_path):
    vic3d("cluster", table, "--out", "first", "--bandwidth", "0.7", "--enclose", "0.5")
    again = vic3d("cluster", "first/recipe.json", "--out", "again")
    assert (tmp_path / "again/labels.csv").read_bytes() == (tmp_path / "first/labels.csv").read_bytes()
    assert "changed" not in again.err
    said = vic3d("cluster", "first/recipe.json", "--out", "other", "--threshold", "2", "--json").json
    assert (said["threshold"], said["bandwidth"]) == (2, [0.7] * 3)


def test_changed_data_is_noticed_unless_another_table_is_asked_for(table):
    vic3d("cluster", table, "--out", "first", "--bandwidth", "0.7")
    pd.read_csv(table)[:400].to_csv(table, index=False)
    assert "data has changed" in vic3d("cluster", "first/recipe.json", "--out", "again").err
    shutil.copy(table, "other.csv")
    run = vic3d("cluster", "first/recipe.json", "--data", "other.csv", "--out", "other", "--json")
    assert (run.json["rows"], run.json["bandwidth"]) == (400, [0.7] * 3)
    assert "changed" not in run.err


def test_the_recipe_being_run_is_never_changed(table, tmp_path):
    vic3d("cluster", table, "--out", "out")
    recipe = tmp_path / "out/recipe.json"
    recipe.write_text(typed := json.dumps(json.loads(recipe.read_text())))
    assert vic3d("cluster", recipe, "--out", "out", "--mesh", "ply").code == 0
    before = contents(tmp_path)
    run = vic3d("cluster", recipe, "--out", "out", "--bandwidth", "2")
    assert (run.code, "recipe being run" in run.err) == (2, True)
    assert (recipe.read_text(), contents(tmp_path)) == (typed, before)


@pytest.mark.parametrize("kind", ["same", "link", "folder", "database"])
def test_an_input_is_never_written_to(table, tmp_path, kind):
    (tmp_path / "out").mkdir()
    source = {"same": "out/../out/labels.csv", "link": table, "folder": "out", "database": "sqlite:///out/model.npz"}[
        kind
    ]
    if kind == "database":
        with closing(sqlite3.connect("out/model.npz")) as database:
            pd.read_csv(table).to_sql("rows", database)
    else:
        (os.link if kind == "link" else shutil.copy)(table, "out/labels.csv")
    before = contents(tmp_path)
    run = vic3d("cluster", source, "--out", "out")
    assert (run.code, "another folder" in run.err, contents(tmp_path)) == (2, True, before)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.csv --out out", "missing.csv"),
        ("missing.json --out out", "missing.json"),
        ("blobs.csv", "--out"),
        ("blobs.csv --out out --bandwith 1", "--bandwith"),
        ("blobs.csv extra.csv --out out", "extra.csv"),
        ("blobs.csv --out out --columns x,w", "'w'"),
        ("blobs.csv --out out --columns ,", "--columns"),
        ("blobs.csv --out out --exclude x,y,z,subject", "no column"),
        ("blobs.csv --out out --bandwidth -1", "greater than 0"),
        ("blobs.csv --out out --bandwidth wide", "--bandwidth"),
        ("blobs.csv --out out --bandwidth=", "--bandwidth"),
        ("blobs.csv --out out --bandwidth 1,2", "3 axes"),
        ("blobs.csv --out out --threshold nan", "finite"),
        ("blobs.csv --out out --enclose 80", "enclose"),
        ("blobs.csv --out out --enclose 0.5 --threshold 1", "not both"),
        ("blobs.csv --out out --kernel round", "gaussian"),
        ("blobs.csv --out out --projection umap", "pca"),
        ("blobs.csv --out out --transform log", "log=mass"),
        ("blobs.csv --out out --transform sqrt=x", "asinh"),
        ("blobs.csv --out out --transform asinh:0=x", "greater than 0"),
        ("blobs.csv --out out --labels doc", "parquet"),
        ("blobs.csv --out out --labels las", "copy of the input"),
        ("blobs.csv --out out --mesh fbx", "glb"),
        ("blobs.csv --out out --stability many", "--stability"),
        ("blobs.csv --out out --sheet one", "--sheet"),
        ("blobs.csv --out out --data blobs.csv", "recipe"),
        ("blobs.csv --out out --where x>1000", "no rows"),
        ("blobs.csv --out blobs.csv/out", "not a folder"),
        (f"blobs.csv --out {'o' * 300}", "Cannot write"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing(table, tmp_path, arguments, cause):
    run = vic3d("cluster", *arguments.split())
    assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)
    assert cause in run.err
    assert list(tmp_path.iterdir()) == [table]


def test_an_unwritable_folder_is_refused_before_the_table_is_read(table):
    assert "not a folder" in vic3d("cluster", "missing.csv", "--out", table).err


def test_a_password_is_never_printed(table):
    run = vic3d("cluster", table, "nosuchdriver://me:hunter2@/db", "--out", "out")
    assert (run.code, "hunter2" in run.err) == (2, False)


def test_the_picture_comes_last_and_its_failure_loses_nothing(table, tmp_path, monkeypatch):
    def unable(result, path):
        raise library.UserError("No OpenGL.")

    monkeypatch.setattr("vic3d.export.pictures.save_picture", unable)
    run = vic3d("cluster", table, "--out", "out", "--image")
    assert (run.code, "but the picture. No OpenGL." in run.err) == (2, True)
    assert len(labels_in("out")) == 600


def test_a_saved_model_is_not_taken_for_a_table(table):
    vic3d("cluster", table, "--out", "out")
    run = vic3d("cluster", "out/model.npz", "--out", "again")
    assert (run.code, "saved model, not a table" in run.err) == (2, True)


def test_of_many_columns_those_that_part_the_clusters_are_shown(table, tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).normal(0, 1000, (600, 10))).add_prefix("noise ")
    noise.assign(**dict(zip(["late", "later", "last"], two_blobs().T, strict=True))).to_csv("wide.csv", index=False)
    run = vic3d("cluster", "wide.csv", "--out", "out", "--report")
    assert "2 clusters" in run.out
    for shown in run.out, (tmp_path / "out" / "report.html").read_text():
        assert all(shown.index(f"median {name}") < shown.index("median noise") for name in ("later", "last"))


def test_a_median_of_minus_zero_is_shown_as_zero(table):
    pd.read_csv(table)[["x", "y", "z"]].round().replace(0.0, -0.0).to_csv("rounded.csv", index=False)
    shown = vic3d("cluster", "rounded.csv", "--out", "out").out
    assert shown.partition("cluster 0")[2].splitlines()[0].split()[-3:] == ["0", "0", "0"]
