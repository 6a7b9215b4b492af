"""A step's row filter as a list of conditions that a form can make and edit.

The recipe holds only the text of `where`, so the form and the typed filter can never disagree.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vic3d.analysis.rules import spelt
from vic3d.pipeline.inputs import NO_DATA
from vic3d.pipeline.where import QUOTED, moment_of, texts_of, unquoted
from vic3d.table import Table

MOST_CHOICES = 2000
_FEW_NUMBERS = 12
_BINS = 48
_VALUE = rf"(?:{QUOTED}|[^\s,()\"'`]+)"


@dataclass(frozen=True)
class Range:
    """The rows from `low` to `high`, both included. The ends are as typed, and one may be left empty."""

    column: str
    low: str = ""
    high: str = ""

    @property
    def text(self) -> str:
        name = spelt(self.column)
        if self.low and self.high:
            return f"{name} between {self.low} and {self.high}"
        if self.low or self.high:
            return f"{name} >= {self.low}" if self.low else f"{name} <= {self.high}"
        return f"{name} is not missing"


@dataclass(frozen=True)
class Categories:
    """The rows that have one of some values or, if not `kept`, any other value."""

    column: str
    values: tuple[str, ...]
    kept: bool = True

    @property
    def text(self) -> str:
        values = [
            value if re.fullmatch(r"-?[\d.]+", value) else '"{}"'.format(value.replace('"', '""'))
            for value in self.values
        ]
        if not values:
            return f"{spelt(self.column)} is {'' if self.kept else 'not '}missing"
        if len(values) == 1:
            return f"{spelt(self.column)} {'==' if self.kept else '!='} {values[0]}"
        return f"{spelt(self.column)} {'in' if self.kept else 'not in'} ({', '.join(values)})"


def clauses_of(where: str | None) -> list[str]:
    """The conditions that a filter joins by "and". One with an "or" outside brackets stays whole."""
    where = (where or "").strip()
    clauses, start, depth, in_range = [], 0, 0, False
    for token in re.finditer(rf"(?i){QUOTED}|[()\[\]|]|\b(?:and|or|between)\b", where):
        word = token[0].lower()
        depth += (word in ("(", "[")) - (word in (")", "]"))
        if depth:
            continue
        if word in ("or", "|"):
            return [where]
        if word == "and" and not in_range:
            clauses.append(where[start : token.start()].strip())
            start = token.end()
        in_range = word == "between" or (in_range and word != "and")
    return list(filter(None, [*clauses, where[start:].strip()]))


def joined(clauses: Sequence[str]) -> str | None:
    if len(clauses) < 2:
        return clauses[0] if clauses else None
    return " and ".join(clause if len(clauses_of(f"{clause} and x")) > 1 else f"({clause})" for clause in clauses)


def condition_of(clause: str, table: Table) -> Range | Categories | None:
    """None for a clause that only typing can make."""
    column = next((name for name in table.columns if clause.startswith(spelt(name) + " ")), None)
    if column is None:
        return None
    rest = clause.removeprefix(spelt(column) + " ")
    if found := re.fullmatch(r"between (\S+) and (\S+)|>= (\S+)|<= (\S+)|is not missing", rest):
        return Range(column, found[1] or found[3] or "", found[2] or found[4] or "")
    if found := re.fullmatch(rf"(==|!=) ({_VALUE})|(in|not in) \(({_VALUE}(?:, ?{_VALUE})*)\)", rest):
        values = tuple(map(unquoted, re.findall(_VALUE, found[2] or found[4])))
        return Categories(column, values, (found[1] or found[3]) in ("==", "in"))
    return None


@dataclass(frozen=True, eq=False)
class Spread:
    """What a column holds, for choosing from: the rows of each category, or else a histogram."""

    column: str
    categories: dict[str, int]
    edges: np.ndarray
    counts: np.ndarray
    missing: int
    dated: bool = False

    @classmethod
    def of(cls, table: Table, column: str) -> "Spread":
        if table.kind(column) == "text":
            texts, which = texts_of(table, column)
            missing, *rows = np.bincount(which + 1, minlength=len(texts) + 1).tolist()
            return cls(column, _commonest(texts, rows), np.empty(0), np.empty(0), missing)
        values = table.numbers(column)
        values = values[np.abs(values) < NO_DATA]
        categories = {}
        if table.kind(column) == "number" and len(np.unique(values[:5000])) <= _FEW_NUMBERS:
            distinct, counts = np.unique(values, return_counts=True)
            if len(distinct) <= _FEW_NUMBERS:
                names = (repr(value).removesuffix(".0") for value in distinct.tolist())
                categories = dict(zip(names, counts.tolist(), strict=True))
        low, high = np.quantile(values, [0.001, 0.999], method="nearest") if len(values) else (0.0, 0.0)
        edges = np.linspace(low, high if high > low else low + max(1, abs(low)), _BINS + 1)
        counts = np.histogram(values.clip(low, high), edges)[0]
        return cls(column, categories, edges, counts, len(table) - len(values), table.kind(column) == "date")

    def text(self, value: float) -> str:
        """A place on the histogram, with no more digits than a drag can mean."""
        span = self.edges[-1] - self.edges[0]
        if self.dated:
            return str(np.datetime64(round(value), "s"))[: 10 if span > 30 * 86_400 else None]
        return f"{round(value, 2 - int(np.floor(np.log10(span)))) + 0.0:.15g}"

    def value(self, text: str, otherwise: float) -> float:
        try:
            return moment_of(text) if self.dated else float(text)
        except ValueError:
            return otherwise


def _commonest(texts: Sequence[str], rows: Sequence[int]) -> dict[str, int]:
    """In the alphabet's order. A filter disregards case, so texts that differ only in it are one category."""
    spellings: dict[str, str] = {}
    counts: dict[str, int] = {}
    for index in np.argsort(rows)[::-1][:MOST_CHOICES]:
        name = spellings.setdefault(texts[index].casefold(), texts[index])
        counts[name] = counts.get(name, 0) + rows[index]
    return {spellings[key]: counts[spellings[key]] for key in sorted(spellings)}
