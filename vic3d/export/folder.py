"""Writing all that a result has to give into a folder. The command line and the window both come here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, get_args

from vic3d.errors import UserError
from vic3d.export.copies import COPIED_FORMATS, original_of, write_copy
from vic3d.export.csv_text import write_columns
from vic3d.export.destination import Destination, files_in, files_read
from vic3d.export.labels import free_names, labelled
from vic3d.export.meshes import indexed_files, write_meshes
from vic3d.export.options import ExportOptions, LabelFormat, MeshFormat
from vic3d.export.tables import TABLE_WRITERS, check_sheet
from vic3d.export.tally import Tally
from vic3d.pipeline import Result
from vic3d.pipeline.chunks import each
from vic3d.pipeline.saved import save_model
from vic3d.pipeline.summary import Summary, summarise
from vic3d.recipe import Recipe, Source
from vic3d.storage.recipes import load_recipe, save_recipe
from vic3d.table import Table

if TYPE_CHECKING:
    from vic3d.export.report import Section

T = TypeVar("T")

RECIPE, PICTURE, QUERIES = "recipe.json", "picture.png", "queries"
_USUAL = ExportOptions()
_EVERYTHING = ExportOptions(
    labels=get_args(LabelFormat), mesh=get_args(MeshFormat), field=True, image=True, report=True
)

Results = Callable[[], Iterable[Result]]
"""Starts a pass over a table: the result for each of its chunks, of which there is at least one."""


@dataclass(frozen=True)
class Exported:
    files: list[Path]
    notes: list[str]
    summary: Summary
    tally: Tally


def export_folder(
    result: Result,
    recipe: Recipe,
    folder: Path,
    options: ExportOptions = _USUAL,
    *,
    chunks: Results | None = None,
    recipe_file: Path | None = None,
    sections: Sequence["Section"] = (),
    report: Callable[[str], None] = lambda stage: None,
) -> Exported:
    """Write a result's files, which appear together once all are whole.

    For a table too large to hold, `result` is that of a sample and `chunks` gives those of all rows. `recipe_file` is
    where the recipe came from, if it is not to be changed. `sections` are added to the HTML report. `report` is
    told of each stage, and may raise to stop.
    """
    destination = check_folder(result.table, recipe, folder, options, recipe_file)
    model, earlier = result.model, indexed_files(folder)
    with destination.drafts() as draft, ThreadPoolExecutor(1) as beside:
        # Neither job keeps every core busy. Resampling may take long, and so stays where Ctrl-C reaches it.
        measuring = None if options.stability else beside.submit(summarise, result)
        report("Writing the labels")
        tally, notes = write_labels(chunks or (lambda: [result]), recipe.source, draft, options.labels)
        if recipe.queries:
            from vic3d.export.solids import write_queries

            report("Writing the queries' rows")
            formats = [form for form in options.labels if form in TABLE_WRITERS] or ["csv"]
            notes += write_queries(recipe.queries, result, chunks or (lambda: [result]), draft / QUERIES, formats[0])
        report("Measuring the clusters")
        summary = (measuring.result() if measuring else summarise(result, options.stability)) | {"rows": tally.sizes}
        notes += write_columns(summary, draft / "clusters.csv")
        if len(result.table) < tally.rows and model.leaves:
            notes.append(f"The clusters' medians are those of a sample of {len(result.table):,} rows.")
        report("Writing the solids")
        notes += write_meshes(model, draft, options.mesh, options.mesh_per_cluster)
        save_model(model, draft / "model.npz")
        if not destination.is_input(folder / RECIPE):
            save_recipe(recipe, draft / RECIPE)
        if options.field:
            from vic3d.export.vtk_files import write_field

            report("Writing the field")
            notes += write_field(result, draft / "field.vti")
        if options.report:
            from vic3d.export.report import write_report

            report("Writing the report")
            write_report(result, recipe, draft / "report.html", summary=summary, tally=tally, sections=sections)
        files = [folder / file.relative_to(draft) for file in files_in(draft)]
    notes += _clear_up(destination, set(earlier) - set(files), options, files)
    if options.image:
        # Last, because rendering is the one step that a machine may be unable to do.
        from vic3d.export.pictures import save_picture

        report("Drawing the picture")
        try:
            save_picture(result, folder / PICTURE)
        except UserError as error:
            raise UserError(f"All is written to {folder} but the picture. {error}") from None
        files.append(folder / PICTURE)
    return Exported(files, notes, summary, tally)


def check_folder(
    table: Table, recipe: Recipe, folder: Path, options: ExportOptions = _USUAL, recipe_file: Path | None = None
) -> Destination:
    """Refuse at once what `export_folder` would refuse only after the clustering."""
    check_labels(table, recipe.source, options.labels)
    destination = Destination(folder, [*files_read(recipe.source), *filter(None, [recipe_file])])
    destination.check(name for name in file_names(options) if name != RECIPE or not recipe_file)
    if recipe_file and destination.is_input(folder / RECIPE):
        saved = load_recipe(recipe_file)
        if saved.replace(fingerprint=saved.fingerprint or recipe.fingerprint) != recipe:
            raise UserError(
                f"{recipe_file} is the recipe being run, and would be overwritten, since the options or the data "
                "differ from those in it. Write to another folder."
            )
    return destination


def check_labels(table: Table, source: Source | None, formats: Sequence[str]) -> None:
    """Refuse a format that cannot hold this table's labels."""
    for form in formats:
        if form in COPIED_FORMATS:
            original_of(source, form)
        elif form == "xlsx":
            check_sheet(table.all_rows, len(table.columns))


