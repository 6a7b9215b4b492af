"""`vic3d apply`: label other tables with a saved model."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from vic3d.cli import values
from vic3d.cli.gates import AllRows, ModelFile, open_model
from vic3d.cli.options import NO_SOURCE_OPTIONS, READING, Json, Labels, Out, OutputOptions, SourceOptions, flag
from vic3d.cli.printing import print_json, print_line, print_notes, print_table, print_written
from vic3d.cli.progress import Progress
from vic3d.errors import UserError
from vic3d.export.wording import percent, some
from vic3d.recipe import Source

if TYPE_CHECKING:
    from vic3d.export.applied import Applied
    from vic3d.pipeline import Model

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
) -> None:
    folder, formats = values.path(out), OutputOptions(labels=labels).checked().labels
    with Progress() as progress:
        from vic3d.export.applied import COUNTS, apply_to_all
        from vic3d.export.destination import Destination, files_read

        gate, notes = open_model(model, progress, all_rows)
        given = [source.source(file) for file in dict.fromkeys(files)]
        destination = Destination(folder, [values.path(model), *(path for one in given for path in files_read(one))])
        sources = given if joined else [inner for one in given for inner in _tables_in(one)]
        sources = [source.source(one.location, gate.read_as) for one in sources]
        outcomes, more = apply_to_all(gate, sources, destination, formats, progress)
    done = [outcome for outcome in outcomes if outcome.tally]
    notes += _notes(done) + more
    written = [*(file for outcome in done for file in outcome.files), folder / COUNTS]
    print_notes(notes)
    if done and json:
        sums = {name: sum(getattr(outcome.tally, name) for outcome in done) for name in ("rows", "noise", "left_out")}
        tables = [{"file": one.name, "error": one.error} | (vars(one.tally) if one.tally else {}) for one in outcomes]
        print_json(sums | {"clusters": len(gate.leaves), "tables": tables, "files": written, "notes": notes})
    elif done:
        print_table(_shares(gate, done), _MOST_FILES_SHOWN, kept=3)
        print_line("")
        print_written(folder, written if len(written) <= _MOST_FILES_SHOWN else written[-1:])
    if errors := [outcome.error for outcome in outcomes if outcome.error]:
        heading = [f"{len(errors)} of {len(outcomes)} tables could not be labelled."] if len(outcomes) > 1 else []
        raise UserError("\n".join(heading + errors))


def _tables_in(source: Source) -> list[Source]:
    """A folder's tables, without hidden files, or the .txt notes beside other tables. All else stands for itself."""
    from vic3d.readers import SUFFIXES

    if source.is_url or source.location == "-" or not (folder := values.path(source.location)).is_dir():
        return [source]
    found = [path for path in sorted(folder.rglob("*")) if path.suffix.lower() in SUFFIXES and path.is_file()]
    found = [path for path in found if not any(part[0] in "._~" for part in path.relative_to(folder).parts)]
    tables = [path for path in found if path.suffix.lower() != ".txt"] or found
    return [source.replace(location=str(path)) for path in tables] or [source]


def _notes(outcomes: Sequence["Applied"]) -> list[str]:
    """Each note once, with the tables that it is about unless it is about all."""
    about: dict[str, list[str]] = {}
    for outcome in outcomes:
        for note in outcome.notes:
            about.setdefault(note, []).append(outcome.name)
    return [f"{some(names)}: " * (len(names) < len(outcomes)) + note for note, names in about.items()]


def _shares(model: "Model", outcomes: Sequence["Applied"]) -> dict[str, list[str | int]]:
    tallies = [outcome.tally for outcome in outcomes if outcome.tally]
    table: dict[str, list[str | int]] = {
        "file": [Path(outcome.name).name for outcome in outcomes],
        "rows": [tally.rows for tally in tallies],
        **({"left out": [one.left_out for one in tallies]} if any(one.left_out for one in tallies) else {}),
        "noise": [percent(tally.noise, tally.rows - tally.left_out) for tally in tallies],
    }
    for number, leaf in enumerate(model.leaves):
        title = leaf.cluster.name if leaf.cluster.name not in table else f"{leaf.cluster.name} ({number})"
        table[title] = [percent(tally.sizes[number], tally.rows - tally.left_out) for tally in tallies]
    return table
