"""Tables as CSV: quoted only where they must be, and with nothing in them that a spreadsheet would run."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vic3d.readers.arrays import count, from_texts
from vic3d.readers.names import counted
from vic3d.table import Table

_CELLS_AT_ONCE = 400_000
_BLOCKS_AT_ONCE = 16
_FORMULA = r"^\s*[-+=@]"
_HARMLESS = r"(?i)^\s*([-+]+|[-+]\p{Sc}?([\d.,:'’\s\p{Zs}]+(e[-+]?\d+)?[%\p{Sc}]?|inf|infinity|nan))\s*$"
"""Signed numbers however they are written, and the dashes that stand for a blank."""
_NOTHING, _COMMA, _QUOTE, _APOSTROPHE, _NEWLINE, _TAB = from_texts(["", ",", '"', "'", "\n", "\t"])


def write_csv(chunks: Iterable[Table], path: Path) -> list[str]:
    """Write the cells of a table's chunks, of which there is at least one. Returns a note if any were guarded."""
    guarded = 0
    with path.open("wb") as file, ThreadPoolExecutor(pa.cpu_count()) as pool:
        for number, chunk in enumerate(chunks):
            if number == 0:
                header, guarded = _lines(_names(chunk), numeric=())
                file.write(header)
            for blocks in _batches(_printable(chunk)):
                for lines, cells in pool.map(partial(_lines, numeric=_all_numbers(chunk)), blocks):
                    file.write(lines)
                    guarded += cells
    if not guarded:
        return []
    return [
        f"In {path.name}, an apostrophe leads {counted(guarded, 'cell')} that a spreadsheet would run as a formula."
    ]


def write_columns(columns: Mapping[str, Sequence[Any]], path: Path) -> list[str]:
    """Write a small table of Python values, in which None is an empty cell."""
    texts = [from_texts("" if value is None else str(value) for value in column) for column in columns.values()]
    cells = pa.Table.from_arrays(texts, list(columns))
    return write_csv([Table(cells, cells)], path)


def for_clipboard(table: Table) -> str:
    """A small table with tabs between its cells, which is how spreadsheets take a paste."""
    parts = _lines(_names(table), (), _TAB), _lines(_printable(table), _all_numbers(table), _TAB)
    return b"".join(lines for lines, _ in parts).decode()


def as_text(table: Table, column: str) -> pa.ChunkedArray:
    """A column's cells as text. Lists, records and bytes have that form only among the values."""
    try:
        return table.cells[column].cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return table.values[column].cast(pa.string())


def _names(table: Table) -> pa.Table:
    return pa.Table.from_arrays([from_texts([name]) for name in table.columns], table.columns)


def _printable(table: Table) -> pa.Table:
    """Numbers are left to be turned into text a block at a time, on all cores."""
    plain = (pa.string(), pa.int32(), pa.int64(), pa.float32(), pa.float64())
    columns = [table.cells[name] if table.cells[name].type in plain else as_text(table, name) for name in table.columns]
    return pa.Table.from_arrays(columns, table.columns)


def _all_numbers(table: Table) -> set[str]:
    """The columns that need no guard. A cell that could not be read as a number is missing only among the values."""
    return {
        name
        for name in table.columns
        if table.kind(name) == "number" and table.values[name].null_count == table.cells[name].null_count
    }


def _batches(cells: pa.Table) -> Iterator[list[pa.Table]]:
    """A few blocks of rows at a time, which bounds the text in memory and lets Ctrl-C through."""
    rows = max(100, _CELLS_AT_ONCE // cells.num_columns)
    starts = range(0, len(cells), rows)
    for first in range(0, len(starts), _BLOCKS_AT_ONCE):
        yield [cells.slice(start, rows) for start in starts[first : first + _BLOCKS_AT_ONCE]]


def _lines(block: pa.Table, numeric: Collection[str], between: pa.Scalar = _COMMA) -> tuple[memoryview, int]:
    """Some rows as text, and how many cells were guarded. pyarrow's writer would quote every number kept as text."""
    fields, guarded = [], 0
    for name, column in zip(block.column_names, block.columns, strict=True):
        cells = pa.concat_arrays(column.cast(pa.string()).chunks)
        if name not in numeric and count(formulas := _formulas(cells)):
            cells, guarded = pc.if_else(formulas, _join(_APOSTROPHE, cells), cells), guarded + count(formulas)
        fields.append(_quoted(cells))
    if len(fields) == 1:
        # An empty line would be skipped by whatever reads it.
        fields[0] = pc.replace_substring_regex(_join(fields[0]), "^$", '""')
    fields[-1] = _join(fields[-1], _NEWLINE)
    return _content(_join(*fields, between=between)), guarded


def _formulas(cells: pa.Array) -> pa.Array:
    marked = pc.match_substring_regex(cells, _FORMULA)
    return pc.and_not(marked, pc.match_substring_regex(cells, _HARMLESS)) if count(marked) else marked


def _quoted(cells: pa.Array) -> pa.Array:
    content = _content(cells).tobytes()
    # Spreadsheets in much of the world also part cells at a semicolon, after which a formula could start.
    if not any(special in content for special in b',"\r\n;\t'):
        return cells
    quoted = _join(_QUOTE, pc.replace_substring(cells, '"', '""'), _QUOTE)
    return pc.if_else(pc.match_substring_regex(cells, '[,"\r\n;\t]'), quoted, cells)


def _join(*parts: pa.Array | pa.Scalar, between: pa.Scalar = _NOTHING) -> pa.Array:
    return pc.binary_join_element_wise(*parts, between, null_handling="replace")


def _content(cells: pa.Array) -> memoryview:
    """All the cells' bytes, one after another."""
    _, offsets, data = cells.buffers()
    first, last = np.frombuffer(offsets, np.int32)[[cells.offset, cells.offset + len(cells)]]
    return memoryview(data or b"")[first:last]
