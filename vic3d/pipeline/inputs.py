"""From a table to the numbers that a step works on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vic3d.core.threads import ROWS_WORTH_A_THREAD, compiled, in_parts
from vic3d.errors import UserError
from vic3d.pipeline.where import rows_where, texts_of
from vic3d.recipe import Place, Selection, Transform
from vic3d.recipe.base import Settings
from vic3d.table import Table

NO_DATA = 1e150
"""Values from this size on are codes for "no data", such as the largest float, and their squares would overflow."""


class Input(Settings):
    """A column as it enters the projection: transformed, or, for text, as 1 where it is one category and else 0."""

    column: str
    transform: Transform | None = None
    category: str | None = None

    @property
    def name(self) -> str:
        return self.column if self.category is None else f"{self.column}={self.category}"

    @property
    def title(self) -> str:
        """The name with the transform, for an axis."""
        if self.transform is None:
            return self.name
        if self.transform.kind == "log":
            return f"log10({self.name})"
        return (
            f"asinh({self.name})"
            if self.transform.cofactor == 1
            else f"asinh({self.name} / {self.transform.cofactor:g})"
        )

    def read(self, table: Table, out: np.ndarray | None = None) -> np.ndarray:
        """The values before the transform."""
        column = table.find(self.column)
        if self.category is None:
            return table.numbers(column, out)
        out = np.empty(len(table)) if out is None else out
        texts, which = texts_of(table, column) if table.kind(column) == "text" else ([], np.full(len(table), -1))
        out[:] = np.array([text == self.category for text in texts] + [np.nan])[which]
        return out

    def apply(self, values: np.ndarray) -> np.ndarray:
        """Transform values in place. One that has no logarithm becomes not finite."""
        if self.transform is None:
            return values
        if self.transform.kind == "asinh":
            return np.arcsinh(np.divide(values, self.transform.cofactor, out=values), out=values)
        with np.errstate(all="ignore"):
            return np.log10(values, out=values)


@dataclass(frozen=True, eq=False)
class Rows:
    """A chunk as numbers."""

    values: np.ndarray
    """(rows, inputs), NaN throughout for a row that is left out."""
    weights: np.ndarray | None
    filtered: int
    """How many rows the selection left out."""


def rows_of(
    table: Table,
    inputs: Sequence[Input],
    selection: Selection,
    weight: str | None = None,
    among: np.ndarray | None = None,
) -> Rows:
    """Read a chunk. `among` marks the rows that a parent step hands down."""
    columns = np.empty((len(inputs), len(table)))

    def fill(start: int, stop: int) -> None:
        for one, values in zip(inputs[start:stop], columns[start:stop], strict=True):
            one.apply(one.read(table, values))

    in_parts(fill, len(inputs), 1 + 4 * ROWS_WORTH_A_THREAD // max(len(table), 1))
    chosen = selected(table, selection, among)
    if chosen is not None:
        columns[0, ~chosen] = np.nan
    in_parts(_blank_incomplete, len(table), 10 * ROWS_WORTH_A_THREAD, columns)
    filtered = 0 if chosen is None else int((~chosen).sum())
    return Rows(columns.T, None if weight is None else _weights(table, table.find(weight)), filtered)


def selected(table: Table, selection: Selection, among: np.ndarray | None = None) -> np.ndarray | None:
    """Whether each row is taken; None if all are."""
    tests = [] if among is None else [among]
    if selection.where and selection.where.strip():
        tests.append(rows_where(selection.where, table))
    if interval := selection.interval:
        times = table.numbers(table.find(interval.column))
        tests.append((interval.start <= times) & (times < interval.stop))
    return np.logical_and.reduce(tests) if tests else None


def values_at(places: Sequence[Place], inputs: Sequence[Input]) -> np.ndarray:
    """Places as rows of values; NaN for one that was marked in other columns."""
    columns = np.array([one.apply(np.array([place.get(one.name, np.nan) for place in places])) for one in inputs])
    _blank_incomplete(0, len(places), columns)
    return columns.T


def _weights(table: Table, column: str) -> np.ndarray:
    """A row without a weight adds nothing to the field, but is still labelled."""
    weights = table.numbers(column)
    weights[np.isnan(weights)] = 0
    if not ((weights >= 0) & (weights < 1e100)).all():
        raise UserError(f"The weights in {column!r} must be finite and not negative.")
    return weights


@compiled
def _blank_incomplete(start: int, stop: int, columns: np.ndarray) -> None:
    for checked in range(len(columns)):
        part, usable = columns[checked, start:stop], 0
        for row in range(len(part)):
            usable += abs(part[row]) < NO_DATA
        if usable < len(part):
            for row in range(start, stop):
                if not abs(columns[checked, row]) < NO_DATA:
                    for column in range(len(columns)):
                        columns[column, row] = np.nan
