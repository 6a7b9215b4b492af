"""Writing a table, chunk by chunk, as CSV, Parquet or a workbook."""

import math
import re
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from vic3d.errors import UserError
from vic3d.export.csv_text import as_text, write_csv
from vic3d.readers.columns import present
from vic3d.readers.names import listed
from vic3d.table import Table

SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_576, 16_384, 32_767
_ROWS_TRIED = 10_000
_PLAIN_NUMBER = r"^\s*[-+]?[\d.,' ]+([eE][-+]?\d+)?\s*$"
_DIGITS_AT_RISK = re.compile(r"\s*[-+]?(0\d.*|\d{16,}\s*)")
"""A spreadsheet drops leading zeros, and keeps fifteen digits of a number."""
_LAST_ZERO = re.compile(r"-?\d+\.(\d{0,14}0)")


def write_parquet(chunks: Iterable[Table], path: Path) -> list[str]:
    """Cells keep their types. A text file's columns of plain numbers become numbers, and its others stay as typed."""
    from pyarrow import parquet

    rest = iter(chunks)
    first = next(rest)
    parsed = [name for name in first.columns if _holds_plain_numbers(first, name)]
    lossy: dict[str, None] = {}

    def typed(chunk: Table) -> pa.Table:
        lossy.update({name: None for name in parsed if _has_strays(chunk, name)})
        columns = [(chunk.values if name in parsed else chunk.cells)[name] for name in chunk.columns]
        return pa.Table.from_arrays(columns, chunk.columns)

    # Trying a dictionary on measurements, which seldom repeat, takes most of the time and saves nothing.
    start = typed(first).slice(0, _ROWS_TRIED)
    repeating = [name for name in start.column_names if not _is_varied(start[name])]
    with parquet.ParquetWriter(path, start.schema, use_dictionary=repeating) as writer:
        for chunk in chain([first], rest):
            writer.write_table(typed(chunk))
    return [f"In {path.name}, text among the numbers of {listed(lossy)} is null; a CSV file keeps it."] if lossy else []


def write_xlsx(chunks: Iterable[Table], path: Path) -> list[str]:
    """Every cell is written with its type stated, so no text is ever taken for a formula, a link or a number."""
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    # Rows wait in a file of their own until the workbook is closed; beside it, that goes when a draft folder goes.
    book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    try:
        with book:
            _fill_sheet(book, chunks)
    except FileCreateError as error:
        raise error.args[0] from None
    return []


def check_sheet(rows: int, columns: int) -> None:
    if rows >= SHEET_ROWS or columns > SHEET_COLUMNS:
        raise UserError(
            f"An xlsx sheet holds at most {SHEET_ROWS - 1:,} rows and {SHEET_COLUMNS:,} columns, which is too few for "
            "this table. Write it as csv or parquet."
        )


TABLE_WRITERS: dict[str, Callable[[Iterable[Table], Path], list[str]]] = {
    "csv": write_csv,
    "parquet": write_parquet,
    "xlsx": write_xlsx,
}
"""Each takes at least one chunk, and returns notes for the user."""


def _holds_plain_numbers(table: Table, column: str) -> bool:
    if table.kind(column) != "number" or table.cells[column].type != pa.string() or _has_strays(table, column):
        return False
    return pc.all(pc.match_substring_regex(present(table.cells[column][:1000]), _PLAIN_NUMBER)).as_py() is not False


def _is_varied(column: pa.ChunkedArray) -> bool:
    return pa.types.is_floating(column.type) and len(column.cast(pa.float64()).unique()) > 0.9 * len(column)


def _has_strays(table: Table, column: str) -> bool:
    """Whether some cell is neither a number nor blank, as "<0.01" is."""
    missing = table.values[column].null_count
    return missing > 0 and missing > present(table.cells[column]).null_count


def _fill_sheet(book: Any, chunks: Iterable[Table]) -> None:
    sheet, row = book.add_worksheet("rows"), 0
    style = cache(lambda pattern: book.add_format({"num_format": pattern}))

    def put(column: int, text: str, value: Any) -> None:
        if isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif isinstance(value, int | float) and math.isfinite(value) and not _DIGITS_AT_RISK.fullmatch(text):
            padded = _LAST_ZERO.fullmatch(text)
            sheet.write_number(row, column, value, padded and style("0." + "0" * len(padded[1])))
        elif isinstance(value, datetime) and value.year > 1900:
            timed = value.time() != datetime.min.time()
            sheet.write_datetime(row, column, value, style("yyyy-mm-dd" + " hh:mm:ss" * timed))
        elif len(text) > CELL_CHARACTERS:
            raise UserError(f"Row {row} has a text too long for an xlsx cell. Write the table as csv or parquet.")
        elif text.startswith("<r>") and text.endswith("</r>"):
            # xlsxwriter takes such a text for markup of its own, and would write it unescaped.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, column, text)

    for number, chunk in enumerate(chunks):
        check_sheet(row + len(chunk), len(chunk.columns))
        if number == 0:
            sheet.freeze_panes(1, 0)
            sheet.set_row(0, None, book.add_format({"bold": True}))
            for column, name in enumerate(chunk.columns):
                sheet.set_column(column, column, min(max(len(name) + 2, 11), 40))
                put(column, name, None)
        for cells in _sheet_rows(chunk):
            row += 1
            for column, (text, value) in enumerate(cells):
                if text:
                    put(column, text, value)


def _sheet_rows(table: Table) -> Iterable[tuple[tuple[str | None, Any], ...]]:
    """Each row's cells, as text and as the value to be stored in its place, if there is one."""
    texts = [as_text(table, name) for name in table.columns]
    values = [_sheet_values(table, name, text) for name, text in zip(table.columns, texts, strict=True)]
    for start in range(0, len(table), 10_000):
        rows = slice(start, start + 10_000)
        columns = [
            zip(text[rows].to_pylist(), value[rows].to_pylist(), strict=True)
            for text, value in zip(texts, values, strict=True)
        ]
        yield from zip(*columns, strict=True)


def _sheet_values(table: Table, column: str, text: pa.ChunkedArray) -> pa.ChunkedArray:
    stored = table.cells[column].type
    if stored == pa.float32():
        # By way of its text, 0.1 does not become 0.10000000149.
        return text.cast(pa.float64())
    if stored != pa.string():
        return text if getattr(stored, "tz", None) else table.values[column]
    plain = pc.match_substring_regex(text, _PLAIN_NUMBER)
    values = table.values[column]
    return pc.if_else(plain, values, pa.nulls(1, values.type)[0]) if table.kind(column) == "number" else text
