"""Which columns a step uses, and why the others are left out."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from vic3d.errors import UserError
from vic3d.pipeline.column_names import coordinates, not_a_measurement
from vic3d.pipeline.inputs import NO_DATA, Input
from vic3d.pipeline.where import texts_of
from vic3d.recipe import ProjectionSettings, Transform
from vic3d.table import Table

MOST_CATEGORIES = 50
_FEW_VALUES = 6


@dataclass(frozen=True)
class Columns:
    inputs: tuple[Input, ...]
    reasons: Mapping[str, str]
    """Why each other column is not used."""


def choose_columns(table: Table, settings: ProjectionSettings, weight: str | None) -> Columns:
    """The columns named in the settings, or else those that look like measurements in a sample of the table."""
    given = {table.find(name): transform for name, transform in settings.transforms.items()}
    transforms = {**table.transforms, **given}
    reasons = dict.fromkeys(map(table.find, settings.exclude), "excluded")
    if settings.columns is not None:
        names = [name for name in dict.fromkeys(map(table.find, settings.columns)) if name not in reasons]
    else:
        reasons |= {table.find(weight): "the weight"} if weight else {}
        free = [name for name in table.columns if name not in reasons]
        numeric = [name for name in free if table.kind(name) == "number"]
        if isinstance(settings.method, tuple) and len(settings.method) == len(numeric):
            names = numeric
        else:
            names, why = _measurements(table, free)
            reasons |= why
        if len(names) > 3 and settings.method in ("auto", "pca", "search") and not table.preferred:
            transforms = {name: kind for name in names if (kind := _taming(table.numbers(name)))} | transforms
    if not names and len(table) == 1:
        raise UserError("There is nothing to cluster: there is only one row (1 sample).")
    if not names:
        why_not = "; ".join(f"{name}: {reason}" for name, reason in list(reasons.items())[:12])
        raise UserError(f"There is no column of varying numbers to cluster ({why_not or 'none is chosen'}).")
    inputs = tuple(one for name in names for one in _inputs(table, name, transforms.get(name)))
    return Columns(inputs, {name: reasons.get(name, "not chosen") for name in table.columns if name not in names})


def _inputs(table: Table, column: str, transform: Transform | None) -> list[Input]:
    if table.kind(column) != "text":
        return [Input(column=column, transform=transform if transform and transform.kind != "none" else None)]
    categories = sorted(texts_of(table, column)[0])
    if not 0 < len(categories) <= MOST_CATEGORIES:
        raise UserError(
            f"The column {column!r} holds {len(categories):,} different texts. "
            f"A text column can be used if it has 1 to {MOST_CATEGORIES} categories."
        )
    return [Input(column=column, category=category) for category in categories[len(categories) == 2 :]]


def _measurements(table: Table, names: list[str]) -> tuple[list[str], dict[str, str]]:
    """The columns to use by default, and the reason against each of the rest."""
    reasons, doubts = {}, {}
    for name in names:
        if table.kind(name) != "number":
            reasons[name] = (
                "text" if table.kind(name) == "text" and table.values[name].null_count < len(table) else "empty"
            )
            reasons[name] = "a date" if table.kind(name) == "date" else reasons[name]
            continue
        values = table.numbers(name)
        values = values[np.abs(values) < NO_DATA]
        if not len(values) or values.min() == values.max():
            reasons[name] = "constant" if len(values) else "empty"
        elif doubt := not_a_measurement(name) or _doubt(values, table):
            doubts[name] = doubt
    usable = [name for name in names if name not in reasons]
    if special := [name for name in table.preferred if name in usable] or coordinates(usable):
        others = {name: doubts.get(name, "not a coordinate or marker") for name in usable}
        return special, reasons | {name: reason for name, reason in others.items() if name not in special}
    # Doubts are set aside, the mildest first, while they would leave too little to cluster.
    for enough, mild in ((2, ("few whole values",)), (1, ("a flag", "mostly missing")), (1, set(doubts.values()))):
        if len(usable) - len(doubts) < enough:
            doubts = {name: doubt for name, doubt in doubts.items() if doubt not in mild}
    return [name for name in usable if name not in doubts], reasons | doubts


def _doubt(values: np.ndarray, table: Table) -> str | None:
    """What speaks against a column, judged by the values that it has."""
    if len(values) < len(table) / 2:
        return "mostly missing"
    if len(values) < 20 or (values[:100] != np.rint(values[:100])).any() or (values != np.rint(values)).any():
        return None
    distinct = np.unique(values)
    if len(distinct) <= _FEW_VALUES:
        return "a flag" if len(distinct) == 2 else "few whole values"
    share = table.sampled_from.share if table.sampled_from else 1
    counts_rows = len(distinct) == len(values) and np.ptp(distinct) < 1.05 * len(values) / share
    return "a counter" if counts_rows else None


def _taming(values: np.ndarray) -> Transform | None:
    """A logarithm for an amount that spans decades, whose few largest values would otherwise decide the projection."""
    values = values[np.abs(values) < NO_DATA]
    low, middle, high = np.percentile(values, [5, 50, 95])
    if values.min() < 0 or high < 20 * low or high - middle < 4 * (middle - low):
        return None
    if values.min() > 0:
        return Transform(kind="log")
    return Transform(kind="asinh", cofactor=float(f"{np.percentile(values[values > 0], 10):.3g}"))
