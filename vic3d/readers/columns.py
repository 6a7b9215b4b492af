"""What a column of text holds.

Its first cells suggest a kind: numbers, dates, booleans or text. Every cell is then surveyed, a block at a time, and
only after that is the type settled, so that a table read in chunks has the values of the same table read whole.
"""

import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vic3d.readers.arrays import blank_out, from_numpy, from_texts
from vic3d.readers.dates import TIMESTAMP, date_shape, parse_dates
from vic3d.readers.names import counted, listed
from vic3d.readers.numbers import NumberStyle, has_leading_zeros, is_number, parse_numbers

MISSING = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N"})
BLANK = MISSING | {"-", "--", "–", "—", ".", "na", "NAN", "-nan", "None", "none"}
"""Missing among numbers or dates; in a column of text these may mean something."""
LARGEST_EXACT = 2**53
"""Integers from here on lose digits as float64, so they are taken for identifiers."""

_SAMPLE = 300
_BLANKS = from_texts(BLANK)
_STRAY = re.compile(r"(?i)[<>~≈≤≥].*|#[A-Z/0]+[!?]?|n\.? ?[ad]\.?|b\.?d\.?l?\.?|lo[dq]|missing|unknown|error")


@lru_cache(maxsize=1 << 14)
def is_value(text: str) -> bool:
    """Whether one trimmed cell is a number, a date or a boolean."""
    return is_number(text) or text.lower() in ("true", "false") or date_shape(text) is not None


def is_gap(text: str) -> bool:
    """Whether one trimmed cell is among the usual stand-ins for a number."""
    return text in BLANK or _STRAY.fullmatch(text) is not None


