"""A saved model as a gate: labels for each of many tables, and one table of counts and shares."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from vic3d.errors import UserError
from vic3d.export.csv_text import write_columns
from vic3d.export.destination import Destination, files_read
from vic3d.export.folder import write_labels
from vic3d.export.labels import free_names
from vic3d.export.mesh_formats import slug
from vic3d.export.tally import Tally
from vic3d.export.wording import notes_on_reading, percent, some
from vic3d.pipeline import NOISE, Model
from vic3d.pipeline.opening import BY_SIZE, Access
from vic3d.pipeline.summary import Summary, columns_of
from vic3d.readers import SUFFIXES, read_alike
from vic3d.recipe import Source

COUNTS = "counts.csv"

Report = Callable[[str, int, int], None]
"""Is told a stage, how much is done, and of how much. It may raise to stop."""


@dataclass(frozen=True)
class Applied:
    """What became of one table: a tally, or else an error."""

    name: str
    tally: Tally | None = None
    files: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    error: str | None = None


def apply_to_all(
    model: Model,
    sources: Sequence[Source],
    destination: Destination,
    formats: Sequence[str],
    report: Report = lambda stage, done, count: None,
    access: Access = BY_SIZE,
) -> tuple[list[Applied], list[str]]:
    """Write each table's labels, then the counts; also returns notes. A table that fails costs only its own labels."""
    names = [source.without_secrets().location for source in sources]
    inner = _label_folders(sources, destination.folder)
    destination.check(applied_files(sources, formats, destination.folder))
    outcomes = []
    for done, (source, name, place) in enumerate(zip(sources, names, inner, strict=True)):
        own = Destination(destination.folder / place, destination.inputs)
        report(stage := f"Labelling {name}", done, len(sources))
        watched = replace(access, watch=partial(_reported, report, stage, done, len(sources)))
        try:
            outcomes.append(_apply(model, source, name, own, formats, watched))
        except UserError as error:
            outcomes.append(Applied(name, error=str(error) if name in str(error) else f"{name}: {error}"))
    if not any(outcome.tally for outcome in outcomes):
        return outcomes, []
    with destination.drafts() as draft:
        return outcomes, write_columns(counts_of(model, outcomes, inner if formats else None), draft / COUNTS)


def applied_files(sources: Sequence[Source], formats: Sequence[str], folder: Path) -> list[str]:
    """What `apply_to_all` writes in a folder."""
    places = _label_folders(sources, folder)
    return [COUNTS, *(str(Path(place, f"labels.{form}")) for place in places for form in formats)]


def _label_folders(sources: Sequence[Source], folder: Path) -> list[str]:
    """Each table gets a folder named after it. A single one needs none, unless a clustering's labels are in the way."""
    names = (slug(Path(source.without_secrets().location).stem) for source in sources)
    return [""] if len(sources) == 1 and not (folder / "model.npz").exists() else free_names(names, ())


def count_in(model: Model, source: Source, check: Callable[[], None]) -> Applied:
    """What a model makes of a table, with nothing written. `check` is called for each chunk, and may raise to stop."""
    name, tallies = source.without_secrets().location, []
    try:
        chunks = BY_SIZE.chunks(read_alike(source, model.read_as))
        for result in chunks.map(model.apply):
            check()
            tallies.append(Tally.of(result))
        # What bears on the model comes before the plain facts of reading.
        notes = sorted(notes_on_reading(model, result.table), key=result.table.notes.__contains__)
        return Applied(name, Tally.sum(tallies), notes=notes)
    except UserError as error:
        return Applied(name, error=str(error))


def counts_of(model: Model, outcomes: Sequence[Applied], folders: Sequence[str] | None = None) -> Summary:
    """A row for each table and cluster, then its noise and its rows left out. Shares are of the rows not left out."""
    rows: list[dict[str, Any]] = []
    for index, outcome in enumerate(outcomes):
        if not (tally := outcome.tally):
            continue
        own = {"file": outcome.name} | ({"folder": folders[index]} if folders and folders[index] else {})
        groups = [(n, leaf.cluster.name, tally.sizes[n]) for n, leaf in enumerate(model.leaves)]
        used = tally.rows - tally.left_out
        for number, name, size in [*groups, (NOISE, "noise", tally.noise)]:
            rows.append(own | {"cluster": number, "name": name, "rows": size, "share": size / used if used else None})
        if tally.left_out:
            rows.append(own | {"name": "left out", "rows": tally.left_out})
    return columns_of(rows, "file", "cluster", "name", "rows", "share")


def tables_in(source: Source) -> list[Source]:
    """A folder's tables, without hidden files, or the .txt notes beside other tables. All else stands for itself."""
    if source.is_url or source.location == "-" or not (folder := files_read(source)[0]).is_dir():
        return [source]
    found = [path for path in sorted(folder.rglob("*")) if path.suffix.lower() in SUFFIXES and path.is_file()]
    found = [path for path in found if not any(part[0] in "._~" for part in path.relative_to(folder).parts)]
    tables = [path for path in found if path.suffix.lower() != ".txt"] or found
    return [source.replace(location=str(path)) for path in tables] or [source]


def notes_on_all(outcomes: Sequence[Applied]) -> list[str]:
    """Each note once, with the tables that it is about unless it is about all."""
    about: dict[str, list[str]] = {}
    for outcome in outcomes:
        for note in outcome.notes:
            about.setdefault(note, []).append(outcome.name)
    return [f"{some(names)}: " * (len(names) < len(outcomes)) + note for note, names in about.items()]


def shares_of(model: Model, outcomes: Sequence[Applied]) -> dict[str, list[str | int]]:
    """For a reader: a row for each table that was labelled, and a column for each cluster."""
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


def _reported(report: Report, stage: str, done: int, tables: int, chunks: Iterable[Any], count: int) -> Iterator[Any]:
    for number, chunk in enumerate(chunks):
        steps = max(count, number + 1)
        report(stage, done * steps + number, tables * steps)
        yield chunk


def _apply(
    model: Model, source: Source, name: str, destination: Destination, formats: Sequence[str], access: Access
) -> Applied:
    chunks = access.chunks(source)
    said = notes_on_reading(model, next(iter(chunks)))
    with destination.drafts() as draft:
        tally, notes = write_labels(partial(chunks.map, model.apply), source, draft, formats)
    files = [destination.folder / f"labels.{form}" for form in formats]
    return Applied(name, tally, files, [*said, *notes])
