"""`vic3d apply`: label other tables with a saved model."""

from typing import Annotated

from cyclopts import Parameter

from vic3d.cli import values
from vic3d.cli.gates import AllRows, ModelFile, open_model
from vic3d.cli.large import NO_LARGE_OPTIONS, LargeOptions
from vic3d.cli.options import NO_SOURCE_OPTIONS, READING, Json, Labels, Out, OutputOptions, SourceOptions, flag
from vic3d.cli.printing import print_json, print_line, print_notes, print_table, print_written
from vic3d.cli.progress import Progress
from vic3d.errors import UserError

_MOST_FILES_SHOWN = 50


def apply(
    model: ModelFile,
    files: Annotated[list[str], Parameter(help="Tables, or folders of them. Columns are matched by name.")],
    /,
    *,
    out: Out,
    labels: Labels = (),
    all_rows: AllRows = False,
    joined: Annotated[bool, flag(READING, "Read a folder as one table, not file by file.")] = False,
    json: Json = False,
    source: SourceOptions = NO_SOURCE_OPTIONS,
    large: LargeOptions = NO_LARGE_OPTIONS,
) -> None:
    folder, formats = values.path(out), OutputOptions(labels=labels).checked().labels
    with Progress() as progress:
        from vic3d.export.applied import COUNTS, apply_to_all, notes_on_all, shares_of, tables_in
        from vic3d.export.destination import Destination, files_read

        gate, notes = open_model(model, progress, all_rows)
        given = [source.source(file) for file in dict.fromkeys(files)]
        destination = Destination(folder, [values.path(model), *(path for one in given for path in files_read(one))])
        sources = given if joined else [inner for one in given for inner in tables_in(one)]
        sources = [source.source(one.location, gate.read_as) for one in sources]
        outcomes, more = apply_to_all(gate, sources, destination, formats, progress, large.access(progress))
    done = [outcome for outcome in outcomes if outcome.tally]
    notes += notes_on_all(done) + more
    written = [*(file for outcome in done for file in outcome.files), folder / COUNTS]
    print_notes(notes)
    if done and json:
        sums = {name: sum(getattr(outcome.tally, name) for outcome in done) for name in ("rows", "noise", "left_out")}
        tables = [{"file": one.name, "error": one.error} | (vars(one.tally) if one.tally else {}) for one in outcomes]
        print_json(sums | {"clusters": len(gate.leaves), "tables": tables, "files": written, "notes": notes})
    elif done:
        print_table(shares_of(gate, done), _MOST_FILES_SHOWN, kept=3)
        print_line("")
        print_written(folder, written if len(written) <= _MOST_FILES_SHOWN else written[-1:])
    if errors := [outcome.error for outcome in outcomes if outcome.error]:
        heading = [f"{len(errors)} of {len(outcomes)} tables could not be labelled."] if len(outcomes) > 1 else []
        raise UserError("\n".join(heading + errors))
