"""`vic3d query`: the rows inside a solid."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from vic3d.cli import values
from vic3d.cli.gates import AllRows, Start, Stop, Time, open_model
from vic3d.cli.large import NO_LARGE_OPTIONS, LargeOptions
from vic3d.cli.options import (
    NO_SOURCE_OPTIONS,
    NO_STEP_OPTIONS,
    OUTPUT,
    File,
    Json,
    OutputOptions,
    SourceOptions,
    flag,
    option,
)
from vic3d.cli.printing import print_json, print_line, print_notes, print_table, print_written
from vic3d.cli.progress import Progress
from vic3d.errors import UserError
from vic3d.export.wording import notes_on_reading, percent
from vic3d.recipe import Query

if TYPE_CHECKING:
    from vic3d.pipeline import Model, Result
    from vic3d.pipeline.chunks import Chunks
    from vic3d.table import Table

_EXPRESSION = (
    'As in "cluster(0) - sphere((0, 0, 0), 1.5)": cluster(number or name), box(low, high), sphere(centre, radius), '
    "ellipsoid(centre, radii), cylinder(start, end, radius), cone(tip, base, radius), half_space(point, normal), "
    "lasso(outline, direction) and grow(solid, distance), joined by | & - ~. Or the name of a recipe's query."
)


def query(
    model: Annotated[str, Parameter(help="A model.npz, or a recipe to run on FILE.")],
    file: File,
    expression: Annotated[str, Parameter(help=_EXPRESSION)],
    /,
    *,
    out: Annotated[str, option("FILE", OUTPUT, "For the selected rows: a .csv, .parquet or .xlsx file.")],
    time: Time = None,
    start: Start = None,
    stop: Stop = None,
    all_rows: AllRows = False,
    mesh: Annotated[tuple[str, ...], option("FORMAT", OUTPUT, "Write the solid beside the rows, as in glb,stl.")] = (),
    measures: Annotated[bool, flag(OUTPUT, "Print and write the solid's volume, area, axes, holes and so on.")] = False,
    json: Json = False,
    source: SourceOptions = NO_SOURCE_OPTIONS,
    large: LargeOptions = NO_LARGE_OPTIONS,
) -> None:
    path, formats = values.path(out), OutputOptions(mesh=mesh).checked().mesh if mesh else ()
    if (time is None) != (start is None and stop is None):
        raise UserError("An interval needs --time COLUMN, and --start, --stop or both.")
    with Progress() as progress:
        from vic3d.export.destination import Destination, files_read
        from vic3d.export.solids import measures_of, table_format, write_measures, write_mesh, write_selected
        from vic3d.pipeline.queries import Gates, notes_on
        from vic3d.pipeline.times import interval_of

        table_format(path)
        names = [path.name, *(f"{path.stem}.{form}" for form in formats), *[f"{path.stem}-measures.csv"] * measures]
        destination = Destination(path.parent, [values.path(model), *files_read(source.source(file))])
        destination.check(names)
        gate, table, results, asked, notes = _open(model, file, expression, all_rows, source, large, progress)
        solid = Gates(gate).solid(asked.expression)
        with destination.drafts() as draft:
            progress("Measuring the solid")
            measured = measures_of(solid) if measures else {}
            notes += write_measures(measured, draft / names[-1]) if measures else []
            notes += [note for form in formats for note in write_mesh(solid, gate, draft / f"{path.stem}.{form}")]
            progress("Selecting the rows")
            interval = interval_of(table, time, start, stop) if time else asked.interval
            selected, rows, more = write_selected(results, asked.expression, interval, draft / path.name)
    notes = [*notes, *notes_on(solid, bool(formats or measures)), *more]
    files = [path.parent / name for name in names]
    print_notes(notes)
    if json:
        print_json({"rows": rows, "selected": selected, "measures": measured or None, "files": files, "notes": notes})
        return
    if measured:
        print_table({"measure": list(measured)[1:], "value": list(measured.values())[1:]})
        print_line("")
    print_line(f"{selected:,} of {rows:,} rows ({percent(selected, rows)}) are selected.", "bold")
    print_written(path.parent, files)


def _open(
    model: str,
    file: str,
    expression: str,
    all_rows: bool,
    source: SourceOptions,
    large: LargeOptions,
    progress: Progress,
) -> tuple["Model", "Table", "Chunks[Result]", Query, list[str]]:
    """The model that is asked, some of the rows, its results for all chunk by chunk, the query, and notes."""
    from vic3d.cli.job import open_job
    from vic3d.pipeline.queries import step_asked
    from vic3d.storage.recipes import is_recipe

    if not is_recipe(model):
        gate, notes = open_model(model, progress, all_rows)
        progress("Reading the table")
        chunks = large.access(progress).chunks(source.source(file, gate.read_as))
        first = next(iter(chunks))
        return gate, first, chunks.map(gate.apply), Query(expression=expression), notes_on_reading(gate, first) + notes
    if all_rows:
        raise UserError("--all-rows is for a model. A recipe is run with its own filter.")
    job = open_job(model, source, NO_STEP_OPTIONS, large, progress, file)
    asked = next((one for one in job.recipe.queries if one.name == expression), Query(expression=expression))
    result = job.runner.run(job.recipe)
    results = job.runner.results(result).map(partial(step_asked, asked))
    return step_asked(asked, result).model, job.table, results, asked, job.notes
