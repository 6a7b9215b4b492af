"""A saved model as a gate: labels for each of many tables, and one table of counts and shares."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from vic3d.errors import UserError
from vic3d.export.csv_text import write_columns
from vic3d.export.destination import Destination
from vic3d.export.folder import write_labels
from vic3d.export.labels import free_names
from vic3d.export.mesh_formats import slug
from vic3d.export.tally import Tally
from vic3d.export.wording import notes_on_reading
from vic3d.pipeline import NOISE, Model, Result
from vic3d.pipeline.shapes import columns_of
from vic3d.pipeline.summary import Summary
from vic3d.readers import stream
from vic3d.recipe import Source

COUNTS = "counts.csv"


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
    report: Callable[[str, int, int], None] = lambda stage, done, count: None,
) -> tuple[list[Applied], list[str]]:
    """Write each table's labels, then the counts; also returns notes. A table that fails costs only its own labels.

    Each table gets a folder named after it. A single one needs none, unless the labels of a clustering are in the way.
    """
    names = [source.without_secrets().location for source in sources]
    inner = free_names((slug(Path(name).stem) for name in names), ())
    if len(sources) == 1 and not (destination.folder / "model.npz").exists():
        inner = [""]
    destination.check([COUNTS, *(str(Path(place, f"labels.{form}")) for place in inner for form in formats)])
    outcomes = []
    for done, (source, name, place) in enumerate(zip(sources, names, inner, strict=True)):
        own = Destination(destination.folder / place, destination.inputs)
        try:
            outcomes.append(
                _apply(model, source, name, own, formats, partial(report, f"Labelling {name}", done, len(sources)))
            )
        except UserError as error:
            outcomes.append(Applied(name, error=str(error) if name in str(error) else f"{name}: {error}"))
    if not any(outcome.tally for outcome in outcomes):
        return outcomes, []
    with destination.drafts() as draft:
        return outcomes, write_columns(counts_of(model, outcomes, inner if formats else None), draft / COUNTS)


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


def _apply(
    model: Model,
    source: Source,
    name: str,
    destination: Destination,
    formats: Sequence[str],
    report: Callable[[], None],
) -> Applied:
    read_notes: dict[str, None] = {}

    def results() -> Iterator[Result]:
        for chunk in stream(source):
            report()
            read_notes.update(dict.fromkeys(notes_on_reading(model, chunk)))
            yield model.apply(chunk)

    with destination.drafts() as draft:
        tally, notes = write_labels(results, source, draft, formats)
    files = [destination.folder / f"labels.{form}" for form in formats]
    return Applied(name, tally, files, [*read_notes, *notes])
