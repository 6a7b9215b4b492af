"""Reading a source, whatever it is, and saying why when that fails."""

import atexit
import lzma
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vic3d.errors import UserError
from vic3d.readers import chunked, columnar, database, delimited, workbook
from vic3d.readers.formats import PARQUET, SQLITE, TEXT, WORKBOOK, Format, format_of
from vic3d.readers.frames import to_frame
from vic3d.readers.limits import Size
from vic3d.readers.parser import parse
from vic3d.readers.stored import stored_table
from vic3d.recipe.samples import why_missing
from vic3d.recipe.source import ReadAs, Source
from vic3d.table import Table

if TYPE_CHECKING:
    import pandas as pd


def read(source: Source) -> Table:
    """The whole table. A folder gives the rows of all its files, in the order of their names."""
    if source.is_url:
        _check_options(source, SQLITE, "a database")
        return database.read_url(source)
    with _reading(source) as (path, form):
        return chunked.read_folder(path, source) if path.is_dir() else form.read(path, source)


def read_table(location: str | os.PathLike[str], **options: Any) -> "pd.DataFrame":
    """Read a file, a folder of CSV or Parquet files, a database URL, "sample:NAME", or "-" for standard input.

    The options, each worked out when left out, are `sheet`, `table`, `sql`, `separator`, `decimal`, `header`,
    `encoding`, `day_first` and `compensate`. The frame's `attrs["notes"]` say how the table was read.
    """
    known = [name for name in Source.model_fields if name != "location"]
    if unknown := options.keys() - set(known):
        raise UserError(f"read_table has no option {min(unknown)!r}. It has {', '.join(known)}.")
    if isinstance(options.get("sheet"), int):
        options["sheet"] = str(options["sheet"])
    return to_frame(read(Source.of(location=os.fspath(location), **options)))


def read_alike(source: Source, earlier: ReadAs | Source | None) -> Source:
    """The source with the options that made an earlier table's values, where its format has them."""
    if earlier is None:
        return source
    try:
        form = source_format(source)
    except UserError:  # Reading it will say what is wrong.
        return source
    compensate = bool(earlier.compensate and form and "compensate" in form.options)
    return source.replace(decimal=earlier.decimal, day_first=earlier.day_first, compensate=compensate)


def read_start(source: Source, rows: int = 2000) -> Table:
    """The first rows of a `streamable` source, at once. Their types may not hold for the rows that follow."""
    with _reading(source) as (path, form):
        files = chunked.files_of(path)
        if form is PARQUET:
            return stored_table(next(columnar.parquet_chunks(files, path))[:rows])
        text = delimited.DelimitedText(files[0], source)
        return parse(next(text.chunks())[:rows], source, text.notes, text.separator)


def stream(source: Source, rows: int = 1_000_000) -> Iterator[Table]:
    """The table of `read` in chunks of `rows` rows, of which there is at least one.

    Memory is bounded if the source is `streamable`; any other is read whole first. The first call on a text goes
    through it twice, since the last row can change a column's type; that survey is kept for later calls.
    """
    if rows < 1:
        raise ValueError("A chunk has at least one row.")
    if not streamable(source):
        yield from chunked.slices(read(source), rows)
        return
    with _reading(source) as (path, _):
        yield from chunked.stream(path, source, rows)


@dataclass(frozen=True, eq=False)
class Sent:
    """A piece that has been read already, and so travels with its rows."""

    chunk: Table

    def __call__(self) -> Table:
        return self.chunk


def pieces(source: Source, rows: int = 1_000_000) -> Iterator[Callable[[], Table]]:
    """The chunks of `stream` as functions for other processes to call. Parquet is read there; the rest is sent."""
    if source_format(source) is not PARQUET:
        yield from map(Sent, stream(source, rows))
        return
    with _reading(source) as (path, _):
        for load in chunked.parquet_pieces(path, rows):
            yield partial(_load_elsewhere, load, source.location)


def _load_elsewhere(load: Callable[[], Table], location: str) -> Table:
    with _explained(f"{location}, on a worker", PARQUET):
        return load()


def streamable(source: Source) -> bool:
    """Whether the source is delimited text or Parquet, as a file or a folder."""
    return source_format(source) in (TEXT, PARQUET)


def estimate_size(source: Source) -> Size | None:
    """Of a `streamable` source. Parquet's rows are exact, and a text is judged by its first megabyte."""
    if not streamable(source):
        return None
    with _reading(source) as (path, _):
        return chunked.estimate_size(path)


def estimate_rows(source: Source) -> int | None:
    return size.rows if (size := estimate_size(source)) else None


def sheets(source: Source) -> list[str]:
    """The names of a workbook's sheets; none for any other source."""
    if source_format(source) is not WORKBOOK:
        return []
    with _reading(source) as (path, _):
        return workbook.sheet_names(path)


def tables(source: Source) -> list[str]:
    """The names of a database's tables and views; none for any other source."""
    if source.is_url:
        return database.table_names(source)
    if source_format(source) is not SQLITE:
        return []
    with _reading(source) as (path, _):
        return database.table_names(path)


def source_format(source: Source) -> Format | None:
    """None for a database's URL."""
    if source.is_url:
        return None
    with _reading(source) as (_, form):
        return form


@contextmanager
def _reading(source: Source) -> Iterator[tuple[Path, Format]]:
    """A source's file or folder and its format. What goes wrong with the file becomes a message that names it."""
    name = "Standard input" if source.location == "-" else source.location
    with _explained(name, TEXT):
        path = _path_of(source.location)
        form = format_of(chunked.files_of(path)[0])
    with _explained(name, form):
        _check_options(source, form, form.name)
        yield path, form


@contextmanager
def _explained(name: str, form: Format) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{name}: {error}") from None
    except FileNotFoundError:
        raise UserError(f"{name}: {why_missing(name)}") from None
    except PermissionError:
        raise UserError(f"{name}: You may not read this file, or another program has locked it.") from None
    except MemoryError:
        raise UserError(f"{name}: The table does not fit in memory.") from None
    except BaseException as error:
        # A binary format's library may raise anything at all on damaged bytes, and one in Rust may panic.
        damage = Exception if form.signatures else (OSError, EOFError, zlib.error, lzma.LZMAError)
        if not isinstance(error, damage) and type(error).__name__ != "PanicException":
            raise
        raise UserError(f"{name}: Cannot be read as {form.name}; it may be cut short or damaged ({error}).") from error


def _check_options(source: Source, form: Format, name: str) -> None:
    for option in ("sheet", "table", "sql", "compensate"):
        if getattr(source, option) and option not in form.options:
            raise UserError(f"--{option} does not apply to {name}.")


def _path_of(location: str) -> Path:
    path = Path(os.path.expanduser(location))  # noqa: PTH111 (Path's own raises on a name such as "~$book.xlsx")
    if location == "-":
        return _spooled(sys.stdin)
    return _spooled(path) if path.is_fifo() else path


@cache
def _spooled(pipe: Any) -> Path:
    """A pipe's content as a file, since readers look ahead and may be asked again."""
    folder = tempfile.mkdtemp(prefix="vic3d-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    path = Path(folder, "input")
    with pipe.open("rb") if isinstance(pipe, Path) else nullcontext(pipe.buffer) as content, path.open("wb") as file:
        shutil.copyfileobj(content, file)
    return path
