"""Dates and times as people spell them."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vic3d.readers.arrays import blank_out, from_numpy, from_texts
from vic3d.table import to_floats

TIMESTAMP = pa.timestamp("us")

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>[0-9]{4}|[0-9]{2})"
_TIME = (
    r"(?:(?:T|,? +)(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2}(?:\.[0-9]+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:Z|UTC|GMT)?(?:(?P<sign>[-+])(?P<zone_hour>[0-9]{2}):?(?P<zone_minute>[0-9]{2})?)?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_SHAPES = {
    "iso": r"(?P<year>[0-9]{4})[-/.](?P<month>[0-9]{1,2})[-/.](?P<day>[0-9]{1,2})",
    "dotted": r"(?P<day>[0-9]{1,2})\. ?(?P<month>[0-9]{1,2})\. ?(?P<year>[0-9]{4})",
    "either": rf"(?P<day>[0-9]{{1,2}})[-/](?P<month>[0-9]{{1,2}})[-/]{_YEAR}",
    "day month": rf"{_WEEKDAY}{_DAY}\.?[- /]?{_MONTH}[- /,]*{_YEAR}",
    "month day": rf"{_WEEKDAY}{_MONTH} {_DAY},? {_YEAR}",
}
_PATTERNS = {shape: f"(?i)^{pattern}{_TIME}$" for shape, pattern in _SHAPES.items()}
_TWO_NUMBERS = re.compile(r"[0-9][^0-9]+[0-9]")


def date_shape(text: str) -> str | None:
    """The way in which one trimmed cell spells a date, if it does. "either" may have the day or the month first."""
    if len(text) < 6 or not _TWO_NUMBERS.search(text):
        return None
    return next((shape for shape, pattern in _PATTERNS.items() if re.match(pattern, text)), None)


def parse_dates(cells: pa.Array, day_first: bool) -> pa.Array:
    """Trimmed text as timestamps, null where it is no date. A time with a zone is given in UTC."""
    with suppress(pa.ArrowInvalid):
        cells[:20].cast(TIMESTAMP)
        return cells.cast(TIMESTAMP)
    encoded = cells.dictionary_encode()
    spelt = encoded.dictionary
    dates = pa.nulls(len(spelt), TIMESTAMP)
    for shape, pattern in _PATTERNS.items():
        if dates.null_count:
            parts = pc.extract_regex(spelt, pattern)
            if parts.null_count < len(parts):
                dates = pc.coalesce(dates, _assemble(parts, swap=shape == "either" and not day_first))
    return dates.take(encoded.indices)


def _assemble(parts: pa.StructArray, swap: bool) -> pa.Array:
    fields = dict(zip(parts.type.names, parts.flatten(), strict=True))

    def number(name: str) -> np.ndarray:
        return np.nan_to_num(to_floats(blank_out(fields[name], pc.is_in(fields[name], from_texts([""])))))

    def position(name: str, words: list[str]) -> np.ndarray:
        return to_floats(pc.index_in(pc.ascii_lower(fields[name]), from_texts(words)))

    month = np.nan_to_num(position("name", _MONTHS) + 1) if "name" in fields else number("month")
    day, year, hour = number("day"), number("year"), number("hour")
    if swap:
        day, month = month, day
    year = year + np.select([year < 69, year < 100], [2000, 1900], 0)  # as POSIX reads a two-digit year
    half = position("half", ["am", "pm"])
    hour = np.where(np.isnan(half), hour, hour % 12 + 12 * half)
    zone = np.where(position("sign", ["-"]) == 0, -1, 1) * (60 * number("zone_hour") + number("zone_minute"))

    months = ((year - 1970) * 12 + month - 1).astype(np.int64).view("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype(np.int64)
    seconds = 60 * (60 * hour + number("minute") - zone) + number("second")
    real = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    real &= (hour <= 24) & (number("minute") < 60) & (number("second") < 61)
    return from_numpy(days.astype("datetime64[us]") + np.rint(seconds * 1e6).astype(np.int64), ~real)
