"""The sizes past which a table is refused, so that a wrong or hostile file cannot exhaust memory."""

from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

from vic3d.errors import UserError

MAX_COLUMNS = 50_000
MAX_ROWS = 500_000_000
"""In memory at once; a streamed table may have any number."""
MAX_BYTES = 16 << 30
"""In memory at once, after decompression."""
MAX_LINE_BYTES = 32 << 20
MAX_WORKBOOK_BYTES = 2 << 30
"""After decompression. A workbook's cells become Python objects, which take several times as much."""
MAX_WORKBOOK_CELLS = 100_000_000
MAX_EXPANSION = 500
"""Of a compressed text, once it is past a block. Real tables shrink 3 to 30 times."""


@dataclass(frozen=True)
class Size:
    rows: int
    bytes: int
    """In memory, once read."""

    @classmethod
    def of_cells(cls, rows: int, columns: int, content: int = 0) -> "Size":
        """`content` is the bytes of the cells as they are stored, without compression."""
        return cls(rows, content + 12 * rows * columns)


def check_size(rows: int = 0, columns: int = 0, size: int = 0) -> None:
    """Refuse a table that is too large to hold."""
    if columns > MAX_COLUMNS:
        raise UserError(
            f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "If its rows and columns are swapped, transpose it."
        )
    if rows > MAX_ROWS or size > MAX_BYTES:
        raise UserError(
            f"The table is past the limit of {MAX_ROWS:,} rows and {MAX_BYTES >> 30} GB in memory at once. "
            "As a CSV or Parquet file it can be clustered in chunks by `vic3d cluster`."
        )


def gather(chunks: Iterable[pa.Table]) -> pa.Table:
    """All chunks as one table, unless that passes the limits."""
    held, rows, size = [], 0, 0
    for chunk in chunks:
        held.append(chunk)
        rows, size = rows + chunk.num_rows, size + chunk.get_total_buffer_size()
        check_size(rows, size=size)
    return pa.concat_tables(held)
