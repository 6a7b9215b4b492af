"""From the cells of a table of text to its values, whole or in chunks."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.compute as pc

from vic3d.errors import UserError
from vic3d.readers.columns import TextColumn, column_for, sample_of
from vic3d.readers.names import unique_names
from vic3d.readers.numbers import NumberStyle
from vic3d.recipe.source import ReadAs, Source
from vic3d.table import Table

BLOCK_ROWS = 250_000
"""Rows surveyed at a time, however the table is read: a column's kind is guessed from its first block."""

Parsed = list[pa.ChunkedArray | None]


class Parser:
    """Surveys every block of a table, and then gives the values of any of its rows."""

    def __init__(self, names: Sequence[str], source: Source, separator: str | None = None) -> None:
        self._names, self._source, self._separator = names, source, separator
        self._columns: list[TextColumn | None] = [None] * len(names)
        self._used = [bool(name.strip()) for name in names]
        self._decimal: str | None = source.decimal
        self._notes: dict[str, None] = {}

    def survey(self, cells: pa.Table) -> Parsed:
        self._guess_kinds(cells)
        for index, used in enumerate(self._used):
            self._used[index] = used or bool(pc.max(pc.binary_length(pc.utf8_trim_whitespace(cells[index]))).as_py())
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            return list(pool.map(lambda column, own: column and column.survey(own), self._columns, cells.columns))

    def table(self, cells: pa.Table, notes: Iterable[str] = (), parsed: Parsed | None = None) -> Table:
        """The table of some rows, less the columns that have neither a name nor any content."""
        kept = [index for index, used in enumerate(self._used) if used]
        names = unique_names(self._names[index] for index in kept)

        def values(index: int) -> pa.ChunkedArray:
            return (self._columns[index] or TextColumn()).values(cells[index], parsed[index] if parsed else None)

        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            columns = list(pool.map(values, kept))
        notes = [*notes, *self._notes]
        for name, index in zip(names, kept, strict=True):
            notes += (self._columns[index] or TextColumn()).notes(name)
        read_as = ReadAs(decimal=self._source.decimal, day_first=self._source.day_first)
        cells = cells.select(kept).rename_columns(names)
        return Table(cells, pa.Table.from_arrays(columns, names), tuple(notes), read_as=read_as)

    def _guess_kinds(self, cells: pa.Table) -> None:
        samples = {index: sample_of(cells[index]) for index, column in enumerate(self._columns) if column is None}
        styles = {index: NumberStyle.of(sample) for index, sample in samples.items() if sample}
        numeric = {index: style for index, style in styles.items() if 2 * style.numbers > len(samples[index])}
        shown = [style.decimal for style in numeric.values() if style.decimal]
        if self._decimal is None and shown:
            self._decimal = max(".,", key=shown.count)
        for index, style in styles.items():
            decimal = self._source.decimal or style.decimal or self._decimal
            if decimal is None:
                decimal = self._assume_decimal(style.doubtful if index in numeric else None)
            elif decimal == "," and index in numeric and "," in style.marks:
                self._notes["Numbers have a decimal comma."] = None
            # Other columns settle the doubt only if they agree with each other.
            if (
                index in numeric
                and style.doubtful
                and len(set(shown)) > 1
                and not (self._source.decimal or style.decimal)
            ):
                self._note_guess(style.doubtful, decimal)
            self._columns[index] = column_for(samples[index], style, decimal, self._source.day_first)

    def _assume_decimal(self, doubtful: str | None) -> str:
        """The decimal mark where no cell shows it. `doubtful` is a cell such as 1,234."""
        if doubtful is None or ("." in doubtful and self._separator != ";"):
            return "."
        if self._separator not in (",", ";"):
            raise UserError(
                f"The comma in numbers such as {doubtful} may mark decimals or thousands. "
                'Give --decimal "," if decimals, or --decimal "." if thousands.'
            )
        decimal = "," if self._separator == ";" and "," in doubtful else "."
        self._note_guess(doubtful, decimal)
        return decimal

    def _note_guess(self, doubtful: str, decimal: str) -> None:
        role = "decimals" if decimal in doubtful else "thousands"
        self._notes[f"The mark in numbers such as {doubtful} is taken for {role}; --decimal says otherwise."] = None


def parse(cells: pa.Table, source: Source, notes: Iterable[str] = (), separator: str | None = None) -> Table:
    """The table of text cells that are all in memory."""
    parser = Parser(cells.column_names, source, separator)
    blocks = [parser.survey(block) for block in rechunk([cells], BLOCK_ROWS)]
    parsed: Parsed = [
        None if any(piece is None for piece in pieces) else _joined(pieces) for pieces in zip(*blocks, strict=True)
    ]
    return parser.table(cells, notes, parsed)


def _joined(pieces: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    return pa.chunked_array([chunk for piece in pieces for chunk in piece.chunks], pieces[0].type)


def rechunk(tables: Iterable[pa.Table], rows: int) -> Iterator[pa.Table]:
    """The same rows in chunks of the size given, and a last that may be smaller. No rows make one empty chunk."""
    held, any_given = None, False
    for table in tables:
        held = table if held is None else pa.concat_tables([held, table])
        while held.num_rows >= rows:
            yield held.slice(0, rows)
            held, any_given = held.slice(rows), True
    if held is not None and (held.num_rows or not any_given):
        yield held
