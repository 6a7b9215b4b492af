"""Column names, and lists of names in messages."""

import unicodedata
from collections.abc import Iterable

PANDAS_INDEX = "__index_level_0__"


def unique_names(names: Iterable[object]) -> list[str]:
    """Names without padding. A blank one becomes its position, counted from 0, and a second "x" becomes "x_2"."""
    tidy = [unicodedata.normalize("NFC", " ".join(str(name).split())) for name in names]
    if len(tidy) > 1 and all(tidy[1:]):  # the row names of R and pandas
        tidy[0] = tidy[0] or "index"
    tidy = ["index" if name == PANDAS_INDEX else name for name in tidy]
    taken, unique = set(tidy), {}
    copies: dict[str, int] = {}
    for position, given in enumerate(tidy):
        name = stem = given or str(position)
        while name in unique or (name != given and name in taken):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem}_{copies[stem]}"
        unique[name] = position
    return list(unique)


def listed(names: Iterable[str], most: int = 8) -> str:
    """The first few names, quoted, for a message."""
    quoted = [repr(name if len(name) <= 60 else name[:57] + "...") for name in names]
    return ", ".join(quoted[:most]) + (", ..." if len(quoted) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
