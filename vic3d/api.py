"""The public functions that give a fitted `SolidClustering`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vic3d.errors import UserError
from vic3d.estimator import SolidClustering, as_table
from vic3d.pipeline import Runner
from vic3d.pipeline.saved import load_model
from vic3d.readers import read
from vic3d.recipe import Recipe, Source
from vic3d.storage.formats import current
from vic3d.storage.recipes import load_recipe


def run(recipe: Recipe | Mapping[str, Any] | str | os.PathLike[str], table: Any = None) -> SolidClustering:
    """Do all that a recipe says: transforms, filters, edits and drill-downs.

    `recipe` is a `Recipe`, its file, or that file's content. `table` is a data frame, an array or a file; left out, it
    is read from the recipe's source.
    """
    if isinstance(recipe, Mapping):
        recipe = Recipe.of(**(current(dict(recipe), "recipe", Path("The mapping")) if "format" in recipe else recipe))
    elif not isinstance(recipe, Recipe):
        recipe = load_recipe(Path(recipe))
    if isinstance(table, str | os.PathLike):
        recipe, table = recipe.replace(source=Source(location=os.fspath(table))), None
    if table is not None:
        runner = Runner(as_table(table))
    elif recipe.source:
        runner = Runner(read(recipe.source))
    else:
        raise UserError("This recipe names no file, so pass it a table.")
    return SolidClustering.fitted(recipe, runner.run(recipe), runner)


def load(path: str | os.PathLike[str]) -> SolidClustering:
    """A saved model. It has no rows and so no `labels_`, but labels any table with `predict`."""
    model = load_model(Path(path))
    return SolidClustering.fitted(Recipe(root=model.step), model)
