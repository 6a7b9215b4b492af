"""From columns that have types of their own to the values that are computed on."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vic3d.readers.arrays import Column, blank_out, from_numpy, from_texts
from vic3d.readers.columns import LARGEST_EXACT
from vic3d.readers.dates import TIMESTAMP
from vic3d.readers.limits import check_size
from vic3d.readers.names import unique_names
from vic3d.readers.parser import parse
from vic3d.recipe.source import Source
from vic3d.table import Table


def stored_table(cells: pa.Table, notes: Iterable[str] = (), identifiers: Collection[int] | None = None) -> Table:
    """The table of typed cells. `identifiers` are the positions of the integer columns to be kept as text."""
    check_size(cells.num_rows, cells.num_columns)
    cells = cells.rename_columns(unique_names(cells.column_names)).replace_schema_metadata()
    if identifiers is None:
        identifiers = [index for index, column in enumerate(cells.columns) if has_long_integers(column)]
    values = [
        column.cast(pa.string()) if index in identifiers else _values(column)
        for index, column in enumerate(cells.columns)
    ]
    return Table(cells, pa.Table.from_arrays(values, cells.column_names), tuple(notes))


def numpy_table(columns: Iterable[tuple[str, np.ndarray]], notes: Iterable[str] = ()) -> Table:
    named = list(columns)
    cells = pa.Table.from_arrays([numpy_column(values) for _, values in named], [name for name, _ in named])
    return stored_table(cells, notes)


def with_text_parsed(table: Table, source: Source) -> Table:
    """The table with its text columns read as a text file's are, for stores that let numbers be kept as text."""
    texts = [field.name for field in table.cells.schema if field.type in (pa.string(), pa.large_string())]
    if not texts:
        return table
    parsed = parse(table.values.select(texts), source, table.notes, separator=",")
    values = [(parsed if name in texts else table).values[name] for name in table.columns]
    return replace(
        table, values=pa.Table.from_arrays(values, table.columns), notes=parsed.notes, read_as=parsed.read_as
    )


def numpy_column(values: np.ndarray) -> pa.Array:
    if values.dtype.kind in "biuf" and values.dtype.itemsize <= 8:
        return from_numpy(values)
    if values.dtype.kind == "M":
        return from_numpy(values.astype("datetime64[us]"), np.isnat(values))
    return from_texts(item.decode(errors="replace") if isinstance(item, bytes) else str(item) for item in values)


def object_column(items: Sequence[Any]) -> pa.Array:
    """Python objects as a column of their common type, or as text if they have none."""
    kinds = set(map(type, items)) - {type(None)}
    if len(kinds) == 1 or kinds == {int, float}:
        try:
            column = pa.array(items)
            if not isinstance(column.type, pa.BaseExtensionType) and not pa.types.is_nested(column.type):
                return column
        except (pa.ArrowException, OverflowError):
            pass
    return pa.array([None if item is None else str(item) for item in items], pa.string())


def may_hold_long_integers(kind: pa.DataType) -> bool:
    return kind in (pa.int64(), pa.uint64()) or (pa.types.is_decimal(kind) and kind.scale == 0)


def has_long_integers(column: Column) -> bool:
    if not may_hold_long_integers(column.type):
        return False
    return any(abs(extreme or 0) >= LARGEST_EXACT for extreme in pc.min_max(column).as_py().values())


def _values(column: pa.ChunkedArray) -> Column:
    kind = column.type
    if pa.types.is_floating(kind) or (pa.types.is_decimal(kind) and kind.scale):
        floats = column.cast(pa.float64())
        # The sum is several times quicker than the search.
        return blank_out(floats, pc.is_nan(floats)) if np.isnan(pc.sum(floats).as_py() or 0) else floats
    if pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        return column.cast(pa.int64())
    if pa.types.is_boolean(kind):
        return column
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return column.cast(TIMESTAMP, safe=False)
    if pa.types.is_duration(kind):
        microseconds = column.cast(pa.duration("us"), safe=False).cast(pa.int64()).cast(pa.float64(), safe=False)
        return pc.divide(microseconds, from_numpy(np.array([1e6]))[0])
    try:
        return column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, records and bytes
        return pa.array([None if item is None else str(item) for item in column.to_pylist()], pa.string())
