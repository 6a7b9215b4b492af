"""Excel and OpenDocument workbooks."""

import datetime as dt
import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from vic3d.errors import UserError
from vic3d.readers.arrays import from_numpy, from_texts
from vic3d.readers.columns import LARGEST_EXACT
from vic3d.readers.layout import HEAD_ROWS, TAIL_ROWS, find_layout, footer_length, footer_note
from vic3d.readers.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS
from vic3d.readers.names import listed
from vic3d.readers.stored import stored_table, with_text_parsed
from vic3d.recipe.source import Source
from vic3d.table import Table, pick


def read(path: Path, source: Source) -> Table:
    """The sheet chosen, by name or by number from 1; else the first that has a table of numbers."""
    with _open(path) as book:
        names = _worksheets(book)
        candidates = [_chosen(source.sheet, names)] if source.sheet else names
        best = None
        for name in candidates:
            table = _sheet_table(book.get_sheet_by_name(name, load_merged_cells=False), source)
            if table is not None and (best is None or _worth(table) > _worth(best[1])):
                best = name, table
                if _worth(table) == (2, True):
                    break
    if best is None:
        raise UserError(f"There is nothing on {'sheet' if len(candidates) == 1 else 'sheets'} {listed(candidates)}.")
    name, table = best
    others = [other for other in names if other != name]
    note = f"Sheet {name!r} is read." + (f" --sheet chooses another: {listed(others, 20)}." if others else "")
    return replace(table, notes=(note, *table.notes))


def sheet_names(path: Path) -> list[str]:
    with _open(path) as book:
        return _worksheets(book)


def _chosen(sheet: str, names: list[str]) -> str:
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    return numbered[sheet] if sheet in numbered and sheet not in names else pick(sheet, names, "sheet")


def _open(path: Path) -> Any:
    from python_calamine import CalamineWorkbook

    if zipfile.is_zipfile(path):
        _check_size(path)
    with path.open("rb") as file:  # given a path, calamine would go by its suffix
        return CalamineWorkbook.from_filelike(file)


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise UserError(f"The workbook unpacks to more than {MAX_WORKBOOK_BYTES >> 30} GB. Save the sheet as CSV.")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/sheet"):
                with archive.open(name) as sheet:
                    _check_reach(sheet.read(4096))


def _check_reach(start: bytes) -> None:
    """calamine holds a sheet's whole rectangle, so one stray cell far away would exhaust memory."""
    if corner := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', start):
        columns = sum(26**place * (letter - ord("A") + 1) for place, letter in enumerate(reversed(corner[1])))
        if columns * int(corner[2]) > MAX_WORKBOOK_CELLS:
            raise UserError(
                f"A sheet reaches to cell {(corner[1] + corner[2]).decode()}, past the limit of "
                f"{MAX_WORKBOOK_CELLS:,} cells. Delete its unused rows and columns, or save it as CSV."
            )


def _worksheets(book: Any) -> list[str]:
    """The sheets of cells, hidden ones last."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return [sheet.name for sheet in sorted(sheets, key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)]


def _worth(table: Table) -> tuple[int, bool]:
    """How far a sheet is a table to cluster, and not a cover page or a few settings."""
    numeric = sum(kind in (pa.int64(), pa.float64()) for kind in table.values.schema.types)
    return min(numeric, 2 if len(table) >= 10 else 1), len(table) >= 10


def _sheet_table(sheet: Any, source: Source) -> Table | None:
    if sheet.start is None:
        return None
    # Empty rows above the table are put back, so that a note's row number is the spreadsheet's.
    rows = sheet.to_python(preserve_errors=True)
    rows = [[""] * len(rows[0])] * min(sheet.start[0], HEAD_ROWS // 2) + rows
    layout = find_layout([[_text(cell) for cell in row] for row in rows[:HEAD_ROWS]], source.header, "row")
    rows = [row for row in rows[layout.start :] if any(cell != "" and str(cell).strip() for cell in row)]
    tail = [[_text(cell) for cell in row] for row in rows[-TAIL_ROWS:]]
    footer = footer_length(tail, layout.valued)
    columns = list(zip(*rows[: len(rows) - footer], strict=True)) or [()] * len(layout.names)
    kept = [(name, cells) for name, cells in zip(layout.names, columns, strict=True) if name or set(cells) - {""}]
    cells = pa.Table.from_arrays([_column(cells) for _, cells in kept], [name for name, _ in kept])
    notes = [*layout.notes, *footer_note(tail[len(tail) - footer :])]
    return with_text_parsed(stored_table(cells, notes), source)


def _column(cells: Sequence[Any]) -> pa.Array:
    """The cells in the type that they share, or else as text. An empty cell is ""."""
    kinds = {type(cell) for cell in cells if cell != ""}
    empty = np.array([cell == "" for cell in cells], bool)
    if kinds <= {int, float}:
        numbers = np.array([cell or 0 for cell in cells], float)
        whole = np.all((numbers == np.floor(numbers)) & (np.abs(numbers) < LARGEST_EXACT))
        return from_numpy(numbers.astype(np.int64) if whole else numbers, empty)
    if kinds == {bool}:
        return from_numpy(np.array(cells, object).astype(bool), empty)
    if kinds <= {dt.date, dt.datetime}:
        times = from_numpy(np.array([cell or None for cell in cells], "datetime64[us]"), empty)
        return times.cast(pa.date32()) if kinds == {dt.date} else times
    return from_texts(map(_text, cells))


def _text(cell: Any) -> str:
    """A cell as it would be typed. Only an error, such as #DIV/0!, has a `value`."""
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(getattr(cell, "value", cell))
