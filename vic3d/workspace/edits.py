"""What the user's gestures do to a step. Each function gives a new step, and changes nothing."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vic3d.pipeline import Result
from vic3d.pipeline.clusters import parted
from vic3d.pipeline.inputs import Input
from vic3d.recipe import (
    CutSettings,
    Discard,
    Edit,
    Level,
    Merge,
    Place,
    ProjectionSettings,
    Selection,
    Split,
    Step,
    Style,
    Transform,
)
from vic3d.table import Table
from vic3d.workspace.frame import Frame


def with_threshold(step: Step, threshold: float | str = "auto", enclose: float | None = None) -> Step:
    """One way to cut for all clusters, which ends any thresholds of their own."""
    edits = [edit for edit in step.edits if not isinstance(edit, Level | Split)]
    return step.replace(cut=step.cut.replace(threshold=threshold, enclose=enclose), edits=edits)


def with_field(step: Step, **changes: Any) -> Step:
    return step.replace(field=step.field.replace(**changes))


def with_level(step: Step, place: Place, threshold: float) -> Step:
    others = [edit for edit in step.edits if not (isinstance(edit, Level) and edit.place == place)]
    return step.replace(edits=[*others, Level(place=place, threshold=threshold)])


def with_axes(step: Step, **projection: Any) -> Step:
    """Other axes. A bandwidth or threshold in the old ones' units means nothing there, and goes back to automatic."""
    if isinstance(step.projection.method, tuple):
        projection = {"method": "auto", "scale": "auto", **projection}
    step = with_field(with_threshold(step, enclose=step.cut.enclose), bandwidth="auto")
    styles = [edit for edit in step.edits if isinstance(edit, Style)]
    return step.replace(projection=step.projection.replace(**projection), edits=styles)


def with_inputs(step: Step, inputs: Sequence[Input], table: Table) -> Step:
    """With columns and transforms spelt out, so that nothing about them is left to be chosen."""
    transforms = {
        one.column: one.transform or Transform(kind="none")
        for one in inputs
        if one.transform or one.column in table.transforms
    }
    columns = list(dict.fromkeys(one.column for one in inputs))
    excluded = [name for name in step.projection.exclude if name not in columns]
    changes = {"columns": columns, "exclude": excluded, "transforms": step.projection.transforms | transforms}
    return step.replace(projection=step.projection.replace(**changes))


def with_column(step: Step, frame: Frame, axis: int, column: str | None) -> Step:
    """With a column, or None, on one axis. If it is on another, the two swap; mixed axes give way to plain columns."""
    columns: list[str | None] = [*_leading_columns(frame), None, None, None][:3]
    if column in columns:
        columns[columns.index(column)] = columns[axis]
    columns[axis] = column
    names, result = list(filter(None, columns)), frame.result
    kept = [one for one in result.model.inputs if one.column in names]
    return with_columns(with_inputs(step, kept, result.table), names)


def with_columns(step: Step, columns: Sequence[str]) -> Step:
    excluded = [name for name in step.projection.exclude if name not in columns]
    return with_axes(step, method="columns", columns=columns, exclude=excluded)


def with_components(step: Step) -> Step:
    """The principal components of the columns chosen, or of all that look like measurements if those are few."""
    columns, mixed = step.projection.columns, isinstance(step.projection.method, tuple)
    return with_axes(step, method="pca", columns=columns if columns and len(columns) > 3 and not mixed else None)


def _leading_columns(frame: Frame) -> list[str]:
    """For each axis, the column that it is, or the column of numbers that weighs most in it."""
    model, leading = frame.result.model, list[str]()
    if model.projection.columns is not None:
        return [model.inputs[column].column for column in model.projection.columns]
    spread = frame.result.rows.values[frame.order[:2000]].std(axis=0)
    for weights in np.abs(model.projection.matrix.T * spread):
        ranked = (model.inputs[column] for column in np.argsort(-weights))
        leading += [one.column for one in ranked if one.category is None and one.column not in leading][:1]
    return leading


def styled(step: Step, result: Result, numbers: Sequence[int], **style: Any) -> Step:
    return _with(step, [Style.of(place=result.place(number), **style) for number in numbers])


def merged(step: Step, result: Result, numbers: Sequence[int]) -> Step:
    return _with(step, [Merge(places=tuple(map(result.place, numbers)))])


def split(step: Step, result: Result, numbers: Sequence[int]) -> Step:
    """A merged cluster goes back to its parts; any other is parted at its clearest saddle."""
    model = result.model
    joined = {number for number in numbers if len(model.clusters[number].members) > 1}
    edits = [
        edit for edit in step.edits if not (isinstance(edit, Merge) and joined & set(model.clusters_at(edit.places)))
    ]
    return step.replace(edits=[*edits, *(Split(place=result.place(one)) for one in numbers if one not in joined)])


def can_split(frame: Frame, number: int) -> bool:
    clusters, members = frame.clusters, frame.clusters[number].members
    return len(members) > 1 or parted(clusters.cut, members[0], clusters.solids.field_tree) is not clusters.cut


def discarded(step: Step, result: Result, numbers: Sequence[int]) -> Step:
    return _with(step, [Discard(place=result.place(number)) for number in numbers])


def drilled(step: Step, result: Result, numbers: Sequence[int]) -> Step:
    """With a last child that clusters some clusters' rows again, at first in all columns' principal components."""
    child = Step(
        selection=Selection(within=tuple(map(result.place, numbers))),
        projection=ProjectionSettings(transforms=step.projection.transforms, exclude=step.projection.exclude),
        field=step.field.replace(bandwidth="auto"),
        cut=CutSettings(assign=step.cut.assign),
    )
    return step.replace(children=[*step.children, child])


def _with(step: Step, edits: Sequence[Edit]) -> Step:
    return step.replace(edits=[*step.edits, *edits])
