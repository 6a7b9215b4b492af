"""`vic3d info`: what is in a table, and what would be made of it."""

from typing import TYPE_CHECKING, Any

from vic3d.cli.large import NO_LARGE_OPTIONS, LargeOptions
from vic3d.cli.options import NO_SOURCE_OPTIONS, NO_STEP_OPTIONS, FileOrRecipe, Json, SourceOptions
from vic3d.cli.printing import print_json, print_line, print_notes, print_table, text
from vic3d.cli.progress import Progress
from vic3d.errors import UserError
from vic3d.export.wording import figure, some

if TYPE_CHECKING:
    from vic3d.cli.job import Job
    from vic3d.table import Table

_MOST_COLUMNS_SHOWN = 300


def info(
    file: FileOrRecipe,
    /,
    *,
    json: Json = False,
    source: SourceOptions = NO_SOURCE_OPTIONS,
    large: LargeOptions = NO_LARGE_OPTIONS,
) -> None:
    with Progress() as progress:
        from vic3d.cli.job import open_job
        from vic3d.readers import sheets, tables
        from vic3d.readers.names import counted

        job = open_job(file, source, NO_STEP_OPTIONS, large, progress)
        table, origin = job.table, job.recipe.source
        assert origin
        progress("Looking at the columns")
        used, reasons, notes = _uses(job)
        details = [
            _detail(table, name) | {"used": name in used, "used_as": used.get(name), "reason": reasons.get(name)}
            for name in table.columns
        ]
        others = {"sheets": sheets(origin), "tables": tables(origin)}
    if json:
        print_notes(notes)
        sizes = {"rows": table.all_rows, "columns": table.columns, "default_columns": list(used)}
        print_json(sizes | {"details": details, **others, "notes": notes})
        return
    size = f"{counted(table.all_rows, 'row')}, {counted(len(table.columns), 'column')}"
    print_line(f"{origin.without_secrets().location}: {size}", "bold")
    for kind, names in others.items():
        if len(names) > 1:
            print_line(f"{kind.capitalize()}: {some(names, 40)}")
    print_line("")
    print_table(_column_table(details), _MOST_COLUMNS_SHOWN)
    print_notes(notes)


def _uses(job: "Job") -> tuple[dict[str, str], dict[str, str], list[str]]:
    """How each column that would be clustered enters, why each other would not, and the notes."""
    from vic3d.pipeline.columns import choose_columns

    step = job.recipe.root
    try:
        columns = choose_columns(job.table, step.projection, step.field.weight)
    except UserError as error:
        return {}, {}, [*job.all_notes, str(error)]
    used = {one.column: one.title if one.category is None else "categories" for one in columns.inputs}
    return used, dict(columns.reasons), job.all_notes


def _detail(table: "Table", name: str) -> dict[str, Any]:
    import pyarrow.compute as pc

    column, kind = table.values[name], table.kind(name)
    missing = table.sampled_from.missing[name] if table.sampled_from else column.null_count
    detail = {"name": name, "kind": kind, "missing": missing}
    if kind == "text":
        return detail | {"examples": column[:1000].drop_null().unique()[:3].to_pylist()}
    ends = pc.min_max(column)
    return detail | {end: ends[end].as_py() for end in ("min", "max")}


def _column_table(details: list[dict[str, Any]]) -> dict[str, list[Any]]:
    return {
        "column": [detail["name"] for detail in details],
        "kind": [detail["kind"] for detail in details],
        "missing": [detail["missing"] or None for detail in details],
        "values": [_values(detail) for detail in details],
        "clustered": [_use(detail) for detail in details],
    }


def _values(detail: dict[str, Any]) -> str:
    if "examples" in detail:
        examples = " ".join(", ".join(detail["examples"]).split())
        return examples if len(examples) <= 30 else examples[:27] + "..."
    if detail["min"] is None:
        return ""
    ends = dict.fromkeys([detail["min"], detail["max"]])
    if detail["kind"] == "date":
        return " to ".join(end.date().isoformat() for end in ends)
    shown = " to ".join(map(figure, ends))
    # Nobody writes the year 2,007.
    return shown.replace(",", "") if detail["reason"] in ("a time", "an identifier") else shown


def _use(detail: dict[str, Any]) -> Any:
    if not detail["used"]:
        return text(f"no: {detail['reason']}" if detail["reason"] else "no", "dim")
    return text("yes" if detail["used_as"] == detail["name"] else f"yes, as {detail['used_as']}", "green")
