"""Weka's ARFF files, dense or sparse."""

import re
from pathlib import Path

from vic3d.errors import UserError
from vic3d.readers.arrays import split_text, text_table
from vic3d.readers.limits import check_size
from vic3d.readers.names import counted, listed
from vic3d.readers.parser import parse
from vic3d.readers.text import whole_text
from vic3d.recipe.source import Source
from vic3d.table import Table

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?im)^[ \t]*@attribute\s+({_QUOTED}|[^\s{{]+)[ \t]*(.*)")
_CELL = re.compile(rf"{_QUOTED}|[^,\s]+")


def read(path: Path, source: Source) -> Table:
    notes: list[str] = []
    text = whole_text(path, source.encoding, notes).replace("\r\n", "\n").replace("\r", "\n")
    header, *data = re.split(r"(?im)^[ \t]*@data\b.*", text, maxsplit=1)
    attributes = _ATTRIBUTE.findall(header)
    if not data or not attributes:
        raise UserError("An ARFF file has @attribute lines and then an @data line; this one does not.")
    check_size(columns=len(attributes))
    names = [_unquoted(name) for name, _ in attributes]
    cells = None if any(mark in data[0] for mark in "'\"%{") else split_text(data[0].encode(), names, ",")
    if cells is None:
        # What a sparse row leaves out is zero, or the first of a nominal attribute's values.
        zeros = [_unquoted(_CELL.findall(kind.strip("{} "))[0]) if "{" in kind else "0" for _, kind in attributes]
        lines = [line for line in map(str.strip, data[0].splitlines()) if line and not line.startswith("%")]
        check_size(size=16 * len(lines) * len(names))
        cells = text_table([_row(line, zeros) for line in lines], names)
    return parse(cells, source.replace(decimal="."), notes)


def _row(line: str, zeros: list[str]) -> list[str]:
    if line.startswith("{"):
        row, parts = zeros.copy(), _CELL.findall(line.strip("{}"))
        places = [int(part) if part.isdecimal() else len(row) for part in parts[::2]]
        if line.endswith("}") and len(parts) % 2 == 0 and all(place < len(row) for place in places):
            for place, cell in zip(places, parts[1::2], strict=True):
                row[place] = _unquoted(cell)
            return row
    else:
        row = _CELL.findall(line)
        # A row may end with a comment or a weight.
        if len(row) == len(zeros) or (len(row) > len(zeros) and row[len(zeros)][0] in "%{"):
            return [_unquoted(cell) for cell in row[: len(zeros)]]
    raise UserError(f"The row {listed([line])} does not fit the {counted(len(zeros), 'attribute')} declared.")


def _unquoted(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if text[0] in "'\"" else text