def present(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells trimmed, and null where they are blank."""
    trimmed = pc.utf8_trim_whitespace(cells)
    return blank_out(trimmed, pc.is_in(trimmed, _BLANKS))


def sample_of(cells: pa.ChunkedArray) -> list[str]:
    """Cells that are not blank, from all over the column."""
    step = len(cells) // _SAMPLE
    if step > 1:
        sample = present(cells.take(from_numpy(np.arange(0, len(cells), step)))).drop_null()
        if len(sample) >= _SAMPLE // 10:
            return sample.to_pylist()
    return present(cells).drop_null()[: 2 * _SAMPLE].to_pylist()


class TextColumn:
    """A column of text, and the base of the kinds that text may turn out to hold."""

    def __init__(self) -> None:
        self._parsed = 0
        self._strays = 0
        self._examples: dict[str, None] = {}

    def survey(self, cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
        """Take account of a block. The result may be handed to `values`, to save parsing the block again."""
        return None

    def values(self, cells: pa.ChunkedArray, parsed: pa.ChunkedArray | None = None) -> pa.ChunkedArray:
        """The values of a block, once all blocks are surveyed."""
        trimmed = pc.utf8_trim_whitespace(cells)
        return blank_out(trimmed, pc.is_in(trimmed, from_texts(MISSING)))

    def notes(self, name: str) -> list[str]:
        return []

    def _count(self, cells: pa.ChunkedArray, parsed: pa.ChunkedArray) -> None:
        self._parsed += len(parsed) - parsed.null_count
        if parsed.null_count:
            strays = present(cells.filter(pc.is_null(parsed))).drop_null()
            self._strays += len(strays)
            if len(self._examples) < 10:
                self._examples |= dict.fromkeys(strays.unique()[:10].to_pylist())

    @property
    def _few_strays(self) -> bool:
        stand_ins = len(self._examples) < 10 and all(map(is_gap, self._examples))
        return stand_ins or self._strays <= max(1, self._parsed / 4)

    def _stray_notes(self, name: str, kind: str) -> list[str]:
        if not self._strays:
            return []
        strays = f"{counted(self._strays, 'cell')} that cannot be read as {kind} ({listed(self._examples, 5)})"
        return [f"Column {name!r} has {strays}, " + ("taken as missing." if self._few_strays else "so it is text.")]


class NumberColumn(TextColumn):
    def __init__(self, style: NumberStyle, decimal: str) -> None:
        super().__init__()
        self._unit, self._decimal = style.unit, decimal
        self._whole = style.whole(decimal)
        self._identifiers = False

    def survey(self, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        parsed = self._parse(cells)
        self._count(cells, parsed)
        if self._whole:
            finite = pc.all(pc.is_finite(parsed), min_count=0).as_py()
            self._whole = finite and pc.all(pc.equal(parsed, pc.floor(parsed)), min_count=0).as_py()
        if self._whole and not self._identifiers:
            longest = pc.max(pc.abs(parsed)).as_py() or 0
            self._identifiers = longest >= LARGEST_EXACT or has_leading_zeros(pc.ascii_ltrim_whitespace(cells))
        return parsed

    def values(self, cells: pa.ChunkedArray, parsed: pa.ChunkedArray | None = None) -> pa.ChunkedArray:
        if (self._whole and self._identifiers) or not self._few_strays:
            return super().values(cells)
        parsed = self._parse(cells) if parsed is None else parsed
        return parsed.cast(pa.int64(), safe=False) if self._whole else parsed

    def notes(self, name: str) -> list[str]:
        if self._whole and self._identifiers:
            return [f"Column {name!r} has leading zeros or very long integers, so it is kept as text."]
        unit = [f"Column {name!r} is read without its unit, {self._unit!r}."] if self._unit else []
        return (unit if self._few_strays else []) + self._stray_notes(name, "numbers")

    def _parse(self, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        numbers = _by_chunk(cells, pa.float64(), lambda chunk: parse_numbers(chunk, _BLANKS, self._decimal, self._unit))
        return blank_out(numbers, pc.is_nan(numbers))


class DateColumn(TextColumn):
    def __init__(self, day_first: bool | None) -> None:
        super().__init__()
        self._day_first = day_first
        self._lead = 0
        """How many more cells are dates with the day first than with the month first."""
        self._order_matters = False

    def survey(self, cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
        parsed = self._parse(cells, self._day_first is not False)
        if self._day_first is not None:
            self._count(cells, parsed)
            return parsed
        swapped = self._parse(cells, day_first=False)
        self._lead += swapped.null_count - parsed.null_count
        self._order_matters |= not parsed.equals(swapped)
        self._count(cells, pc.coalesce(parsed, swapped))
        return None

    def values(self, cells: pa.ChunkedArray, parsed: pa.ChunkedArray | None = None) -> pa.ChunkedArray:
        if self._ambiguous or not self._few_strays:
            return super().values(cells)
        day_first = self._lead >= 0 if self._day_first is None else self._day_first
        return self._parse(cells, day_first) if parsed is None else parsed

    def notes(self, name: str) -> list[str]:
        if self._ambiguous:
            return [
                f"The dates in column {name!r} may have the day or the month first, so they are kept as text; "
                "--day-first or --no-day-first settles it."
            ]
        order = f"The dates in column {name!r} have the {'day' if self._lead > 0 else 'month'} first."
        return ([order] if self._order_matters else []) + self._stray_notes(name, "dates")

    @property
    def _ambiguous(self) -> bool:
        return self._order_matters and self._lead == 0

    @staticmethod
    def _parse(cells: pa.ChunkedArray, day_first: bool) -> pa.ChunkedArray:
        return _by_chunk(present(cells), TIMESTAMP, lambda chunk: parse_dates(chunk, day_first))


class BooleanColumn(TextColumn):
    def survey(self, cells: pa.ChunkedArray) -> pa.ChunkedArray:
        parsed = self._parse(cells)
        self._strays += parsed.null_count - present(cells).null_count if parsed.null_count else 0
        return parsed

    def values(self, cells: pa.ChunkedArray, parsed: pa.ChunkedArray | None = None) -> pa.ChunkedArray:
        if self._strays:
            return super().values(cells)
        return self._parse(cells) if parsed is None else parsed

    @staticmethod
    def _parse(cells: pa.ChunkedArray) -> pa.ChunkedArray:
        words = pc.ascii_lower(pc.utf8_trim_whitespace(cells))
        return pc.index_in(words, from_texts(["false", "true"])).cast(pa.bool_())


def column_for(sample: list[str], style: NumberStyle, decimal: str, day_first: bool | None) -> TextColumn:
    """The kind that a sample of cells suggests."""
    if 2 * style.numbers > len(sample):
        return NumberColumn(style, decimal)
    half = sum(not is_gap(text) for text in sample) / 2
    if style.numbers > half:
        return NumberColumn(style, decimal)
    shapes = [shape for shape in map(date_shape, sample) if shape]
    if len(shapes) > half:
        return DateColumn(True if day_first is None and "either" not in shapes else day_first)
    return BooleanColumn() if all(text.lower() in ("true", "false") for text in sample) else TextColumn()


def _by_chunk(cells: pa.ChunkedArray, kind: pa.DataType, parse: Callable[[pa.Array], pa.Array]) -> pa.ChunkedArray:
    """Parse each chunk alone, so that an odd cell sends only its own chunk the slow way."""
    return pa.chunked_array([parse(chunk) for chunk in cells.chunks], kind)
