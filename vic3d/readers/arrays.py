"""Arrays in and out of Arrow by way of their buffers.

pyarrow's own `array`, `scalar` and `to_numpy` import pandas, which takes longer than reading most files.
"""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

Column: TypeAlias = pa.Array | pa.ChunkedArray


def from_numpy(values: np.ndarray, missing: np.ndarray | None = None) -> pa.Array:
    """A 1-D array of numbers, booleans or times, sharing its memory where that is contiguous."""
    values = np.ascontiguousarray(values, dtype=values.dtype.newbyteorder("="))
    data = np.packbits(values, bitorder="little") if values.dtype == bool else values.view(np.uint8)
    valid = None if missing is None or not missing.any() else pa.py_buffer(np.packbits(~missing, bitorder="little"))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [valid, pa.py_buffer(data)])


def from_texts(texts: Iterable[str]) -> pa.Array:
    encoded = list(map(str.encode, texts))
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers).cast(pa.string())


def blank_out(column: Column, where: Column) -> Column:
    """The column with nulls in the rows marked."""
    return pc.if_else(where, pa.nulls(1, column.type)[0], column) if pc.any(where).as_py() else column


def count(marks: Column) -> int:
    """How many of a boolean column are true."""
    return pc.sum(marks).as_py() or 0


def text_table(rows: Sequence[Sequence[str]], names: Sequence[str]) -> pa.Table:
    """Rows of text that each have one cell for every name."""
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    return pa.Table.from_arrays([from_texts(column) for column in columns], list(names))


def split_text(text: bytes, names: Sequence[str], separator: str) -> pa.Table | None:
    """Valid UTF-8 split into cells at Arrow's speed, or None if some row has not one cell for every name."""
    numbered = [str(index) for index in range(len(names))]
    try:
        return csv.read_csv(
            pa.BufferReader(text),
            csv.ReadOptions(column_names=numbered, block_size=max(1 << 20, min(2000 * len(names), 1 << 26))),
            csv.ParseOptions(delimiter=separator, newlines_in_values=b'"' in text),
            csv.ConvertOptions(column_types=dict.fromkeys(numbered, pa.string()), check_utf8=False),
        ).rename_columns(list(names))
    except pa.ArrowInvalid:
        return None


def split_at_spaces(lines: pa.Array, names: Sequence[str]) -> pa.Table | None:
    """Lines split at runs of spaces, or None if some line has not one cell for every name."""
    rows, width = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines)), len(names)
    if set(pc.list_value_length(rows).unique().to_pylist()) - {width}:
        return None
    cells, places = rows.flatten(), width * np.arange(len(rows))
    return pa.Table.from_arrays([cells.take(from_numpy(places + index)) for index in range(width)], list(names))
