"""How a step uses each column, and the gestures that change it."""

from dataclasses import dataclass

import numpy as np

from vic3d.errors import UserError
from vic3d.pipeline import Model
from vic3d.recipe import Step, Transform
from vic3d.table import Table, to_floats
from vic3d.workspace.edits import with_axes, with_field, with_inputs, with_threshold


@dataclass(frozen=True)
class Use:
    column: str
    used: bool
    transform: Transform | None
    remark: str
    """Why it is not used, or how a text is."""


def uses(step: Step, model: Model | None, table: Table) -> list[Use]:
    """`model` is the step's, if it could be fitted."""
    inputs = {one.column: one for one in model.inputs} if model else {}
    weight = step.field.weight and table.find(step.field.weight) if model else step.field.weight
    transforms = {**table.transforms, **step.projection.transforms}
    found = []
    for name in table.columns:
        transform = inputs[name].transform if name in inputs else transforms.get(name)
        if name in inputs:
            remark = "as indicators" if inputs[name].category is not None else ""
        else:
            remark = model.reasons.get(name, "") if model else table.kind(name)
        used = name in (inputs if model else step.projection.columns or ())
        kept = transform if transform and transform.kind != "none" else None
        found.append(Use(name, used, kept, "the weight" if name == weight else remark))
    return found


def with_used(step: Step, model: Model | None, table: Table, names: list[str], used: bool) -> Step:
    """With some columns taken in or left out, and all others as they are."""
    step = _spelt_out(step, model, table)
    now = [table.find(name) for name in step.projection.columns or () if name not in step.projection.exclude]
    columns = list(dict.fromkeys([*now, *names])) if used else [name for name in now if name not in names]
    if not columns:
        raise UserError("At least one column must be used. Tick another one first.")
    excluded = [name for name in step.projection.exclude if name not in columns]
    method = "auto" if step.projection.method == "columns" else step.projection.method
    return with_axes(
        step, columns=columns, exclude=excluded, **({} if isinstance(method, tuple) else {"method": method})
    )


def with_usual_columns(step: Step) -> Step:
    return with_axes(step, columns=None, exclude=(), transforms={}, method="auto")


def with_transform(step: Step, model: Model | None, names: list[str], transform: Transform) -> Step:
    """Only if one of the columns is on the axes do they change, and the bandwidth and threshold with them."""
    transforms = step.projection.transforms | dict.fromkeys(names, transform)
    if model and not any(one.column in names for one in model.inputs):
        return step.replace(projection=step.projection.replace(transforms=transforms))
    return with_axes(step, transforms=transforms)


def usual_cofactor(table: Table, column: str) -> float:
    """The format's, or else a round number near the column's small values, below which asinh is linear."""
    if (given := table.transforms.get(column)) and given.kind == "asinh":
        return given.cofactor
    sizes = np.abs(to_floats(table.values[column][:20_000]))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    return float(f"{np.percentile(sizes, 10):.1g}") if len(sizes) else 1.0


def with_weight(step: Step, column: str | None) -> Step:
    """A threshold counted the old weights, and goes back to automatic."""
    return with_field(with_threshold(step, enclose=step.cut.enclose), weight=column)


def with_where(step: Step, where: str | None) -> Step:
    return step.replace(selection=step.selection.replace(where=(where or "").strip() or None))


def _spelt_out(step: Step, model: Model | None, table: Table) -> Step:
    return with_inputs(step, model.inputs, table) if model and step.projection.columns is None else step
