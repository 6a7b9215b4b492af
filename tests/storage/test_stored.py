"""Every released format still loads, and means what it meant."""

import json

import pytest

import vic3d
from tests.storage.stored.make import FOLDER
from vic3d.pipeline.queries import rows_of_query
from vic3d.storage.formats import FORMAT
from vic3d.storage.recipes import load_recipe, save_recipe

formats = pytest.mark.parametrize(
    "folder", [FOLDER / f"format-{n}" for n in range(1, FORMAT + 1)], ids=lambda f: f.name
)


@formats
def test_a_stored_model_gives_its_labels(folder, tmp_path):
    expected, rows = json.loads((folder / "expected.json").read_text()), vic3d.read_table(folder / "rows.csv")
    assert set(expected["labels"]) == {-2, -1, 0, 1, 2}
    vic3d.load(folder / "model.npz").save(tmp_path / "again.npz")
    for model in vic3d.load(folder / "model.npz"), vic3d.load(tmp_path / "again.npz"):
        assert model.predict(rows).tolist() == expected["labels"]
        assert model.predict(rows[rows.columns[::-1]].rename(columns=str.upper)).tolist() == expected["labels"]
        assert list(model.summary_.name) == expected["names"]
        assert "#123456" in list(model.summary_.colour)


@formats
def test_a_stored_recipe_gives_its_labels(folder, tmp_path):
    expected, recipe = json.loads((folder / "expected.json").read_text()), load_recipe(folder / "recipe.json")
    model = vic3d.run(recipe, folder / "rows.csv")
    assert model.labels_.tolist() == expected["labels"]
    assert 0 < rows_of_query(recipe.queries[0], model.result_).sum() < expected["labels"].count(0) * 0.6
    save_recipe(recipe, tmp_path / "recipe.json")
    assert load_recipe(tmp_path / "recipe.json") == recipe
