"""The report: one HTML file that needs nothing but a browser."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path, PureWindowsPath
from typing import Any

import jinja2
import numpy as np

from vic3d.analysis.profile import Contrast, Profile
from vic3d.analysis.rules import rule_for
from vic3d.export import wording
from vic3d.export.parts import spaces_of
from vic3d.export.report_text import methods_paragraphs
from vic3d.export.report_tree import drawing_of
from vic3d.export.report_view import view_of
from vic3d.export.tally import Tally
from vic3d.export.telling import telling_columns
from vic3d.export.traits import profile_of
from vic3d.pipeline import LEFT_OUT, Result
from vic3d.pipeline.inputs import NO_DATA, selected
from vic3d.pipeline.summary import Summary, summarise
from vic3d.readers.names import counted
from vic3d.recipe import Recipe, Source
from vic3d.storage.files import whole_file

MOST_DESCRIBED = 24
_MOST_TRAITS, _MOST_MEDIANS, _MOST_ROWS_NAMED = 4, 12, 30
_TELLING = 0.3
"""The strength from which a column is worth showing."""


@dataclass(frozen=True)
class Section:
    """More for a report to say. Everything in it is shown as text."""

    title: str
    paragraphs: Sequence[str] = ()
    table: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """Columns by name."""
    pictures: Sequence[tuple[str, bytes]] = ()
    """Each a caption and a PNG."""


def write_report(
    result: Result,
    recipe: Recipe,
    path: Path,
    *,
    summary: Summary | None = None,
    tally: Tally | None = None,
    sections: Sequence[Section] = (),
) -> None:
    """`summary` is worked out if not given. `tally` counts all rows when `result` is that of a sample."""
    model, spaces = result.model, spaces_of(result.model)
    summary, tally, profile = summary or summarise(result), tally or Tally.of(result), profile_of(result)
    sampled = tally.rows > len(result.table)
    template = _environment().get_template("report.html")
    page = template.render(
        title=_title(recipe.source),
        version=version("vic3d"),
        tally=tally,
        model=model,
        notes=wording.notes_of(model),
        reading=result.table.notes,
        views=[view_of(space, step) for space in spaces if (step := result.at(space.path))],
        trees=[(space.title, drawing_of(space)) for space in spaces if space.parts],
        clusters=_cluster_table(summary, telling_columns(result, summary)[:_MOST_MEDIANS], tally),
        described=[_description(profile, result, number) for number in range(min(len(model.leaves), MOST_DESCRIBED))],
        estimated=sampled or profile.sampled,
        left_out=[] if sampled else list(_left_out(result)),
        unused=wording.by_reason(model.reasons),
        methods=methods_paragraphs(spaces, tally),
        recipe=recipe.root.model_dump_json(indent=2, exclude_defaults=True),
        sections=sections,
        asset=lambda name: files("vic3d.export").joinpath(name).read_text(encoding="utf-8"),
    )
    with whole_file(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("vic3d.export", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"figure": wording.figure, "percent": wording.percent, "some": wording.some}
    environment.globals |= {"counted": counted, "b64encode": b64encode}
    return environment


def _title(source: Source | None) -> str:
    """The table's name alone: a report travels, and the folders and hosts on the way to it are private."""
    if source is None or source.location == "-":
        return "Clusters"
    if source.is_url:
        return f"Clusters in {source.table or 'a database query'}"
    return f"Clusters in {PureWindowsPath(source.location).name or 'a folder'}"


def _cluster_table(summary: Summary, columns: Sequence[str], tally: Tally) -> dict[str, Sequence[Any]]:
    measures = [name for name in ("stability", "weight", "threshold", "volume") if name in summary]
    return {
        "rows": tally.sizes,
        "share": [wording.percent(rows, tally.rows) for rows in tally.sizes],
        "prominence": [round(value, 1) for value in summary["prominence"]],
        **{name: summary[name] for name in measures},
        **{f"median {column}": summary[f"median_{column}"] for column in columns},
    }


def _description(profile: Profile, result: Result, number: int) -> dict[str, Any]:
    traits = [trait for trait in profile.traits(number) if trait.strength >= _TELLING][:_MOST_TRAITS]
    return {
        "cluster": result.model.leaves[number].cluster,
        "traits": [(trait, _bars(trait) if isinstance(trait, Contrast) else None) for trait in traits],
        "rule": rule_for(profile, number, result.model.columns) if traits else None,
    }


def _bars(contrast: Contrast) -> list[list[float]]:
    """Both sides' percentiles, in percent of the way across a scale that holds them all."""
    ends = np.array([contrast.inside, contrast.outside])
    return (2 + 96 * (ends - ends.min()) / (np.ptp(ends) or 1)).round(1).tolist()


def _left_out(result: Result) -> Iterator[tuple[str, int, str]]:
    """Each reason for leaving rows out, how many rows it holds for, and the first of them, counted from 1."""
    out, model = result.labels == LEFT_OUT, result.model
    if not out.any():
        return
    chosen = selected(result.table, model.step.selection)
    reasons = {} if chosen is None else {"Not selected by the filter": ~chosen}
    wanted = out if chosen is None else out & chosen
    for one in model.inputs:
        values = one.read(result.table)
        missing = np.isnan(values)
        reasons[f"No value in {one.column}"] = wanted & missing
        reasons[f"No finite value of {one.title}"] = wanted & ~missing & ~(np.abs(one.apply(values)) < NO_DATA)
    reasons["Left out of a drill-down"] = out & result.used
    for reason, marks in reasons.items():
        if len(rows := np.flatnonzero(marks)):
            more = ", …" if len(rows) > _MOST_ROWS_NAMED else ""
            yield reason, len(rows), ", ".join(map(str, rows[:_MOST_ROWS_NAMED] + 1)) + more
