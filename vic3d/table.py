"""A table as it was read: the cells as they were typed, beside the values parsed from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa

from vic3d.errors import UserError
from vic3d.recipe.source import ReadAs
from vic3d.recipe.steps import Transform


@dataclass(frozen=True)
class Overview:
    """What one pass over a table too large to hold has found."""

    rows: int
    checksum: int
    missing: Mapping[str, int]
    """In each column."""
    share: float
    """Of the rows, that are in the sample."""


@dataclass(frozen=True, eq=False)
class Table:
    """Rows and named columns. `cells` and `values` have the same shape and the same, unique, column names."""

    cells: pa.Table
    """What goes back out: text for a text file, the stored types for any other."""
    values: pa.Table
    """What is computed on: numbers, booleans, timestamps or text, null where missing."""
    notes: tuple[str, ...] = ()
    """How the file was read, a sentence each."""
    preferred: tuple[str, ...] = ()
    """The columns that the format itself marks as the ones to cluster, such as named markers or an embedding."""
    transforms: Mapping[str, Transform] = field(default_factory=dict)
    """Transforms that the format calls for unless the user says otherwise."""
    read_as: ReadAs = field(default_factory=ReadAs)
    sampled_from: Overview | None = None
    """The table that these rows are a sample of."""

    def __len__(self) -> int:
        return self.values.num_rows

    @property
    def all_rows(self) -> int:
        """How many rows there are, counting those that a sample stands for."""
        return self.sampled_from.rows if self.sampled_from else len(self)

    @cached_property
    def columns(self) -> list[str]:
        return self.values.column_names

    def find(self, name: str) -> str:
        """The column that a user means."""
        try:
            return pick(name, self.columns, "column")
        except UserError as error:
            # The column may well be on another sheet, or in another array.
            choices = [note for note in self.notes if " chooses another: " in note]
            raise UserError(" ".join([str(error), *choices])) from None

    def kind(self, column: str) -> Literal["number", "date", "text"]:
        """True and false count as numbers."""
        stored = self.values.schema.field(column).type
        if pa.types.is_timestamp(stored):
            return "date"
        return "text" if pa.types.is_string(stored) or pa.types.is_large_string(stored) else "number"

    def numbers(self, column: str, out: np.ndarray | None = None) -> np.ndarray:
        """A column as float64, NaN where missing. Dates are seconds since 1970."""
        if self.kind(column) == "text":
            raise UserError(f"The column {column!r} holds text, not numbers.")
        if self.kind(column) == "number":
            return to_floats(self.values[column], out)
        out = to_floats(self.values[column].cast(pa.timestamp("us"), safe=False).cast(pa.int64()), out)
        return np.divide(out, 1e6, out=out)

    def take(self, rows: np.ndarray) -> "Table":
        """Some of the rows, by number."""
        numbers = np.ascontiguousarray(rows, dtype=np.int64)
        indices = pa.Array.from_buffers(pa.int64(), len(numbers), [None, pa.py_buffer(numbers)])
        values = self.values.take(indices)
        return replace(self, cells=values if self.cells is self.values else self.cells.take(indices), values=values)


def pick(wanted: str, names: Sequence[str], noun: str) -> str:
    """The column, sheet or the like that a user means: that very one, or the only one differing in case or padding."""
    if wanted in names:
        return wanted
    alike = [name for name in names if name.casefold().split() == wanted.casefold().split()]
    if len(alike) == 1:
        return alike[0]
    close = alike or get_close_matches(wanted, names, n=3)
    hint = f"Did you mean {' or '.join(map(repr, close))}? " if close else ""
    known = ", ".join(names[:40]) + (", ..." if len(names) > 40 else "")
    raise UserError(f"There is no {noun} {wanted!r}. {hint}The {noun}s are: {known}.")


def to_floats(column: pa.Array | pa.ChunkedArray, out: np.ndarray | None = None) -> np.ndarray:
    """Numbers as float64, NaN where missing. pyarrow's own conversion imports pandas, which takes long."""
    floats, start = column.cast(pa.float64(), safe=False), 0
    out = np.empty(len(column)) if out is None else out
    for chunk in filter(len, floats.chunks if isinstance(floats, pa.ChunkedArray) else [floats]):
        valid, data = chunk.buffers()
        part = out[start : start + len(chunk)]
        part[:] = np.frombuffer(data, np.float64, len(chunk), 8 * chunk.offset)
        if chunk.null_count:
            bits = np.unpackbits(np.frombuffer(valid, np.uint8), bitorder="little")
            part[bits[chunk.offset : chunk.offset + len(chunk)] == 0] = np.nan
        start += len(chunk)
    return out
