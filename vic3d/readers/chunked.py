"""Tables of text or Parquet that come in pieces: a folder of files, or a file too large to hold."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path

import pyarrow as pa

from vic3d.errors import UserError
from vic3d.readers import columnar
from vic3d.readers.delimited import DelimitedText
from vic3d.readers.formats import PARQUET, TEXT, format_of, suffix_of
from vic3d.readers.limits import Size, gather
from vic3d.readers.names import counted, listed, unique_names
from vic3d.readers.parser import BLOCK_ROWS, Parser, parse, rechunk
from vic3d.readers.stored import stored_table
from vic3d.readers.text import opened
from vic3d.recipe.source import Source
from vic3d.table import Table

Stamps = tuple[tuple[Path, int, int], ...]
"""Files with their sizes and times of change, so that a survey is not used for other content."""


def files_of(path: Path) -> list[Path]:
    """A file itself, or the tables in and below a folder, with "part-2" before "part-10"."""
    if not path.is_dir():
        return [path]
    found = [file for file in path.rglob("*") if file.is_file()]
    found = [file for file in found if not any(part[0] in "._" for part in file.relative_to(path).parts)]
    parquet = [file for file in found if suffix_of(file) in PARQUET.suffixes]
    text = [file for file in found if suffix_of(file) in (".csv", ".tsv")]
    if parquet and text:
        raise UserError("The folder has both Parquet and CSV files. Keep one table's files in a folder of their own.")
    files = parquet or text or [file for file in found if suffix_of(file) in TEXT.suffixes]
    if not files:
        raise UserError("The folder has no CSV or Parquet files.")
    files = [file for file in files if file.stat().st_size] or files
    return sorted(files, key=lambda file: re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), str(file)))


def read_folder(folder: Path, source: Source) -> Table:
    files = files_of(folder)
    if format_of(files[0]) is PARQUET:
        return stored_table(gather(columnar.parquet_chunks(files, folder)), _joined_note(files))
    text = _Texts(files, source)
    return parse(gather(text.chunks()), source, text.notes, text.separator)


def stream(path: Path, source: Source, rows: int) -> Iterator[Table]:
    files = files_of(path)
    stamps = _stamps(files)
    if format_of(files[0]) is PARQUET:
        identifiers = _survey_parquet(stamps)
        for cells in rechunk(columnar.parquet_chunks(files, path), rows):
            yield stored_table(cells, _joined_note(files), identifiers)
    else:
        parser, notes = _survey_text(stamps, source)
        for cells in rechunk(_Texts(files, source).chunks(), rows):
            yield parser.table(cells, notes)


def parquet_pieces(path: Path, rows: int) -> Iterator[Callable[[], Table]]:
    files = files_of(path)
    identifiers = _survey_parquet(_stamps(files))
    for load in columnar.parquet_pieces(files, path, rows):
        yield partial(_stored, load, _joined_note(files), identifiers)


def _stored(load: Callable[[], pa.Table], notes: list[str], identifiers: list[int]) -> Table:
    return stored_table(load(), notes, identifiers)


def _stamps(files: Sequence[Path]) -> Stamps:
    return tuple((file, (status := file.stat()).st_size, status.st_mtime_ns) for file in files)


def slices(table: Table, rows: int) -> Iterator[Table]:
    for start in range(0, max(1, len(table)), rows):
        yield replace(table, cells=table.cells.slice(start, rows), values=table.values.slice(start, rows))


def estimate_size(path: Path) -> Size:
    files = files_of(path)
    if format_of(files[0]) is PARQUET:
        sizes = list(map(columnar.parquet_size, files))
        return Size(sum(size.rows for size in sizes), sum(size.bytes for size in sizes))
    with opened(files[0]) as (content, file):
        start = content.read(1 << 20)
        times = sum(file.stat().st_size for file in files) / file.tell()
    lines = max(start.count(b"\n"), start.count(b"\r"), 1)
    columns = 1 + max(start.count(separator) for separator in b",;\t| ") // lines
    return Size.of_cells(max(0, round(lines * times) - len(files)), columns, round(len(start) * times))


@lru_cache(maxsize=4)
def _survey_text(stamps: Stamps, source: Source) -> tuple[Parser, list[str]]:
    text = _Texts([file for file, _, _ in stamps], source)
    parser = Parser(text.names, source, text.separator)
    for block in rechunk(text.chunks(), BLOCK_ROWS):
        parser.survey(block)
    return parser, text.notes


@lru_cache(maxsize=4)
def _survey_parquet(stamps: Stamps) -> list[int]:
    return columnar.parquet_identifiers([file for file, _, _ in stamps])


def _joined_note(files: Sequence[Path]) -> list[str]:
    names = f"{files[0].name} to {files[-1].name}"
    return [f"The rows of {counted(len(files), 'file')} are joined, from {names}."] if len(files) > 1 else []


class _Texts:
    """Delimited texts one after another, each with a layout of its own and the columns of the first."""

    def __init__(self, files: Sequence[Path], source: Source) -> None:
        self._files, self._source = files, source
        self._first = DelimitedText(files[0], source)
        self.names, self.separator = self._first.names, self._first.separator
        self.notes = _joined_note(files)

    def chunks(self) -> Iterator[pa.Table]:
        texts = chain([self._first], (DelimitedText(file, self._source) for file in self._files[1:]))
        for file in self._files:
            try:
                text = next(texts)
                yield from self._aligned(text.chunks(), text.names)
            except UserError as error:
                raise (UserError(f"{file.name}: {error}") if len(self._files) > 1 else error) from None
            self.notes += [note for note in text.notes if note not in self.notes[:30]][: max(0, 30 - len(self.notes))]

    def _aligned(self, chunks: Iterable[pa.Table], names: Sequence[str]) -> Iterator[pa.Table]:
        wanted, own = unique_names(self.names), unique_names(names)
        if not any(names) and len(names) == len(self.names):  # as after `split`, which leaves one header
            own = wanted
        if differing := sorted(set(own) ^ set(wanted)):
            raise UserError(f"Its columns are not those of {self._files[0].name}; they differ in {listed(differing)}.")
        for chunk in chunks:
            yield chunk.rename_columns(own).select(wanted).rename_columns(self.names)
