"""`vic3d track`: follow clusters through time."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any

from vic3d.cli import values
from vic3d.cli.gates import Start, Stop, Time, notes_on_leftovers
from vic3d.cli.large import LargeOptions
from vic3d.cli.options import (
    CLUSTERS,
    NO_SOURCE_OPTIONS,
    NO_STEP_OPTIONS,
    OUTPUT,
    Data,
    FileOrRecipe,
    Json,
    Out,
    OutputOptions,
    SourceOptions,
    StepOptions,
    option,
)
from vic3d.cli.printing import print_json, print_line, print_notes, print_table, print_written
from vic3d.cli.progress import Progress
from vic3d.errors import UserError
from vic3d.export.wording import figure
from vic3d.recipe import Recipe

if TYPE_CHECKING:
    from vic3d.pipeline.windows import Tracks
    from vic3d.table import Table

_RECIPE = "track-recipe.json"
_MOST_EVENTS_SHOWN = 30


def track(
    file: FileOrRecipe,
    /,
    *,
    out: Out,
    time: Time = None,
    width: Annotated[
        str | None, option("LENGTH", CLUSTERS, "Of a window; for dates with a unit, as in 90min or 7d.", "auto")
    ] = None,
    stride: Annotated[str | None, option("LENGTH", CLUSTERS, "From one window to the next.", "the width")] = None,
    start: Start = None,
    stop: Stop = None,
    step: StepOptions = NO_STEP_OPTIONS,
    labels: Annotated[
        tuple[str, ...], option("FORMAT", OUTPUT, "For the rows with their tracks: csv, parquet, xlsx or none.", "csv")
    ] = (),
    mesh: Annotated[tuple[str, ...], option("FORMAT", OUTPUT, "Write each window's solids, as in glb,vtp.")] = (),
    json: Json = False,
    data: Data = None,
    source: SourceOptions = NO_SOURCE_OPTIONS,
) -> None:
    folder, options = values.path(out), OutputOptions(labels=labels, mesh=mesh or ("none",)).checked()
    with Progress() as progress:
        from vic3d.cli.job import open_job
        from vic3d.export.destination import Destination, files_in
        from vic3d.export.tables import TABLE_WRITERS
        from vic3d.export.tracks import EVENTS, TRACKS, WINDOWS, write_tracks
        from vic3d.pipeline.windows import Windows
        from vic3d.storage.recipes import save_recipe

        if set(options.labels) - set(TABLE_WRITERS):
            raise UserError(f"The rows' tracks can be written as {', '.join(TABLE_WRITERS)}.")
        # Windows overlap and rows come in any order, so all rows are needed at once.
        job = open_job(file, source, step, LargeOptions(stream=False), progress, data)
        destination = Destination(folder, job.inputs)
        destination.check([TRACKS, EVENTS, *(f"tracked.{form}" for form in options.labels)])
        recipe = _timed(job.recipe, job.table, time, width=width, stride=stride, start=start, stop=stop)
        assert recipe.timeline
        result = job.runner.run(recipe)
        tracks = Windows(result, recipe.timeline).follow(lambda *done: progress("Following the clusters", *done))
        progress("Writing the tracks")
        with destination.drafts() as draft:
            notes = [*job.notes, *write_tracks(tracks, draft, options.labels, options.mesh)]
            if not destination.is_input(folder / _RECIPE):
                save_recipe(recipe, draft / _RECIPE)
            files = [folder / path.relative_to(draft) for path in files_in(draft)]
    notes += notes_on_leftovers(folder, files, "tracked.*", f"{WINDOWS}/window-*")
    print_notes(notes)
    if json:
        print_json(_as_json(tracks) | {"files": files, "notes": notes})
        return
    _print(tracks)
    print_written(folder, files)


def _timed(recipe: Recipe, table: "Table", time: str | None, **options: str | None) -> Recipe:
    """The recipe with the options in its timeline."""
    from vic3d.pipeline.times import timeline_of, with_timeline

    saved = recipe.timeline
    if (column := time or (saved.column if saved else None)) is None:
        raise UserError("Name the column of times with --time COLUMN.")
    given = {name: value for name, value in options.items() if value is not None}
    timeline = timeline_of(table, column, **given)
    if saved and saved.column == timeline.column:
        timeline = saved.replace(**timeline.model_dump(include=set(given)))
    return with_timeline(recipe, timeline)


def _as_json(tracks: "Tracks") -> dict[str, Any]:
    kinds, windows = Counter(event.kind for event in tracks.events), tracks.windows
    return {
        "rows": len(windows.result.table),
        "windows": len(tracks.frames),
        "tracks": len(tracks),
        **{f"{kind}s": kinds[kind] for kind in ("birth", "merge", "split", "end")},
        "axes": windows.result.model.projection.axes,
        "bandwidth": windows.grid.bandwidth.tolist(),
    }


def _print(tracks: "Tracks") -> None:
    from vic3d.readers.names import counted

    facts = _as_json(tracks)
    widths = zip(facts["axes"], facts["bandwidth"], strict=True)
    print_line("Bandwidth: " + ", ".join(f"{axis} {figure(width)}" for axis, width in widths) + "\n")
    if tracks.events:
        print_table(tracks.event_table(), _MOST_EVENTS_SHOWN)
        print_line("")
    track, window, merge, split = (counted(facts[f"{noun}s"], noun) for noun in ("track", "window", "merge", "split"))
    print_line(f"{track} in {window}, with {merge} and {split}.", "bold")
