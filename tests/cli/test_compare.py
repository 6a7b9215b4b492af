import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import trimesh
from PIL import Image

import vic3d
from vic3d import palette
from vic3d.cli import main

TRUTH = np.repeat(["=ash", "birch", "<b>oak"], [150, 120, 90])
POINTS = np.random.default_rng(0).normal(size=(360, 3)) + 9 * np.repeat(np.eye(3), [150, 120, 90], axis=0)
METHODS = ["solids", "kmeans", "medians", "cocluster"]


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    frame = pd.DataFrame(POINTS, columns=["x", "y", "z"]).map("{:.3f}0".format).assign(tree=TRUTH, kmeans="007")
    frame.loc[3, "y"] = ""
    path = tmp_path_factory.mktemp("rows") / "rows.csv"
    frame.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def out(file, tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    options = "--methods solids,kmeans,medians=kmeans,cocluster --truth tree --set medians.distance=manhattan"
    assert (
        main(["compare", str(file), "--out", str(out), *options.split(), "--export=medians", "--image", "--report"])
        == 0
    )
    return out


def as_typed(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_every_row_comes_back_as_typed_with_a_column_for_each_method(file, out):
    given, written = as_typed(file), as_typed(out / "comparison.csv")
    assert list(written) == [*given, "solids", "kmeans_2", "medians", "cocluster"]
    assert written[["x", "y", "z", "kmeans"]].equals(given.drop(columns="tree"))
    assert written.medians.tolist() == ["0"] * 3 + [""] + ["0"] * 146 + ["1"] * 120 + ["2"] * 90


def test_the_tables_score_against_the_truth(out):
    scores = pd.read_csv(out / "scores.csv")
    assert scores.method.tolist() == METHODS
    assert (scores.adjusted_rand > 0.95).all()
    assert pd.read_csv(out / "contingency.csv").query("method == 'kmeans'").rows.tolist() == [90, 149, 120]
    assert pd.read_csv(out / "f1.csv").query("method == 'kmeans'").f1.tolist() == [1, 1, 1]
    assert pd.read_csv(out / "counts.csv").query("chosen and method == 'kmeans'").clusters.tolist() == [3, 3, 3]
    assert len(pd.read_csv(out / "agreement.csv")) == 6


def test_the_exported_method_gives_the_labels_and_solids_but_no_model(out, capsys):
    assert as_typed(out / "labels.csv").cluster.equals(as_typed(out / "comparison.csv").medians)
    clusters = pd.read_csv(out / "clusters.csv")
    assert clusters.rows.tolist() == [149, 120, 90]
    assert clusters[["median_x", "median_y", "median_z"]].to_numpy() == pytest.approx(9 * np.eye(3), abs=0.4)
    meshes = trimesh.load_scene(out / "solids.glb").geometry
    assert [meshes[name].volume for name in clusters.name] == pytest.approx(clusters.volume, rel=1e-3)
    assert not (out / "model.npz").exists()
    assert main(["cluster", str(out / "recipe.json"), "--out", str(out / "other")]) == 2
    assert "exports the result of medians" in capsys.readouterr().err
    with pytest.raises(vic3d.UserError, match="exports the result of medians"):
        vic3d.run(out / "recipe.json")


def test_each_panel_shows_the_three_clusters(out):
    pixels = np.asarray(Image.open(out / "comparison.png").convert("HSV"), int)
    for panel in (part for half in np.split(pixels, 2) for part in np.split(half, 2, axis=1)):
        for number in range(3):
            hue = Image.new("RGB", (1, 1), palette.colour(number)).convert("HSV").getpixel((0, 0))[0]
            assert np.sum((np.abs(panel[..., 0] - hue) < 5) & (panel[..., 1] > 60)) > 500


def test_the_report_has_the_comparison_with_users_text_as_text(out):
    page = (out / "report.html").read_text(encoding="utf-8")
    for wanted in ("Comparison of methods", "medians against tree", "Blocks found by cocluster", "distance=manhattan"):
        assert wanted in page
    assert page.count("data:image/png") == 5
    assert "<b>oak" not in page


def test_the_recipe_and_python_give_the_same_labels(file, out, tmp_path, capsys):
    (tmp_path / "model.npz").touch()
    assert main(["compare", str(out / "recipe.json"), "--out", str(tmp_path), "--no-curves", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert [method["method"] for method in printed["methods"]] == METHODS
    assert printed["notes"][-1] == "Left from an earlier run, and not of this comparison: model.npz."
    assert (tmp_path / "comparison.csv").read_bytes() == (out / "comparison.csv").read_bytes()

    frame = vic3d.read_table(file).set_axis(range(1000, 1360))
    parameters = {"medians": {"distance": "manhattan"}}
    compared = vic3d.compare(frame, "solids,medians=kmeans", truth=TRUTH, parameters=parameters)
    expected = pd.read_csv(out / "comparison.csv")[["solids", "medians"]].fillna(-2).set_axis(frame.index)
    pd.testing.assert_frame_equal(compared.labels, expected, check_dtype=False)
    assert compared.scores.adjusted_rand.medians == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--methods kmean", "no method 'kmean'"),
        ("--methods ward --distance cosine", "ward cannot use the cosine"),
        ("--set radius", "takes a name and a value"),
        ("--set dbscan.radius=-1", "radius cannot be -1"),
        ("--truth trees", "Did you mean 'tree'"),
        ("--export ward", "ward cannot be exported"),
        ("--export em --labels las", "but not las"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(file, tmp_path, capsys, options, message):
    assert main(["compare", str(file), "--out", str(tmp_path / "out"), *options.split()]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_an_input_is_never_overwritten(file, tmp_path, capsys):
    (tmp_path / "scores.csv").write_bytes(file.read_bytes())
    assert main(["compare", str(tmp_path / "scores.csv"), "--out", str(tmp_path)]) == 2
    assert "is an input" in capsys.readouterr().err


def test_the_list_comes_from_the_catalogue_without_numerical_libraries():
    code = "import sys, vic3d.cli; vic3d.cli.main(['compare', '--list', '--json']); sys.exit('numpy' in sys.modules)"
    listed = json.loads(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout)
    assert listed["kmeans"]["distance"]["choices"] == ["euclidean", "manhattan", "cosine"]
    assert listed["em"]["covariance"]["choices"] == ["full", "tied", "diag", "spherical"]
    assert listed["fuzzy"]["fuzzifier"]["default"] == 2
