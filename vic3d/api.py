"""The public functions that run recipes, load models and compare methods."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from vic3d.errors import UserError
from vic3d.estimator import SolidClustering, as_table, is_frame
from vic3d.pipeline import Runner
from vic3d.pipeline.opening import open_dask_frame, open_source
from vic3d.pipeline.saved import load_model
from vic3d.readers import from_frame, read, read_alike
from vic3d.readers.frames import is_dask_frame
from vic3d.recipe import Recipe, Source, Step
from vic3d.storage.formats import current
from vic3d.storage.recipes import load_recipe
from vic3d.table import Table

if TYPE_CHECKING:
    from vic3d.export.comparison_frames import ComparisonFrames

RecipeLike = Recipe | Mapping[str, Any] | str | os.PathLike[str]

_TRUTH = "(truth)"
_PARTS = {
    "selection": ("where",),
    "projection": ("columns", "exclude", "transforms", "projection", "scale"),
    "field": ("kernel", "bandwidth", "weight"),
    "cut": ("threshold", "enclose", "min_cluster_size", "assign"),
}


def run(recipe: RecipeLike, table: Any = None) -> SolidClustering:
    """Do all that a recipe says: transforms, filters, edits and drill-downs.

    `recipe` is a `Recipe`, its file, or that file's content. `table` is a pandas or Dask data frame, an array, or a
    file or folder, which is streamed if it is too large to hold. Left out, it is read from the recipe's source.
    """
    recipe, table = _resolved(recipe, table)
    if recipe.comparison:
        recipe.comparison.refuse_if_exporting("vic3d.compare(recipe=...)")
    if is_dask_frame(table):
        runner = open_dask_frame(table)
    else:
        runner = open_source(table) if isinstance(table, Source) else Runner(as_table(table))
    return SolidClustering.fitted(recipe, runner.run(recipe), runner, table if is_dask_frame(table) else None)


def load(path: str | os.PathLike[str]) -> SolidClustering:
    """A saved model. It has no rows and so no `labels_`, but labels any table with `predict`."""
    model = load_model(Path(path))
    return SolidClustering.fitted(Recipe(root=model.step), model)


def compare(
    table: Any = None,
    methods: str | Sequence[str] | None = None,
    clusters: int | None = None,
    truth: Any = None,
    *,
    parameters: Mapping[str, Any] | None = None,
    on: str | None = None,
    shared_threshold: float | str | None = None,
    export: str | None = None,
    curves: bool = False,
    recipe: RecipeLike | None = None,
    **settings: Any,
) -> "ComparisonFrames":
    """Run other clustering methods on a table's rows, and score them.

    Parameters
    ----------
    table : a data frame, an array or a file
    methods : names such as "solids", "kmeans" and "dbscan", or "all"
        "name=method" enters a method again under another name.
    clusters : int
        For the methods that take a number of clusters. Left out, it is the field's.
    truth : a column's name, or a class for each row
        What to score against. It is never clustered.
    parameters : such as {"dbscan": {"radius": 2}, "seed": 1}
        For one method, or for all that have the parameter.
    on : "columns" or "projection"
        What the methods cluster: all chosen columns, or the 3-D projection.
    shared_threshold : the density at which all methods' solids are drawn
    export : the method whose labels, cluster table and solids `save` also writes
    curves : whether to work out the curves that choose the number of clusters
    recipe : as for `run`; the other arguments override it
    **settings : those of `SolidClustering`, and `columns`, `exclude`, `transforms`, `where` and `weight`
    """
    from vic3d.comparison.comparer import Comparer
    from vic3d.comparison.plan import planned
    from vic3d.export.comparison_frames import ComparisonFrames

    if table is None and recipe is None:
        raise UserError("There is nothing to compare. Pass a table or a recipe.")
    whole, origin = _resolved(Recipe() if recipe is None else recipe, table)
    rows = read(origin) if isinstance(origin, Source) else as_table(origin)
    if recipe is None and not (is_frame(table) or isinstance(table, str | os.PathLike)):
        settings.setdefault(
            "columns", [name for name in rows.columns if not (isinstance(truth, str) and name == truth)]
        )
    if not isinstance(truth, str | None):
        rows, truth = _with_truth(rows, truth), _TRUTH
    whole = whole.replace(root=_overridden(whole.root, settings))
    given = {"clusters": clusters, "truth": truth, "on": on, "threshold": shared_threshold, "exported": export}
    whole = planned(whole, methods, parameters, **given)
    with Comparer(Runner(rows)) as comparer:
        comparison = comparer.run(whole)
        if not comparison.outcomes:
            raise UserError(" ".join(comparison.all_notes))
        comparison = comparer.with_curves(comparison) if curves else comparison
    return ComparisonFrames(comparison, whole, table.index if isinstance(table, pd.DataFrame) else None)


def _resolved(recipe: RecipeLike, table: Any) -> tuple[Recipe, Any]:
    """The recipe, and the table in memory or else its source."""
    if isinstance(recipe, Mapping):
        recipe = Recipe.of(**(current(dict(recipe), "recipe", Path("The mapping")) if "format" in recipe else recipe))
    elif not isinstance(recipe, Recipe):
        recipe = load_recipe(Path(recipe))
    if isinstance(table, str | os.PathLike):
        recipe, table = recipe.replace(source=read_alike(Source.of(location=os.fspath(table)), recipe.source)), None
    if table is not None:
        return recipe, table
    if recipe.source is None:
        raise UserError("This recipe names no file, so pass it a table.")
    return recipe, recipe.source


def _overridden(step: Step, settings: Mapping[str, Any]) -> Step:
    known = [name for names in _PARTS.values() for name in names]
    if unknown := settings.keys() - set(known):
        raise UserError(
            f"compare has no setting {min(unknown)!r}. It has {', '.join(known)}; a method's go in `parameters`."
        )
    for part, names in _PARTS.items():
        given = {"method" if name == "projection" else name: settings[name] for name in names if name in settings}
        plain = {
            name: np.asarray(value).tolist() if hasattr(value, "__array__") else value for name, value in given.items()
        }
        step = step.replace(**{part: getattr(step, part).replace(**plain)})
    return step


def _with_truth(table: Table, classes: Any) -> Table:
    if np.shape(classes) != (len(table),):
        raise UserError(f"truth needs a column's name, or a class for each of {len(table):,} rows.")
    column = from_frame(pd.DataFrame({_TRUTH: pd.Series(classes).reset_index(drop=True)}))
    cells, values = (
        table.cells.append_column(_TRUTH, column.cells[0]),
        table.values.append_column(_TRUTH, column.values[0]),
    )
    return replace(table, cells=cells, values=values)
