"""The first pass over a table too large to hold: a sample that stands in for it, and what no sample can tell."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from vic3d.errors import UserError
from vic3d.pipeline.chunks import Chunks
from vic3d.storage.recipes import checksum_of
from vic3d.table import Overview, Table

_ROWS_TO_AN_EXTREME = 10


@dataclass(frozen=True, eq=False)
class _Drawn:
    """Some rows, each with a lot from 0 to 1. A sample is the rows whose lots are below some limit."""

    table: Table
    lots: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["_Drawn"]) -> "_Drawn":
        tables = [part.table for part in parts]
        cells, values = _joined([one.cells for one in tables]), _joined([one.values for one in tables])
        return cls(replace(tables[0], cells=cells, values=values), np.concatenate([part.lots for part in parts]))

    def limit(self, size: int) -> float:
        """The lot that has `size` rows below it."""
        return float(np.partition(self.lots, size)[size]) if len(self.lots) > size else 1.0

    def below(self, limit: float, size: int) -> "_Drawn":
        """With the rows of each column's least and greatest value, so that ranges and constants are the table's."""
        table, kept = self.table, self.lots < limit
        ordered = [name for name in table.columns if table.kind(name) != "text"]
        for name in ordered[: size // (2 * _ROWS_TO_AN_EXTREME)]:
            if (missing := table.values[name].null_count) < len(table):
                values = table.numbers(name)
                ends = (np.nanargmin, np.nanargmax) if missing else (np.argmin, np.argmax)
                kept[[end(values) for end in ends]] = True
        return _Drawn(table.take(np.flatnonzero(kept)), self.lots[kept])


def sample_of(chunks: Chunks[Table], size: int, expected: int | None = None) -> Table:
    """About `size` rows, drawn evenly from all chunks and in their order; all of them if they are fewer.

    Knowing roughly how many rows to expect, each chunk can be thinned further where it lies.
    """
    limit = min(1.0, 2 * size / expected) if expected else 1.0
    rows, checksum, missing = 0, 0, Counter[str]()
    held: list[_Drawn] = []
    for drawn, overview in chunks.map(partial(_look_at, limit, size)):
        rows, checksum, limit = rows + overview.rows, checksum + overview.checksum, min(limit, overview.share)
        missing.update(overview.missing)
        held.append(drawn)
        if sum(len(part.table) for part in held) > 2 * size:
            drawn = _Drawn.joined(held)
            held = [drawn.below(limit := min(limit, drawn.limit(size)), size)]
    drawn = _Drawn.joined(held)
    table = drawn.below(min(limit, drawn.limit(size)), size).table
    return replace(table, sampled_from=Overview(rows, checksum, missing, len(table) / rows if rows else 1))


def _look_at(limit: float, size: int, chunk: Table) -> tuple[_Drawn, Overview]:
    checksum = checksum_of(chunk)
    drawn = _Drawn(chunk, np.random.default_rng(checksum).random(len(chunk)))
    limit = limit if limit * len(chunk) < size / 2 else min(limit, drawn.limit(size))
    missing = {name: chunk.values[name].null_count for name in chunk.columns}
    return drawn.below(limit, size), Overview(len(chunk), checksum, missing, limit)


def _joined(tables: list[pa.Table]) -> pa.Table:
    try:
        return pa.concat_tables(tables, promote_options="permissive")
    except pa.ArrowException as error:
        raise UserError(f"The parts of the table do not agree on a column's type: {error}") from None
