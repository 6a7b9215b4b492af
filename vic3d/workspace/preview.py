"""How a source reads, what there is to choose about that, and whether the user should be asked."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from vic3d.errors import UserError
from vic3d.readers import estimate_rows, read, sheets, tables
from vic3d.readers.chunked import files_of
from vic3d.readers.formats import SQLITE, TEXT, WORKBOOK
from vic3d.readers.sources import read_start, source_format
from vic3d.readers.text import opened
from vic3d.recipe import Source
from vic3d.table import Table

_MOST_ROWS_READ = 100_000
_FOR_TEXT = ("separator", "decimal", "header", "encoding", "day_first")
_FIELDS = {
    "separator": "Separator",
    "decimal": "Decimal mark",
    "header": "Column names",
    "encoding": "Encoding",
    "day-first": "Dates",
    "sheet": "Sheet",
    "table": "Table",
    "sql": "Query",
    "compensate": "Compensate",
}
LABELS = {option.replace("-", "_"): label for option, label in _FIELDS.items()}
"""What the window calls each of a source's options."""

_OPTION = re.compile(rf"(?<!\S)--(?:no-)?({'|'.join(_FIELDS)})\b(?: or --no-\S+)?")
_GUESS = re.compile(r"--(?:decimal|encoding) says otherwise|--no-day-first settles|--sheet chooses another")
_REWORDED = {
    r"Give --decimal .*": "Choose the decimal mark.",
    r"\nA recipe keeps no password.*": "",
    r"--\w+ chooses another:": "There is also",
    r"--table X reads them": "choose the table X to read them",
    r"Choose one with --table, or give --sql: .*": "Choose one, or type a query.",
    r"--no-header": "“None” for the column names",
}


@dataclass(frozen=True, eq=False)
class Preview:
    source: Source
    options: tuple[str, ...] = ()
    """Those of the source's that apply to its format."""
    names: tuple[str, ...] = ()
    """Its sheets or tables."""
    table: Table | None = None
    estimate: int | None = None
    """About how many rows there are, if `table` has only the first."""
    problem: str = ""
    start: str = ""
    """The first lines of a text that could not be read."""


def preview_of(source: Source) -> Preview:
    """Takes as long as reading does, but for a large text or Parquet."""
    options, names = tuple[str, ...](), list[str]()
    try:
        form = source_format(source) or SQLITE
        cells_are_text = _FOR_TEXT if form is TEXT or form.name == "XYZ" else ()
        options = (*form.options, *(("header", "decimal", "day_first") if form is WORKBOOK else cells_are_text))
        names = sheets(source) or tables(source)
        rows = estimate_rows(source)
        if rows and rows > _MOST_ROWS_READ:
            return Preview(source, options, tuple(names), read_start(source), rows)
        table = read(source)
        return Preview(source, options, tuple(names or _offered(" ".join(table.notes))), table)
    except UserError as error:
        start = _start_of(source) if "separator" in options else ""
        return Preview(source, options, tuple(names or _offered(str(error))), problem=str(error), start=start)


def doubts(table: Table, source: Source) -> list[str]:
    """The notes on a reading that rest on a guess which may well be wrong."""
    guesses = [note for note in table.notes if _GUESS.search(note) and not (source.sheet and "--sheet" in note)]
    if len(table.columns) == 1 and table.kind(table.columns[0]) == "text" and not source.separator:
        guesses.append("There is only one column, of text. Is the separator another one?")
    return guesses


def can_be_settled(problem: Exception) -> bool:
    """Whether a reader's refusal names an option that would let it go on."""
    return isinstance(problem, UserError) and bool(_OPTION.search(str(problem)))


def in_window_words(message: str) -> str:
    """A reader's message, with the window's fields in place of the command line's options."""
    for phrase, instead in _REWORDED.items():
        message = re.sub(phrase, instead, message)
    return _OPTION.sub(lambda option: f"“{_FIELDS[option[1]]}”", message)


def with_password(url: str, password: str) -> str:
    found = re.fullmatch(r"(\w[\w+]*://[^/]+)(@.*)", url)
    if not found:
        raise UserError("A password needs a user's name in the address, as in postgresql://user@host/database.")
    return f"{found[1]}:{quote(password, safe='')}{found[2]}"


def _start_of(source: Source) -> str:
    with suppress(Exception), opened(files_of(Path(source.location).expanduser())[0]) as (content, _):
        lines = content.read(1 << 15).decode(source.encoding or "utf-8", errors="replace").splitlines()
        return "\n".join(line[:400] for line in lines[:100])
    return ""


def _offered(message: str) -> list[str]:
    """The arrays or embeddings that a reader's message offers."""
    listing = re.search(r"--table(?: chooses another)?: (.*)", message)
    return re.findall(r"'([^']*)'", listing[1]) if listing else []