def write_labels(
    chunks: Results, source: Source | None, draft: Path, formats: Sequence[str]
) -> tuple[Tally, list[str]]:
    """Write `labels.*` into a draft folder, one pass over the rows for each format. Returns their count, and notes."""
    notes: list[str] = []
    tallies: list[Tally] = []

    def counted_pass(prepare: Callable[[Result], T]) -> Iterator[T]:
        tallies.clear()
        for prepared, tally, name in each(partial(_counted, prepare), chunks()):
            tallies.append(tally)
            if name != "cluster":
                notes.append(f"The table has a column 'cluster' of its own, so the labels are in {name!r}.")
            yield prepared

    for form in dict.fromkeys(formats):
        path = draft / f"labels.{form}"
        if form in COPIED_FORMATS:
            write_copy(counted_pass(copy), original_of(source, form), path)
        else:
            notes += TABLE_WRITERS[form](counted_pass(labelled), path)
    return Tally.sum(tallies or list(each(Tally.of, chunks()))), list(dict.fromkeys(notes))


def _counted(prepare: Callable[[Result], T], result: Result) -> tuple[T, Tally, str]:
    """What a writer needs of a chunk, its tally, and the name of its column of labels."""
    return prepare(result), Tally.of(result), free_names(["cluster"], result.table.columns)[0]


def file_names(options: ExportOptions) -> list[str]:
    """The files that some options ask for, but for those in the folder of meshes."""
    extras = {"field.vti": options.field, "report.html": options.report, PICTURE: options.image}
    return [
        *(f"labels.{form}" for form in options.labels),
        *(f"solids.{form}" for form in options.mesh),
        *("clusters.csv", "model.npz", RECIPE),
        *(name for name, wanted in extras.items() if wanted),
    ]


def _clear_up(destination: Destination, stale: set[Path], options: ExportOptions, written: list[Path]) -> list[str]:
    """Remove the meshes of clusters that may be gone. An earlier run's other files may be wanted, so they are named."""
    destination.remove(stale)
    unasked = [destination.folder / name for name in file_names(_EVERYTHING) if name not in file_names(options)]
    unasked += sorted(set(destination.folder.glob(f"{QUERIES}/*")) - set(written))
    found = (path for path in unasked if path.exists() and not destination.is_input(path))
    left = [path.relative_to(destination.folder).as_posix() for path in found]
    notes = [f"The meshes of an earlier run are removed from {destination.folder / 'solids'}."] if stale else []
    return notes + ([f"Already in the folder, and not of this result: {', '.join(left)}."] if left else [])
