"""`vic3d cluster`: the main job, without a window."""

from typing import TYPE_CHECKING, Any

from vic3d.cli import values
from vic3d.cli.large import NO_LARGE_OPTIONS, LargeOptions
from vic3d.cli.options import (
    NO_OUTPUT_OPTIONS,
    NO_SOURCE_OPTIONS,
    NO_STEP_OPTIONS,
    Data,
    FileOrRecipe,
    Json,
    Out,
    OutputOptions,
    SourceOptions,
    StepOptions,
)
from vic3d.cli.printing import print_json, print_line, print_notes, print_table, print_written, text
from vic3d.cli.progress import Progress
from vic3d.export.wording import by_reason, figure, notes_of, percent, some

if TYPE_CHECKING:
    from vic3d.export.folder import Exported
    from vic3d.export.tally import Tally
    from vic3d.pipeline import Model, Result

_MOST_CLUSTERS_SHOWN = 30


def cluster(
    file: FileOrRecipe,
    /,
    *,
    out: Out,
    step: StepOptions = NO_STEP_OPTIONS,
    output: OutputOptions = NO_OUTPUT_OPTIONS,
    json: Json = False,
    data: Data = None,
    source: SourceOptions = NO_SOURCE_OPTIONS,
    large: LargeOptions = NO_LARGE_OPTIONS,
) -> None:
    folder, options = values.path(out), output.checked()
    with Progress() as progress:
        from vic3d.cli.job import open_job
        from vic3d.export.destination import Destination
        from vic3d.export.folder import check_folder, export_folder

        Destination(folder).check([])
        job = open_job(file, source, step, large, progress, data)
        if job.recipe.comparison:
            job.recipe.comparison.refuse_if_exporting("`vic3d compare`")
        check_folder(job.table, job.recipe, folder, options, job.recipe_file)
        result = job.runner.run(job.recipe)
        exported = export_folder(
            result,
            job.recipe,
            folder,
            options,
            chunks=lambda: job.runner.results(result),
            recipe_file=job.recipe_file,
            report=progress,
        )
    notes = [*job.notes, *notes_of(result.model), *exported.notes]
    print_notes(notes)
    if json:
        print_json(_as_json(result.model, exported) | {"seconds": progress.seconds(), "notes": notes})
        return
    print_settings(result.model)
    print_line("")
    if result.model.leaves:
        print_table(_cluster_table(result, exported), _MOST_CLUSTERS_SHOWN, kept=4)
        print_line("")
    print_tally(exported.tally)
    print_written(folder, exported.files)


def print_settings(model: "Model") -> None:
    """The columns that are used and left out, and what was chosen automatically."""
    print_line(f"Columns: {some([one.title for one in model.inputs], 40)}")
    if model.reasons:
        groups = by_reason(model.reasons).items()
        print_line("Not used: " + "; ".join(f"{some(names)} ({reason})" for reason, names in groups))
    widths = zip(model.projection.axes, model.field_tree.grid.bandwidth, strict=True)
    chosen = " (automatic)" if model.step.field.bandwidth == "auto" else ""
    print_line(f"Bandwidth{chosen}: " + ", ".join(f"{axis} {figure(width)}" for axis, width in widths))


def print_tally(tally: "Tally") -> None:
    clusters = f"{len(tally.sizes):,} cluster{'' if len(tally.sizes) == 1 else 's'}"
    parts = {"in clusters": sum(tally.sizes), "noise": tally.noise} | (
        {"left out": tally.left_out} if tally.left_out else {}
    )
    shares = ", ".join(f"{rows:,} {name} ({percent(rows, tally.rows)})" for name, rows in parts.items())
    print_line(f"{clusters}. Of {tally.rows:,} rows: {shares}.", "bold")


def _cluster_table(result: "Result", exported: "Exported") -> dict[str, list[Any]]:
    from vic3d.export.telling import telling_columns

    summary = exported.summary
    names = zip(summary["name"], summary["colour"], strict=True)
    return {
        "": summary["cluster"],
        "name": [text("● ", colour) + text(name) for name, colour in names],
        "rows": summary["rows"],
        "share": [percent(rows, exported.tally.rows).rjust(6) for rows in summary["rows"]],
        "prominence": [round(value, 1) for value in summary["prominence"]],
        **({"stability": summary["stability"]} if "stability" in summary else {}),
        **{f"median {name}": summary[f"median_{name}"] for name in telling_columns(result, summary)[:6]},
    }


def _as_json(model: "Model", exported: "Exported") -> dict[str, Any]:
    summary, tally = exported.summary, exported.tally
    return {
        "rows": tally.rows,
        "clusters": len(tally.sizes),
        "noise": tally.noise,
        "left_out": tally.left_out,
        "sizes": tally.sizes,
        "columns": model.columns,
        "unused_columns": dict(model.reasons),
        "axes": model.projection.axes,
        "bandwidth": model.field_tree.grid.bandwidth.tolist(),
        "threshold": model.clusters.threshold,
        "summary": [dict(zip(summary, row, strict=True)) for row in zip(*summary.values(), strict=True)],
        "files": exported.files,
    }
