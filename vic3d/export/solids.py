"""Files of single solids: the rows that one selects, its mesh and measures, and the clusters' formulas."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from vic3d import palette
from vic3d.analysis.shape import shape_of
from vic3d.core.solids import Solid
from vic3d.errors import UserError
from vic3d.export.csv_text import write_columns, write_csv
from vic3d.export.labels import free_names
from vic3d.export.mesh_formats import MESH_WRITERS, slug
from vic3d.export.parts import Part, Space
from vic3d.export.tables import TABLE_WRITERS
from vic3d.pipeline import Model, Result
from vic3d.pipeline.chunks import each
from vic3d.pipeline.formulas import Formula
from vic3d.pipeline.queries import Gates, RowsInside, rows_of_query, step_asked
from vic3d.pipeline.summary import Summary
from vic3d.readers.stored import numpy_table
from vic3d.recipe import Interval, Query
from vic3d.table import Table


def table_format(path: Path) -> str:
    return _format(path, TABLE_WRITERS)


def _format(path: Path, forms: Collection[str]) -> str:
    form = path.suffix.lower().removeprefix(".")
    if form not in forms:
        raise UserError(f"{path.name} must be a file that ends in one of .{', .'.join(forms)}.")
    return form


def write_selected(
    results: Iterable[Result], solid: Solid | str, interval: Interval | None, path: Path
) -> tuple[int, int, list[str]]:
    """Write the rows inside a solid, as they were typed. Returns how many they are, of how many, and notes.

    Results that are made in other processes need the solid as its query, since they have their own copy of the model.
    """
    selected = total = 0

    def chosen() -> Iterator[Table]:
        nonlocal selected, total
        for table, rows in each(partial(_selected, RowsInside(solid), interval), results):
            selected, total = selected + len(table), total + rows
            yield table

    notes = TABLE_WRITERS[table_format(path)](chosen(), path)
    return selected, total, notes


def _selected(inside: RowsInside, interval: Interval | None, result: Result) -> tuple[Table, int]:
    return result.table.take(np.flatnonzero(inside(result, interval))), len(result.table)


def write_queries(
    queries: Sequence[Query], result: Result, chunks: Callable[[], Iterable[Result]], folder: Path, form: str
) -> list[str]:
    """Write the rows of each of a recipe's queries, under its name. One that no longer has a meaning gets a note."""
    folder.mkdir()
    notes: list[str] = []
    for query, name in zip(queries, free_names((slug(query.name) for query in queries), ()), strict=True):
        try:
            rows_of_query(query, result.model.apply(result.table.take(np.arange(0))))
        except UserError as error:
            notes.append(f"The rows of the query {query.name!r} are not written. {error}")
            continue
        steps = each(partial(step_asked, query), chunks())
        notes += write_selected(steps, query.expression, query.interval, folder / f"{name}.{form}")[2]
    return notes


def measures_of(solid: Solid) -> dict[str, str | float | int]:
    """Of a solid that has been placed in a model's axes."""
    shape = shape_of(solid)
    assert solid.space
    return {"query": repr(solid), **shape.row(solid.space.axes)}


def write_mesh(solid: Solid, model: Model, path: Path) -> list[str]:
    """Write a solid in one of a model's axes, in the format of the path's suffix. Returns notes."""
    mesh, form = solid.mesh, _format(path, MESH_WRITERS)
    assert solid.space
    at, step = Gates(model).step_in(solid.space)
    space = Space(at, "", step, [Part(repr(solid)[:200], palette.colour(0), mesh, 0)] if len(mesh.faces) else [])
    MESH_WRITERS[form](space, space.parts, path)
    if form != "stl" or not (offset := space.offset(space.parts)).any():
        return []
    return [f"STL cannot hold such large coordinates: add ({', '.join(f'{value:.15g}' for value in offset)})."]


def write_shapes(tables: Mapping[str, Summary], formulas: Sequence[Formula], folder: Path) -> list[str]:
    """Each table under its name, and the clusters' formulas in a folder of their own."""
    notes = [note for name, table in tables.items() for note in write_columns(table, folder / f"{name}.csv")]
    for number, formula in enumerate(formulas):
        notes += write_formula(formula, folder / "formulas" / f"cluster-{number}")
    return notes


def write_formula(formula: Formula, stem: Path) -> list[str]:
    """The formula as `stem`.txt, and as `stem`.csv its rows: their numbers from 1, points, weights and sides."""
    stem.parent.mkdir(exist_ok=True)
    stem.with_suffix(".txt").write_text(f"{formula}\n", encoding="utf-8")
    row, weight, inside = free_names(["row", "weight", "inside"], formula.axes)
    columns = [(row, formula.rows + 1), *zip(formula.axes, formula.points.T, strict=True)]
    table = numpy_table([*columns, (weight, formula.weights), (inside, formula.inside.astype(np.int32))])
    return write_csv([table], stem.with_suffix(".csv"))


def write_measures(measures: dict[str, str | float | int], path: Path) -> list[str]:
    """An empty solid's sphericity, which is NaN, is an empty cell."""
    return write_columns({name: [value if value == value else None] for name, value in measures.items()}, path)
