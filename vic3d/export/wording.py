"""Numbers, lists and notes as they are put to a reader, in the terminal and in the report alike."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from vic3d.pipeline import Model
    from vic3d.table import Table

_USUAL_READING = re.compile(r"Separator: (comma|semicolon|tab)\.|The column names are on (line|row) 1\.|FCS \d\.\d\.")


def figure(value: float) -> str:
    """Four significant digits, and every digit before the point."""
    if isinstance(value, int) or (math.isfinite(value) and 1000 <= abs(value) < 1e12):
        return f"{value:,.0f}"
    return "" if math.isnan(value) else f"{value:z.4g}"


def percent(part: float, whole: float = 1) -> str:
    """Never 0% for some, nor 100% for not all."""
    share = part / whole if whole else 0
    return "<0.1%" if 0 < share < 0.001 else ">99.9%" if 0.999 < share < 1 else f"{share:.1%}".replace(".0%", "%")


def some(names: Sequence[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def by_reason(reasons: Mapping[str, str]) -> dict[str, list[str]]:
    """The columns that are left out for each reason."""
    groups: dict[str, list[str]] = {}
    for column, reason in reasons.items():
        groups.setdefault(reason, []).append(column)
    return groups


def notes_of(model: "Model") -> list[str]:
    """A model's notes, and those of its drill-downs."""
    notes = list(model.notes)
    for child, taken in zip(model.children, model.drilled, strict=True):
        if child:
            notes += [f"Within {model.path_name(taken)}: {note}" for note in notes_of(child)]
        else:
            notes.append("A drill-down is skipped, since the cluster that it was made in is not there.")
    return notes


def unusual(notes: Iterable[str]) -> list[str]:
    """Of the notes on how a table was read, those that need a look. Said on every run, the others would hide them."""
    return [note for note in notes if not _USUAL_READING.fullmatch(note)]


def notes_on_reading(model: "Model", table: "Table") -> list[str]:
    """How a table was read for a model, and how that may differ from the way in which the model's own was."""
    if (own := model.read_as) is None:
        return unusual(table.notes)
    notes = [*unusual(table.notes), *own.differences(table.read_as)]
    if own.compensate and table.read_as.compensate is None:
        notes.append("The model was fitted on compensated values, so this table's are taken to be compensated already.")
    if own.decimal and own.decimal == table.read_as.decimal:
        notes.append(f"The decimal mark is {own.decimal!r}, as in the model's table; --decimal says otherwise.")
    return notes
