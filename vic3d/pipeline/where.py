"""Row filters such as `subject == 5 and 0 < CD4 <= 3`. They are parsed against this grammar, and never run as code.

    condition  = clause {"or" clause}
    clause     = test {"and" test}
    test       = "not" test | "(" condition ")" | comparison
    comparison = [value sign] column (sign value | ["not"] "in" "(" values ")" | "between" value "and" value
                 | "is" ["not"] "missing")

A row with a missing value fails every comparison on it, negated or not. Within a quoted value, its quote is doubled.
"""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NoReturn

import numpy as np
import pyarrow.compute as pc

from vic3d.errors import UserError
from vic3d.table import Table

_SIGNS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<>": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_SIGN = "|".join(_SIGNS)
QUOTED = r""""(?:[^"]|"")*"|'(?:[^']|'')*'|`[^`]*`"""
_WORD = r"[^\s()\[\],<>=!&|\"'`]+"
_END = r"(?![^\s()\[\],<>=!&|])"
_DEEPEST = 50


@dataclass(frozen=True, eq=False)
class _Truth:
    """The rows for which a condition holds, and those for which it fails; with a missing value it does neither."""

    holds: np.ndarray
    fails: np.ndarray

    @classmethod
    def of(cls, holds: np.ndarray, known: np.ndarray) -> "_Truth":
        return cls(holds & known, ~holds & known)

    def __and__(self, other: "_Truth") -> "_Truth":
        return _Truth(self.holds & other.holds, self.fails | other.fails)

    def __or__(self, other: "_Truth") -> "_Truth":
        return ~(~self & ~other)

    def __invert__(self) -> "_Truth":
        return _Truth(self.fails, self.holds)


def rows_where(condition: str, table: Table) -> np.ndarray:
    """Whether each row meets a condition."""
    reader = _Reader(condition, table)
    truth = reader.condition(0)
    if reader.rest.strip():
        reader.fail("'and', 'or' or the end")
    return truth.holds


def unquoted(typed: str) -> str:
    return typed[1:-1].replace(2 * typed[0], typed[0]) if typed[0] in "\"'`" else typed


def moment_of(text: str) -> float:
    """An ISO date as seconds since 1970; in UTC unless it has a zone."""
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def texts_of(table: Table, column: str) -> tuple[list[str], np.ndarray]:
    """A text column's distinct values without padding, and which of them each row has; -1 where it has none."""
    coded = pc.utf8_trim_whitespace(table.values[column]).combine_chunks().dictionary_encode()
    return coded.dictionary.to_pylist(), coded.indices.fill_null(-1).to_numpy()


class _Reader:
    """Reads a condition from left to right, evaluating it on the way."""

    def __init__(self, text: str, table: Table) -> None:
        self.text, self.rest, self.table = text, text, table

    def take(self, pattern: str) -> str | None:
        found = re.match(rf"\s*({pattern})", self.rest, re.IGNORECASE)
        if found:
            self.rest = self.rest[found.end() :]
        return found[1] if found else None

    def expect(self, pattern: str, description: str) -> str:
        return self.take(pattern) or self.fail(description)

    def fail(self, expected: str) -> NoReturn:
        marker = " " * (len(self.text) - len(self.rest.lstrip())) + "^"
        raise UserError(f"Cannot read the filter: expected {expected} here.\n  {self.text}\n  {marker}")

    def condition(self, depth: int) -> _Truth:
        truth = self.clause(depth)
        while self.take(r"or\b|\|\|?"):
            truth |= self.clause(depth)
        return truth

    def clause(self, depth: int) -> _Truth:
        truth = self.test(depth)
        while self.take(r"and\b|&&?"):
            truth &= self.test(depth)
        return truth

    def test(self, depth: int) -> _Truth:
        if depth > _DEEPEST:
            self.fail("fewer brackets")
        if column := self.column():
            return self.comparison(column)
        if self.take(r"not\b|[~!]"):
            return ~self.test(depth + 1)
        if self.take(r"\("):
            truth = self.condition(depth + 1)
            self.expect(r"\)", "')'")
            return truth
        return self.value_first()

    def column(self) -> str | None:
        """A name may hold spaces and signs, so the longest one that stands here is taken."""
        rest = self.rest.lstrip().casefold()
        names = [name for name in self.table.columns if name.casefold()[:1] in rest[:2]]
        for name in sorted(names, key=len, reverse=True):
            # A bare number is a value, though a table without a header has numbers for names.
            bare = [] if re.fullmatch(r"[\d.]+", name) else [re.escape(name) + _END]
            if typed := self.take("|".join([rf"[\"'`]{re.escape(name)}[\"'`]", *bare])):
                return self.table.find(typed[1:-1] if len(typed) > len(name) else typed)
        return None

    def value(self) -> str:
        return unquoted(self.expect(f"{QUOTED}|{_WORD}", "a value"))

    def value_first(self) -> _Truth:
        start, value = self.rest, self.value()
        sign, column = self.take(_SIGN), self.column()
        if not (sign and column):
            self.rest = start
            self.table.find(value)
            self.fail("a column (a name that is a number needs `backquotes`)")
        truth = self.compare(column, sign.translate(str.maketrans("<>", "><")) if sign != "<>" else sign, value)
        return truth & self.comparison(column) if re.match(rf"\s*({_SIGN})", self.rest) else truth

    def comparison(self, column: str) -> _Truth:
        if sign := self.take(_SIGN):
            other = self.column() if self.table.kind(column) != "text" else None
            return self.compare(column, sign, self.table.numbers(other) if other else self.value())
        if self.take(r"between\b"):
            low, _, high = self.value(), self.expect(r"and\b", "'and'"), self.value()
            return self.compare(column, ">=", low) & self.compare(column, "<=", high)
        if words := self.take(r"is\s+(?:not\s+)?(?:missing|null|empty)\b"):
            missing = self.table.values[column].is_null().to_numpy()
            return _Truth(~missing, missing) if "not" in words.lower() else _Truth(missing, ~missing)
        words = self.expect(r"(?:not\s+)?in\s*[(\[]", "==, !=, <, <=, >, >=, 'in (', 'between' or 'is missing'")
        truth = self.compare(column, "==", self.value())
        while self.take(","):
            truth |= self.compare(column, "==", self.value())
        self.expect(r"[)\]]", "',' or ')'")
        return ~truth if "not" in words.lower() else truth

    def compare(self, column: str, sign: str, value: str | np.ndarray) -> _Truth:
        if isinstance(value, str) and self.table.kind(column) == "text":
            if _SIGNS[sign] not in (operator.eq, operator.ne):
                raise UserError(f"The column {column!r} holds text, which can be compared only by ==, != and 'in'.")
            texts, which = texts_of(self.table, column)
            same = np.array([text.casefold() == value.strip().casefold() for text in texts] + [False])[which]
            return _Truth.of(_SIGNS[sign](same, True), which >= 0)
        numbers, other = self.table.numbers(column), self.number(column, value) if isinstance(value, str) else value
        return _Truth.of(_SIGNS[sign](numbers, other), ~np.isnan(numbers) & ~np.isnan(other))

    def number(self, column: str, value: str) -> float:
        dated = self.table.kind(column) == "date"
        try:
            if not dated:
                return float({"true": "1", "false": "0"}.get(value.lower(), value))
            return moment_of(value)
        except ValueError:
            wanted = "a date such as 2024-01-31" if dated else "a number"
            raise UserError(f"The filter compares {column!r} with {value!r}, which is not {wanted}.") from None
