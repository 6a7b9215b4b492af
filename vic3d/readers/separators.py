"""Finding the separator of a delimited text, and splitting its lines the slow, forgiving way."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

from vic3d.errors import UserError
from vic3d.readers.columns import is_value
from vic3d.readers.layout import COMMENT_MARKS
from vic3d.readers.limits import MAX_LINE_BYTES

SPACES = " "
"""Any run of spaces and tabs."""
ALIGNED = "  "
"""Two or more spaces, between cells that may hold single ones."""
NO_SEPARATOR = "\x1f"
SEPARATOR_NAMES = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", SPACES: "space", ALIGNED: "aligned"}

_SPACED_CELL = {
    SPACES: re.compile(r'"((?:[^"]|"")*)"(?!\S)|([^ \t\r\n]+(?: [(\[][^\d\s]+[)\]](?!\S))?)'),
    ALIGNED: re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+(?: \S+)*)'),
}

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))


def separator_named(option: str) -> str:
    """The separator that the user gave, as a character or by name."""
    by_name = {name: separator for separator, name in SEPARATOR_NAMES.items()} | {"\\t": "\t", "whitespace": SPACES}
    separator = by_name.get(option.lower(), option)
    if separator != ALIGNED and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0'):
        raise UserError(
            f"--separator cannot be {option!r}: give one character, or {', '.join(SEPARATOR_NAMES.values())}."
        )
    return separator


def split_rows(text: str, separator: str, quote: str = '"') -> Iterator[tuple[list[str], int]]:
    """Each row of a text, with the position at which it ends."""
    lines = io.StringIO(text, newline="")
    if separator in _SPACED_CELL:
        for line in iter(lines.readline, ""):
            cells = _SPACED_CELL[separator].findall(line)
            yield [bare or quoted.replace('""', '"') for quoted, bare in cells], lines.tell()
    else:
        for row in csv.reader(iter(lines.readline, ""), delimiter=separator, quotechar=quote, skipinitialspace=True):
            yield row, lines.tell()


def find_separator(head: str) -> str:
    """The separator that splits the first lines most evenly, and into the most numbers."""
    lines = [line for line in re.split(r"\r\n?|\n", head) if line.strip()]
    lines = [line for line in lines if not line.lstrip().startswith(COMMENT_MARKS)] or lines
    if len(lines) > 1 and "," not in lines[0] and all(re.fullmatch(r"-?\d+(,\d+)?", line) for line in lines[1:]):
        return NO_SEPARATOR  # one named column with decimal commas
    # Most lines are data, so the last ones leave the titles out.
    text = "\n".join(lines[-max(3, min(60, 400_000 * len(lines) // (len(head) + 1))) :])
    scores = {separator: _score(text, separator) for separator in SEPARATOR_NAMES if separator[0] in text}
    best = max(scores, key=scores.__getitem__, default=NO_SEPARATOR)
    return best if scores.get(best, 0) > 0 else NO_SEPARATOR


def _score(text: str, separator: str) -> float:
    rows = [row for row, _ in split_rows(text, separator)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if 3 * widths.total() < len(rows):
        return 0
    width = max(widths, key=lambda width: (widths[width], width))
    cells = [cell.strip() for row in [row for row in rows if len(row) == width][-12:] for cell in row[:50]]
    words = [cell for cell in cells if not is_value(cell)]
    unsplit = sum(any(other in word for other in "\t;,|") for word in words)
    if separator in _SPACED_CELL:
        lines = text.split("\n")
        if len(words) == len(cells) or unsplit > len(cells) / 8 or sum(map(is_value, lines)) > len(lines) / 2:
            return 0
        return 0.9 * widths[width] / len(rows) * (2 - (len(words) + unsplit) / len(cells))
    # Rows that stop short are common enough to count for something.
    evenness = (widths[width] + widths.total()) / (2 * len(rows))
    return evenness * (2.1 - (len(words) + unsplit) / len(cells))
