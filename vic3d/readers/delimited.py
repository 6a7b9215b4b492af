"""Delimited text: CSV and its relatives, as they are really saved or typed."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from vic3d.errors import UserError
from vic3d.readers import limits
from vic3d.readers.arrays import count, from_texts, split_at_spaces, split_text, text_table
from vic3d.readers.columns import is_value
from vic3d.readers.layout import COMMENT_MARKS, HEAD_ROWS, TAIL_ROWS, Row, find_layout, footer_length, footer_note
from vic3d.readers.names import counted, listed
from vic3d.readers.parser import parse
from vic3d.readers.separators import (
    ALIGNED,
    NO_SEPARATOR,
    SEPARATOR_NAMES,
    SPACES,
    find_separator,
    separator_named,
    split_rows,
)
from vic3d.readers.text import Origin, line_blocks
from vic3d.recipe.source import Source
from vic3d.table import Table

_HEAD_BYTES = 1 << 20
_SLOW_BYTES = 1 << 17


def read(origin: Origin, source: Source) -> Table:
    text = DelimitedText(origin, source)
    return parse(limits.gather(text.chunks()), source, text.notes, text.separator)


class DelimitedText:
    """The cells of a delimited text, to be gone through once. `notes` is complete after the last chunk."""

    def __init__(self, origin: Origin, source: Source) -> None:
        self.notes: list[str] = []
        self._oddities = Counter[str]()
        self._blocks = line_blocks(origin, source.encoding, self.notes)
        first = next(self._blocks, b"")
        head = _head_of(first)
        if not source.separator and _is_wrapped(head):
            self.notes.append("Each line is wrapped in quotes, which are taken off.")
            self._blocks, first = map(_unwrapped, self._blocks), _unwrapped(first)
            head = _head_of(first)
        declared = re.match(r'"?sep=(.)"?[\r\n]', head)
        if source.separator:
            self.separator = separator_named(source.separator)
        else:
            self.separator = declared[1] if declared else find_separator(head)
        if self.separator != NO_SEPARATOR:
            self.notes.append(f"Separator: {SEPARATOR_NAMES.get(self.separator, repr(self.separator))}.")

        rows: list[Row] = []
        ends = [0]
        for row, end in split_rows(head, self.separator):
            limits.check_size(columns=len(row))
            rows.append([] if declared and not rows else self._resplit(row))
            ends.append(end)
        self._layout = find_layout(rows, source.header)
        self.names = self._layout.names
        if not self.names:
            raise UserError("The text has separators, but no cells.")
        self.notes += self._layout.notes
        if self.separator == "," and source.header is not False and self._layout.start:
            _check_commas(rows[self._layout.start - 1], rows[self._layout.start :], self.names)
        self._first = first[len(head[: ends[self._layout.start]].encode()) :]

    def chunks(self) -> Iterator[pa.Table]:
        """The rows of data, as text. There is at least one chunk."""
        held = text_table([], self.names)
        for block in self._whole_rows():
            held = pa.concat_tables([held, self._without_fillers(self._split(block))])
            if held.num_rows > TAIL_ROWS:
                yield held[:-TAIL_ROWS]
                held = held[-TAIL_ROWS:]
        tail = list(zip(*(column.to_pylist() for column in held.columns), strict=True))
        end = len(tail) - footer_length(tail, self._layout.valued)
        self.notes += footer_note(tail[end:])
        if skipped := self._oddities["skipped"]:
            self.notes.append(f"Skipped {counted(skipped, 'row')} within the table: empty, comments or names again.")
        if short := self._oddities["short"]:
            self.notes.append(f"{counted(short, 'row')} stopped short; the cells left off are missing.")
        yield held[:end]

    def _resplit(self, row: list[str]) -> list[str]:
        """Some programs quote the whole header as if it were one cell. A quoted title has spaces after its commas."""
        if len(row) == 1 and self.separator in ",;\t|" and re.search(rf"[{self.separator}]\S", row[0]):
            return next(split_rows(row[0], self.separator))[0]
        return row

    def _whole_rows(self) -> Iterator[bytes]:
        """Blocks that do not end within a quoted cell."""
        separator = re.escape(self.separator.encode())
        quoted = re.compile(rb'(?<![^%b\r\n])"(?:[^"]++|"")*+("?)' % separator)
        held = b""
        for block in chain([self._first], self._blocks):
            block, held = held + block, b""
            if b'"' in block and block.count(b'"') % 2 and self.separator not in (SPACES, ALIGNED):
                opening = next((match.start() for match in quoted.finditer(block) if not match[1]), None)
                if opening is not None and len(block) - opening > limits.MAX_LINE_BYTES // 4:
                    raise _unclosed(block[opening:])
                if opening is not None:
                    held = block
                    continue
            if block:
                yield block
        if held:
            raise _unclosed(held[opening:])

    def _split(self, block: bytes) -> pa.Table:
        spaced = self.separator in (SPACES, ALIGNED)
        table = self._split_at_spaces(block) if spaced else self._split_at_separators(block)
        if table is None:
            # Halving leaves only the neighbours of an odd row to Python.
            half = block.find(b"\n", len(block) // 2) + 1
            if _SLOW_BYTES < half < len(block) and block.count(b'"', 0, half) % 2 == 0:
                return pa.concat_tables([self._split(block[:half]), self._split(block[half:])])
            rows = (self._fitted(row) for row, _ in split_rows(block.decode(), self.separator))
            table = text_table([row for row in rows if row], self.names)
        return table

    def _split_at_separators(self, block: bytes) -> pa.Table | None:
        if b'"' in block and re.search(rb'%b +"[^"\r\n]+"' % re.escape(self.separator.encode()), block[:100_000]):
            return None  # Arrow does not see a quote after padding
        return split_text(block, self.names, self.separator)

    def _split_at_spaces(self, block: bytes) -> pa.Table | None:
        if self.separator == ALIGNED or b'"' in block:
            return None
        lines = pc.ascii_trim_whitespace(pc.split_pattern(from_texts([block.decode()]), "\n").flatten())
        return split_at_spaces(lines.filter(pc.binary_length(lines).cast(pa.bool_())), self.names)

    def _fitted(self, row: list[str]) -> list[str]:
        """A row with one cell for each column, or with none if it is not data."""
        width = len(self.names)
        if len(row) == width:
            return row
        if not "".join(row).strip():
            return []
        if row[0].lstrip().startswith(COMMENT_MARKS) and not re.match(r"#\w", row[0]):
            self._oddities["skipped"] += 1
            return []
        spaced = self.separator in (SPACES, ALIGNED)
        values = sum(is_value(cell.strip()) for cell in row) if spaced or len(row) == 1 else len(row)
        if spaced and 2 * values < len(self._layout.valued):
            row = [" ".join(row)]
        elif spaced or "".join(row[width:]).strip():
            raise UserError(
                f"The row {listed([self.separator.join(row)])} has {counted(len(row), 'cell')}, but the table has "
                f"{counted(width, 'column')}. Put quotes round cells that hold the separator, write NA for missing "
                "ones, or name the right separator with --separator."
            )
        self._oddities["short"] += len(row) < width and values > 0
        return row[:width] + [""] * (width - len(row))

    def _without_fillers(self, table: pa.Table) -> pa.Table:
        """Less the rows that are empty, comments, or the header again, as after joining files."""
        first = pc.utf8_trim_whitespace(table[0])
        empty = pc.invert(pc.binary_length(first).cast(pa.bool_()))
        again = pc.is_in(first, from_texts(self.names[:1] if any(self.names) and len(self.names) > 1 else []))
        fillers = [
            _narrowed(empty, table, lambda _, cells: pc.is_in(cells, from_texts([""]))),
            _narrowed(again, table, lambda name, cells: pc.is_in(cells, from_texts([name]))),
        ]
        if self._layout.valued:
            comment = pc.or_(pc.starts_with(first, "# "), pc.starts_with(first, "//"))
            wordy = table.select([0, *(index for index in self._layout.valued if index)])
            fillers.append(_narrowed(comment, wordy, lambda _, cells: pc.match_substring_regex(cells, r"^$|^[^-\d.]")))
        filler = reduce(pc.or_, fillers)
        self._oddities["skipped"] += (number := count(filler))
        return table.filter(pc.invert(filler)) if number else table


def _narrowed(
    rows: pa.ChunkedArray, table: pa.Table, test: Callable[[str, pa.ChunkedArray], pa.ChunkedArray]
) -> pa.ChunkedArray:
    """Those of the rows marked whose cells after the first all pass a test."""
    for name, cells in zip(table.column_names[1:], table.columns[1:], strict=True):
        if not pc.any(rows).as_py():
            break
        rows = pc.and_(rows, test(name, pc.utf8_trim_whitespace(cells)))
    return rows


def _head_of(block: bytes) -> str:
    """The first lines, enough of them to show the layout."""
    end = lines = 0
    for line in re.finditer(rb"[^\r\n]*(?:\r\n?|\n)", block):
        end = line.end()
        lines += bool(line[0].strip()) and not line[0].startswith(b"#")
        if lines >= HEAD_ROWS or (end > _HEAD_BYTES and lines > 4):
            break
    head = block[:end].decode()
    if not head.strip():
        raise UserError("The file is empty.")
    if len(re.findall(r"[\x00-\x08]", head)) > max(8, len(head) / 100):
        raise UserError("This is neither text nor a format that vic3d reads. If it is UTF-16 text, give --encoding.")
    return head


def _is_wrapped(head: str) -> bool:
    """Whether every line is one quoted cell, as when a spreadsheet that expects another separator saves a CSV."""
    lines = head.strip().splitlines()
    if len(lines) < 2 or not all(re.fullmatch(r'"(?:[^"]|"")*+"', line) for line in lines):
        return False
    separated = any(all(separator in line for line in lines) for separator in ",;\t")
    return separated and not is_value(lines[0][1:-1]) and any(map(is_value, re.split("[,;\t]", lines[-1][1:-1])))


def _unwrapped(block: bytes) -> bytes:
    return re.sub(rb'(?m)^"|"(?=\r?$)', b"", block).replace(b'""', b'"')


def _check_commas(above: Row, rows: Sequence[Row], names: Row) -> None:
    """Refuse a text whose commas both separate cells and mark decimals, so that its rows outgrow its header."""
    words = len(above) > 1 and all(cell.strip() and not is_value(cell.strip()) for cell in above)
    if not words or above[0].startswith(COMMENT_MARKS) or list(names[1:]) == list(above):
        return
    if any("".join(row[len(above) :]).isdecimal() for row in rows) and not any("." in "".join(row) for row in rows):
        raise UserError(
            f"The header has {len(above)} names, but rows have up to {max(map(len, rows))} cells. If commas mark "
            "decimals or thousands too, save the file with semicolons between cells; otherwise give --no-header."
        )


def _unclosed(text: bytes) -> UserError:
    start = text[:80].decode(errors="replace").splitlines()[0]
    return UserError(f"The quote that opens {start!r} is never closed. Close or remove it; or the file was cut short.")
