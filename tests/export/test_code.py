import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.cli.running import vic3d
from tests.shapes import two_blobs
from vic3d.comparison.plan import planned
from vic3d.errors import UserError
from vic3d.export.code import as_command, as_python, needs_file
from vic3d.pipeline import Runner
from vic3d.readers import read
from vic3d.recipe import Recipe, Source, Step
from vic3d.storage.recipes import load_recipe, save_recipe
from vic3d.workspace import edits

NAMES = ["-width, cm", '[it\'s "$HOME"]', "a=`b`; \\c"]
STEPS = {
    "automatic": {},
    "columns": {
        "selection": {"where": '`-width, cm` > -1 and kind != "it\'s $(odd)"'},
        "projection": {"columns": NAMES, "transforms": {NAMES[2]: {"kind": "asinh", "cofactor": 2.5}}},
        "field": {"bandwidth": (0.7, 0.6, 1 / 3), "kernel": "soft", "weight": "times"},
        "cut": {"enclose": 0.7, "min_cluster_size": 12},
    },
    "matrix": {
        "projection": {"exclude": ["times"], "method": ((-1, 0), (0.1, 1), (1e-7, 1)), "scale": "none"},
        "cut": {"threshold": 3.25, "assign": "all"},
    },
    "bracket first": {"projection": {"columns": [NAMES[1]]}},
}


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "Ann's $data.csv"
    frame = pd.DataFrame(two_blobs(), columns=NAMES).assign(kind=["a", "it's $(odd)"] * 300, times=[1, 2, 3] * 200)
    frame.to_csv(path, index=False, sep=";", decimal=",")
    return Source(location=str(path), separator=";", decimal=",", header=True)


def labels_by_python(text, **given):
    exec(text, given)
    return given["labels"]


def by_command(text, folder):
    """A real shell parts the words, and the command then runs in this process."""
    echo = f"vic3d() {{ '{sys.executable}' -c 'import json, sys; print(json.dumps(sys.argv[1:]))' \"$@\"; }}\n"
    *words, _ = json.loads(subprocess.run(["sh", "-c", echo + text], capture_output=True, check=True).stdout)
    run = vic3d(*words, folder)
    assert run.code == 0, run.err
    return pd.read_csv(folder / "labels.csv")["cluster"].fillna(-2), load_recipe(folder / "recipe.json")


@pytest.mark.parametrize("settings", STEPS.values(), ids=STEPS)
def test_copied_text_gives_the_same_labels(source, settings, tmp_path):
    recipe = Recipe(source=source, root=Step(**settings))
    wanted = Runner(read(source)).run(recipe).labels
    assert wanted.max() == 1
    labels, ran = by_command(as_command(recipe), tmp_path / "out")
    assert ran.replace(fingerprint=None) == recipe
    assert np.array_equal(labels, wanted)
    assert np.array_equal(labels_by_python(as_python(recipe)), wanted)


def test_edits_and_drill_downs_are_copied_too(source, tmp_path):
    runner, step = Runner(read(source)), Step(projection={"columns": NAMES})
    result = runner.run(Recipe(root=step))
    step = edits.drilled(edits.discarded(edits.styled(step, result, [0], name="'''\n\\"), result, [1]), result, [0])
    recipe = Recipe(source=source, root=step)
    wanted = runner.run(recipe).labels
    assert not np.array_equal(wanted, result.labels)
    assert needs_file(recipe)
    save_recipe(recipe, tmp_path / "my recipe.json")
    assert np.array_equal(by_command(as_command(recipe, tmp_path / "my recipe.json"), tmp_path / "out")[0], wanted)
    assert np.array_equal(labels_by_python(as_python(recipe)), wanted)


def test_another_methods_labels_are_copied_when_it_is_the_one_exported(source, tmp_path):
    recipe = planned(
        Recipe(source=source, root=Step(projection={"columns": NAMES})), "ward", clusters=5, exported="ward"
    )
    save_recipe(recipe, tmp_path / "recipe.json")
    labels = labels_by_python(as_python(recipe))
    assert labels.max() == 4
    assert np.array_equal(by_command(as_command(recipe, tmp_path / "recipe.json"), tmp_path / "out")[0], labels)


def test_a_table_from_no_file_is_passed_as_a_variable():
    assert labels_by_python(as_python(Recipe()), table=two_blobs()).max() == 1
    with pytest.raises(UserError, match="Copy as Python"):
        as_command(Recipe())


@pytest.mark.parametrize("copy", [as_python, as_command])
def test_no_password_is_copied(copy):
    text = copy(Recipe(source=Source(location="postgresql://ann:hunter2@localhost/lab?password=swordfish", table="t")))
    assert "postgresql://ann@localhost/lab" in text
    assert "hunter2" not in text
    assert "swordfish" not in text
