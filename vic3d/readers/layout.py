"""Where the table lies among titles, comments, units and footnotes, in a text file or on a sheet."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest

from vic3d.readers.columns import is_gap, is_value
from vic3d.readers.names import counted, listed

Row = Sequence[str]

HEAD_ROWS = 300
"""The header must be among this many first rows, comments aside."""
TAIL_ROWS = 50
COMMENT_MARKS = ("#", "%", "//", "```")

_MOST_DETAILS = 30
_TOTAL = re.compile(r"(?i)(grand |sub)?(totals?|totaal|totale|sum|summe|gesamt|mean|average)\s*:?")
_UNIT = re.compile(r"[(\[].*[)\]]|-|%|°[CF]?|units?|deg|rad|min|px|[kcmµμun]?(?:[gmsLVW]|Hz|Pa|mol)[23²³]?(?:/\w+)?")
_RULE = re.compile(r"[-=+: ]*[-=]{3}[-=+: ]*")
_ROW_COUNT = re.compile(r"\(?\d+ rows?\b.*")


@dataclass(frozen=True)
class Layout:
    names: list[str]
    """One for each column; blank where there is none."""
    start: int
    """The index of the first row of data."""
    valued: list[int]
    """The columns that hold numbers, dates or booleans."""
    notes: list[str]


def find_layout(head: Sequence[Row], header: bool | None = None, noun: str = "line") -> Layout:
    """The header and the first row of data, from the first rows. `header` says whether there is one, if known."""
    rows = [[cell.strip() for cell in row] for row in head]
    shape = _Shape(rows)
    full = [index for index, row in enumerate(rows) if shape.is_full(row)]
    candidates = [] if header is False else shape.header_rows(rows, full)
    if not candidates and full and header is not False and (header or shape.opens_with_names(rows, full)):
        candidates = full[:1]

    if candidates:
        at = max(candidates, key=lambda index: shape.merit(rows[index], index))
        names, start = rows[at], at + 1
    else:
        start = next((index for index, row in enumerate(rows) if shape.opens_data(row)), full[0] if full else 0)
        at = next((index for index in reversed(range(start)) if any(rows[index])), start)
        names = shape.commented_names(rows[at]) if at < start and header is not False else []
        at = at if names else start

    notes = [f"The column names are on {noun} {at + 1}." if names else "There is no row of column names."]
    if above := sum(any(row) for row in rows[:at]):
        notes.append(f"Skipped {counted(above, noun)} above the table.")
    if names and start < len(rows) and _RULE.fullmatch("".join(rows[start])):
        start += 1
    if names and start < len(rows) and shape.is_units(rows[start]):
        notes.append(f"Skipped the units on {noun} {start + 1}: {listed(filter(None, rows[start]))}.")
        start += 1
    return Layout(shape.fit(names), start, shape.valued, notes)


def footer_length(tail: Sequence[Row], valued: Sequence[int]) -> int:
    """How many of the last rows are totals or footnotes. A last row that merely lacks its numbers is neither."""
    rows = [[cell.strip() for cell in row] for row in tail]
    length = 0
    for taken, row in enumerate(reversed(rows), 1):
        filled = [cell for cell in row if cell]
        if not filled:
            continue
        place = row.index(filled[0])
        if _ROW_COUNT.fullmatch(" ".join(filled)):  # as database shells end their output
            length = taken
            continue
        if _TOTAL.fullmatch(filled[0]) and len(rows) > taken:
            if any(_TOTAL.fullmatch(other[place]) for other in rows[: max(0, len(rows) - taken - 3)]):
                break  # a category of that name
            if any(map(is_value, filled)):
                length = taken
                continue
        numbers = [row[index] for index in valued if row[index]]
        if not valued or len(filled) > max(1, len(row) / 2) or any(is_value(cell) or is_gap(cell) for cell in numbers):
            break
        # A lone word is a row of data if it could be that row's only label.
        lone = len(filled) == 1 and len(row) - len(valued) > 1
        prose = _is_prose(row[place]) and not any(_is_prose(other[place]) for other in rows[: len(rows) // 2])
        if numbers or prose or (length and lone):
            length = taken
    return length


def _is_prose(cell: str) -> bool:
    return len(cell.split()) > 3 or ": " in cell or cell.startswith(("*", *COMMENT_MARKS))


def footer_note(footer: Sequence[Row]) -> list[str]:
    texts = [" ".join(" ".join(row).split()) for row in footer if "".join(row).strip()]
    return [f"Skipped {counted(len(texts), 'row')} below the table: {listed(texts, 3)}."] if texts else []


class _Shape:
    """What most of the rows have in common, and how one row compares."""

    def __init__(self, rows: Sequence[Row]) -> None:
        filled = [row for row in rows if any(row)]
        body = [row for row in filled if not self.is_comment(row)] or filled
        with_values = [row for row in body if any(map(is_value, row))] or body
        bulk = with_values[len(with_values) // 2 :][-40:]
        self.columns = list(zip_longest(*bulk, fillvalue=""))
        self.width = len(self.columns)
        self.used = sum(any(column) for column in self.columns)
        self.valued = [
            index
            for index, column in enumerate(self.columns)
            if 2 * sum(map(is_value, column)) > sum(not is_gap(cell) for cell in column)
        ]

    @staticmethod
    def is_comment(row: Row) -> bool:
        if not row or not row[0].startswith(COMMENT_MARKS):
            return False
        # "#" alone heads a column of row numbers, and "#N/A" or "#ff0000" opens a row of data.
        return row[0].startswith("```") or not any(map(is_value, row[1:])) or re.match(r"\W+(\s|$)", row[0]) is not None

    def is_full(self, row: Row) -> bool:
        """Whether a row has about as many cells as a row of data."""
        filled = sum(map(bool, row))
        unnamed_index = len(row) == self.width == 2 and not row[0]
        return filled > 0 and (2 * filled > self.used or unnamed_index) and not self.is_comment(row)

    def _valued_cells(self, row: Row) -> list[str]:
        return [row[index] for index in self.valued if index < len(row) and not is_gap(row[index])]

    def is_data(self, row: Row) -> bool:
        cells = self._valued_cells(row)
        return bool(cells) and all(map(is_value, cells)) and not self.is_comment(row)

    def opens_data(self, row: Row) -> bool:
        return self.is_full(row) or (len(row) == self.width and self.is_data(row))

    def header_rows(self, rows: Sequence[Row], full: Sequence[int]) -> list[int]:
        """The last run of rows before the data that have words where the data has numbers."""
        data = list(islice((index for index in full if self.is_data(rows[index])), 2 * _MOST_DETAILS))
        run: list[int] = []
        for index in full:
            row = rows[index]
            above = data[: bisect_left(data, index)]
            if above and 2 * len(above) >= len(data):
                break
            words = [cell for cell in self._valued_cells(self.fit(row)) if not is_value(cell)]
            # Details such as "Rows, 30" look like data, but are narrower than the table or set off from it.
            details = not above or all(sum(map(bool, rows[other])) < sum(map(bool, row)) for other in above)
            set_off = index > 0 and not any(rows[index - 1]) and len(words) == len(self.valued)
            if not words or (above and not (set_off or (details and len(words) == len(self.valued)))):
                continue
            if run and run[-1] == index - 1:
                run.append(index)
            elif not run or (len(words) == len(self.valued) and row != rows[run[0]]):
                run = [index]
        return run

    def merit(self, row: Row, index: int) -> tuple[int, bool, int]:
        """How good a header a row is, among neighbours that might all be one."""
        # A row of groups above the names repeats itself or has gaps, and so do most rows of units below them.
        words = {cell for cell in row if not (is_gap(cell) or is_value(cell) or cell.endswith(":"))}
        # Among labelled rows, one with words for its numbers may be data; with no labels it cannot.
        lower_first = 1 < len(self.valued) == self.width
        return len(words), not self.has_units(row), index if lower_first else -index

    def has_units(self, row: Row) -> bool:
        cells = self._valued_cells(row)
        return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells)

    def opens_with_names(self, rows: Sequence[Row], full: Sequence[int]) -> bool:
        """Whether the first row is a header, though no word in it stands above numbers."""
        first = rows[full[0]]
        if any(self.commented_names(row) for row in rows[: full[0]][-1:]):
            return False
        if not self.valued:
            recurring = (
                cell and cell in rows[index][place : place + 1]
                for place, cell in enumerate(first)
                for index in full[1:]
            )
            return not any(recurring)
        # Years, wavelengths or pandas' 0, 1, 2: evenly rising integers above columns of fractions.
        cells = self._valued_cells(first)
        if len(cells) < 2 or not all(cell.isdecimal() for cell in cells):
            return False
        steps = {int(after) - int(before) for before, after in pairwise(cells)}
        below = [cell for index in full[1:] for cell in self._valued_cells(rows[index])]
        fractions = sum(not cell.lstrip("-").isdecimal() for cell in below) > 0.6 * len(below)
        telling = cells[0] == "0" or (len(cells) > 2 and int(cells[0]) > 100) or len(cells) > 5
        return len(steps) == 1 and min(steps) > 0 and telling and (fractions or not first[0])

    def commented_names(self, row: Row) -> list[str]:
        """The names in a comment such as "# x y z", if it has one for each column."""
        if not self.is_comment(row):
            return []
        first = row[0].lstrip("#%/ ")
        names = [first, *row[1:]] if first else list(row[1:] if len(row) > self.width else row)
        return names if len(names) == self.width > 1 and all(names) and not any(map(is_value, names)) else []

    def is_units(self, row: Row) -> bool:
        cells = self._valued_cells(row)
        others = [cell for index, cell in enumerate(row) if index not in self.valued]
        if not cells or any(map(is_value, cells)) or self.is_comment(row):
            return False
        return self.has_units(row) or (all(_UNIT.fullmatch(cell) for cell in others if cell) and self.width > 1)

    def fit(self, names: Row) -> list[str]:
        """One name for each column. R leaves out the name above its row names, which come first."""
        if names and len(names) == self.width - 1 and all(self.columns[-1]) and all(self.columns[0]):
            if len(set(self.columns[0])) == len(self.columns[0]) and 0 not in self.valued:
                return ["", *names]
            if all(cell.isdecimal() for cell in self.columns[0]):
                return ["", *names]
        return [*names, *[""] * self.width][: max([self.width, *(at + 1 for at, name in enumerate(names) if name)])]
