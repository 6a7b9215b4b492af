"""Writing a comparison into a folder."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from vic3d.analysis.sizes import sizes_of
from vic3d.comparison import tables
from vic3d.comparison.compared import Comparison
from vic3d.comparison.extending import labels_for
from vic3d.errors import UserError
from vic3d.export.csv_text import write_columns, write_csv
from vic3d.export.destination import Destination, files_in
from vic3d.export.folder import RECIPE, Results, check_folder, file_names
from vic3d.export.labels import free_names, with_columns
from vic3d.export.mesh_formats import MESH_WRITERS
from vic3d.export.options import ExportOptions
from vic3d.export.parts import Part, Space
from vic3d.export.tables import TABLE_WRITERS
from vic3d.export.tally import Tally
from vic3d.pipeline import LEFT_OUT, Result
from vic3d.readers.arrays import from_numpy
from vic3d.recipe import Recipe
from vic3d.recipe.comparison import SOLIDS
from vic3d.storage.recipes import save_recipe
from vic3d.table import Table

LABELS, PICTURE, REPORT = "comparison.csv", "comparison.png", "report.html"
_TABLES = {
    "scores.csv": tables.scores,
    "agreement.csv": tables.pairs,
    "contingency.csv": tables.contingency,
    "f1.csv": tables.f1,
    "counts.csv": tables.counts,
}
_USUAL = ExportOptions()


@dataclass(frozen=True)
class Written:
    files: list[Path]
    notes: list[str]


def check_comparison(
    table: Table, recipe: Recipe, folder: Path, options: ExportOptions = _USUAL, recipe_file: Path | None = None
) -> Destination:
    """Refuse at once what `export_comparison` would refuse only after the methods have run."""
    if not recipe.exports_other_method:
        options = options.replace(labels=(), mesh=())
    elif copies := [form for form in options.labels if form not in TABLE_WRITERS]:
        raise UserError(f"Another method's labels can be written as {', '.join(TABLE_WRITERS)}, but not {copies[0]}.")
    destination = check_folder(table, recipe, folder, options, recipe_file)
    destination.check([LABELS, *_TABLES, *[PICTURE] * options.image])
    return destination


def export_comparison(
    comparison: Comparison,
    recipe: Recipe,
    folder: Path,
    options: ExportOptions = _USUAL,
    *,
    chunks: Results | None = None,
    recipe_file: Path | None = None,
    report: Callable[[str], None] = lambda stage: None,
) -> Written:
    """Write the labels, the scores and the recipe; and the files of the exported method, if it is not the solids.

    The arguments are those of `export_folder`, but `recipe` takes the comparison's own settings.
    """
    recipe = recipe.replace(comparison=comparison.settings)
    destination = check_comparison(comparison.result.table, recipe, folder, options, recipe_file)

    def steps() -> Iterable[Result]:
        return (
            filter(None, (chunk.at(comparison.settings.step) for chunk in chunks())) if chunks else [comparison.result]
        )

    with destination.drafts() as draft:
        report("Writing the labels")
        notes = _write_labels(comparison, steps(), draft / LABELS)
        for name, make in _TABLES.items():
            notes += write_columns(columns, draft / name) if (columns := make(comparison)) else []
        if not destination.is_input(folder / RECIPE):
            save_recipe(recipe, draft / RECIPE)
        if comparison.settings.exported != SOLIDS:
            report(f"Writing the clusters of {comparison.settings.exported}")
            notes += _write_exported(comparison, steps, draft, options)
        if options.image or options.report:
            report("Drawing the picture")
            picture = _picture(comparison, notes)
            if picture and options.image:
                (draft / PICTURE).write_bytes(picture)
            if options.report:
                from vic3d.export.comparison_report import sections_of
                from vic3d.export.report import write_report

                report("Writing the report")
                tally, sections = Tally.sum(list(map(Tally.of, steps()))), list(sections_of(comparison, picture))
                write_report(comparison.result, recipe, draft / REPORT, tally=tally, sections=sections)
        files = [folder / file.relative_to(draft) for file in files_in(draft)]
    others = (folder / name for name in dict.fromkeys([*_TABLES, PICTURE, REPORT, *file_names(_USUAL)]))
    if left := [path.name for path in others if path.exists() and path not in files and not destination.is_input(path)]:
        notes.append(f"Left from an earlier run, and not of this comparison: {', '.join(left)}.")
    return Written(files, notes)


def _write_labels(comparison: Comparison, chunks: Iterable[Result], path: Path) -> list[str]:
    def labelled(chunk: Result) -> Table:
        columns = {name: _column(labels_for(comparison, name, chunk)) for name in comparison.outcomes}
        return with_columns(chunk.table, columns)

    return write_csv(map(labelled, chunks), path) + _renamed(list(comparison.outcomes), comparison.result.table)


def _write_exported(comparison: Comparison, steps: Results, draft: Path, options: ExportOptions) -> list[str]:
    """No model goes with them: a model labels rows by its solids, and these solids only illustrate the labels."""
    name, model = comparison.settings.exported, comparison.result.model
    if name in comparison.failures:
        return [f"{name} failed, so its labels, cluster table and solids are not written."]
    summary = tables.clusters(comparison, name)

    def labelled() -> Iterator[Table]:
        sizes = np.zeros(len(summary["cluster"]), int)
        for chunk in steps():
            labels = labels_for(comparison, name, chunk)
            sizes += sizes_of(labels, len(sizes))
            yield with_columns(
                chunk.table, {"cluster": _column(labels), "density": from_numpy(chunk.density, ~chunk.used)}
            )
        summary["rows"] = sizes.tolist()

    notes = [note for form in options.labels for note in TABLE_WRITERS[form](labelled(), draft / f"labels.{form}")]
    notes += _renamed(["cluster"], comparison.result.table) + write_columns(summary, draft / "clusters.csv")
    solids = enumerate(comparison.solids(name))
    parts = [Part(summary["name"][at], summary["colour"][at], solid.mesh, at) for at, solid in solids if solid]
    space = Space((), "", model, parts)
    for form in options.mesh:
        MESH_WRITERS[form](space, parts, draft / f"solids.{form}")
    if "stl" in options.mesh and (offset := space.offset(parts)).any():
        notes.append(f"Add ({', '.join(f'{value:.15g}' for value in offset)}) to the coordinates in solids.stl.")
    if faint := len(summary["cluster"]) - len(parts):
        notes.append(f"{faint:,} of the clusters of {name} stay under the threshold, and so have no solid.")
    return [
        *notes,
        f"The labels, cluster table and solids are those of {name}. Its solids illustrate its clusters and do not "
        "decide them, so there is no model.npz for apply or query; recipe.json runs it again.",
    ]


def _picture(comparison: Comparison, notes: list[str]) -> bytes | None:
    """A machine that cannot draw still gets all the rest, and a note."""
    from vic3d.export.side_by_side import side_by_side

    try:
        return side_by_side(comparison) if comparison.outcomes else None
    except UserError as error:
        notes.append(str(error))
        return None


def _column(labels: np.ndarray) -> pa.Array:
    return from_numpy(labels.astype(np.int32), labels == LEFT_OUT)


def _renamed(names: Sequence[str], table: Table) -> list[str]:
    return [
        f"The name {name!r} is taken by another column, so those labels are in {free!r}."
        for name, free in zip(names, free_names(names, table.columns), strict=True)
        if free != name
    ]
