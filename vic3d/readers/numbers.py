"""Numbers as people type them: with decimal commas, thousands marks, units, and several kinds of minus."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vic3d.readers.arrays import blank_out, from_texts

_EXPONENT = r"(?:[eEdD][-+]?[0-9]+)?"
_PLAIN = r"^[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|(?i:inf|infinity))$"
_PLAIN_LINES = re.compile(r"(?:-?[0-9]++(?:\.[0-9]*+)?(?:[eE][-+]?[0-9]++)?\n)++")
_CERTAIN_POINT = re.compile(r"(?m)^-?0\.|[0-9]{4}\.|\.(?![0-9]{3}\b)")
_MARKS = frozenset(".,e")
_SPACERS = " '’\u00a0\u202f\u2009"


def _written_with(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands}{_SPACERS}][0-9]{{3}})+"
    lakhs = rf"[1-9][0-9]?(?:[{thousands}][0-9]{{2}})+[{thousands}][0-9]{{3}}"
    return rf"(?:(?:[0-9]+|{grouped}|{lakhs})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+){_EXPONENT}"


_THOUSANDS = {".": ",", ",": "."}
_DIGITS = {decimal: _written_with(decimal, thousands) for decimal, thousands in _THOUSANDS.items()}
_ANY_DIGITS = rf"{_DIGITS['.']}|{_DIGITS[',']}|(?i:inf|infinity)"
_NUMBER = re.compile(
    rf"\(?[-+−–]?(?P<currency>[$€£¥₹])?\s?[-−]?(?P<digits>{_ANY_DIGITS})-?"
    r"(?:\s?(?P<unit>[%‰°€$£][CF]?)|\s(?P<word>[^\W\d_][^\s,;]{0,7})|(?P<symbol>[kmcµμn]?[mglLs]))?\)?"
)
_MINUS = [(r"^[−–]", "-"), (r"^\((.+)\)$", r"-\1"), (r"^(.+)-$", r"-\1"), (r"([0-9.])[dD]([-+]?[0-9])", r"\1e\2")]


def is_number(text: str) -> bool:
    """Whether one trimmed cell could be a number, in any spelling."""
    return _NUMBER.fullmatch(text) is not None


@dataclass(frozen=True)
class NumberStyle:
    """What a sample of cells shows about how a column's numbers are written."""

    numbers: int
    """How many of the cells are numbers."""
    unit: str
    decimal: str | None
    """The decimal mark, if some cell leaves no doubt of it."""
    doubtful: str | None
    """A cell such as 1,234, whose mark may be of either kind."""
    marks: frozenset[str]
    """Which of point, comma and exponent ("e") occur."""

    @classmethod
    def of(cls, sample: Sequence[str]) -> "NumberStyle":
        lines = "\n".join(sample) + "\n"
        # The usual column, at a tenth of the cost: a table may have thousands of them.
        if _PLAIN_LINES.fullmatch(lines) and ("." not in lines or _CERTAIN_POINT.search(lines)):
            return cls(len(sample), "", "." if "." in lines else None, None, frozenset(lines.lower()) & _MARKS)
        found = [match for match in map(_NUMBER.fullmatch, sample) if match]
        units = [match["currency"] or match["unit"] or match["word"] or match["symbol"] or "" for match in found]
        unit = Counter(units).most_common(1)[0][0] if found else ""
        digits = [match["digits"] for match, own in zip(found, units, strict=True) if own in ("", unit)]
        votes, doubtful = Counter[str](), None
        for text in digits:
            fitting = [decimal for decimal, pattern in _DIGITS.items() if re.fullmatch(pattern, text)]
            if len(fitting) == 1:
                votes[fitting[0]] += 1
            elif "." in text or "," in text:
                doubtful = text
        marks = frozenset("".join(digits).lower().replace("d", "e")) & _MARKS
        return cls(len(digits), unit, votes.most_common(1)[0][0] if votes else None, doubtful, marks)

    def whole(self, decimal: str) -> bool:
        """Whether the sample is written as integers."""
        return not self.marks & {decimal, "e"}


def parse_numbers(cells: pa.Array, blanks: pa.Array, decimal: str, unit: str = "") -> pa.Array:
    """Text as float64, null where it is no number. `decimal` settles only the cells that could be read both ways."""
    pointed = None if unit else cells if decimal == "." else _with_points(cells)
    if pointed is not None:
        # A cast that fails is slow, so likely blanks go first, and a few cells try it before the rest.
        if (pc.min(pc.binary_length(pointed)).as_py() or 0) <= len("NaN"):
            pointed = blank_out(pointed, pc.is_in(cells, blanks))
        with suppress(pa.ArrowInvalid):
            pointed[:20].cast(pa.float64())
            return pointed.cast(pa.float64())
        pointed = pc.utf8_trim_whitespace(pointed)
        with suppress(pa.ArrowInvalid):
            pointed = blank_out(pointed, pc.is_in(pointed, blanks))
            pointed[:20].cast(pa.float64())
            return pointed.cast(pa.float64())
    return _parse_any_spelling(cells, decimal, unit)


def _with_points(cells: pa.Array) -> pa.Array | None:
    """The cells with points for their decimal commas, unless they have points already."""
    valid, offsets, data = cells.buffers()
    if len(cells) == 0 or data is None:
        return None
    ends = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    text = data[ends[0] : ends[-1]].to_pybytes()
    if b"." in text:
        return None
    buffers = [None, pa.py_buffer(ends - ends[0]), pa.py_buffer(text.replace(b",", b"."))]
    pointed = pa.Array.from_buffers(pa.string(), len(cells), buffers)
    return blank_out(pointed, pc.is_null(cells)) if valid else pointed


def _parse_any_spelling(cells: pa.Array, decimal: str, unit: str) -> pa.Array:
    cells = pc.utf8_trim_whitespace(pc.replace_substring(cells, unit, "") if unit else cells)
    numbers = _parse_marked(cells, decimal)
    rest = pc.is_null(numbers)
    odd = cells.filter(rest)
    if len(odd) == 0:
        return numbers
    odd = pc.utf8_normalize(odd, "NFKC")
    for pattern, replacement in _MINUS:
        odd = pc.replace_substring_regex(odd, pattern, replacement)
    plain = blank_out(odd, pc.invert(pc.match_substring_regex(odd, _PLAIN))).cast(pa.float64())
    mended = pc.coalesce(_parse_marked(odd, decimal), _parse_marked(odd, _THOUSANDS[decimal]), plain)
    return pc.replace_with_mask(numbers, rest, mended)


def _parse_marked(cells: pa.Array, decimal: str) -> pa.Array:
    pattern = f"^[-+]?{_DIGITS[decimal]}$".replace("[eEdD]", "[eE]")
    cells = blank_out(cells, pc.invert(pc.match_substring_regex(cells, pattern)))
    cells = pc.replace_substring_regex(cells, f"[{_THOUSANDS[decimal]}{_SPACERS}]", "")
    return pc.replace_substring(cells, ",", ".").cast(pa.float64())


def has_leading_zeros(cells: pa.ChunkedArray) -> bool:
    """Whether some cell is written like 007."""
    starting = cells.filter(pc.starts_with(cells, "0"))
    longer = starting.filter(pc.not_equal(starting, from_texts(["0"])[0]))
    return bool(pc.any(pc.match_substring_regex(longer, r"^0[0-9]+\s*$")).as_py())
