"""Results on standard output; notes and errors on standard error. A user's text is never taken for markup."""

import io
import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from vic3d.export.wording import figure

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_PIPE_WIDTH = 200


def console(errors: bool = False) -> Console:
    stream = sys.stderr if errors else sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    return Console(
        file=stream, markup=False, highlight=False, emoji=False, width=None if stream.isatty() else _PIPE_WIDTH
    )


def text(content: str, style: str = "") -> Text:
    """Without the control characters by which a cell or a name could command the terminal."""
    return Text(_CONTROL.sub("\ufffd", content), style)


def print_line(line: str, style: str = "") -> None:
    console().print(text(line, style), soft_wrap=True)


def print_notes(notes: Iterable[str], to: Console | None = None) -> None:
    for note in notes:
        (to or console(errors=True)).print(text("Note: ", "yellow") + text(note), soft_wrap=True)


def print_error(message: str) -> None:
    console(errors=True).print(text("vic3d: ", "bold red") + text(message), soft_wrap=True)


def print_json(content: Mapping[str, Any]) -> None:
    """One object. Numbers that JSON lacks are null."""
    plain = json.loads(json.dumps(content, default=str), parse_constant=lambda _: None)
    console().out(json.dumps(plain, indent=2))


def print_table(columns: Mapping[str, Sequence[Any]], most_rows: int | None = None, kept: int | None = None) -> None:
    """Numbers are rounded and set to the right. Columns past the first `kept` give way if the terminal is narrow."""
    out, rows = console(), len(next(iter(columns.values())))
    cells = {name: [_cell(value) for value in column[:most_rows]] for name, column in columns.items()}
    table, room = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False), out.width + 3
    for index, (name, column) in enumerate(cells.items()):
        room -= 3 + max(cell.cell_len for cell in [text(name), *column])
        if kept is not None and index >= kept and room < 0:
            break
        numeric = any(isinstance(value, int | float) for value in columns[name])
        table.add_column(text(name), justify="right" if numeric else "left", no_wrap=numeric, overflow="fold")
    for row in zip(*list(cells.values())[: len(table.columns)], strict=True):
        table.add_row(*row)
    out.print(table)
    if rows > table.row_count:
        print_line(f"... and {rows - table.row_count:,} more", "dim")


def print_written(folder: Path, files: Sequence[Path]) -> None:
    """Name the files that were written, and each inner folder once."""
    inner = (file.relative_to(folder).parts for file in files)
    names = dict.fromkeys(first + "/" * bool(rest) for first, *rest in inner)
    print_line(f"Written to {folder}: {', '.join(names)}")


def _cell(value: Any) -> Text:
    if isinstance(value, Text):
        return value
    return text(figure(value) if isinstance(value, int | float) else "" if value is None else str(value))
