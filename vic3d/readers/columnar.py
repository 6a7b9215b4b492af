"""Parquet and Feather."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from vic3d.errors import UserError
from vic3d.readers.arrays import from_texts
from vic3d.readers.limits import Size, check_size, gather
from vic3d.readers.names import PANDAS_INDEX, listed
from vic3d.readers.stored import has_long_integers, may_hold_long_integers, stored_table
from vic3d.recipe.source import Source
from vic3d.table import Table

_BATCH_CELLS = 4_000_000


def read_parquet(path: Path, source: Source) -> Table:
    check_size(rows=parquet_size(path).rows)
    return stored_table(gather(parquet_chunks([path], path)))


def read_feather(path: Path, source: Source) -> Table:
    from pyarrow import feather

    with path.open("rb") as file:
        if file.read(4) == b"FEA1":
            return stored_table(feather.read_table(path))
    with pa.OSFile(str(path)) as file:
        reader = pa.ipc.open_file(file)
        batches = (reader.get_batch(index) for index in range(reader.num_record_batches))
        cells = gather(pa.Table.from_batches([batch]) for batch in batches) if reader.num_record_batches else None
    cells = _empty(reader.schema) if cells is None else cells
    cells.validate(full=True)
    return stored_table(cells)


def parquet_size(path: Path) -> Size:
    from pyarrow import parquet

    stored = parquet.read_metadata(path)
    content = sum(stored.row_group(group).total_byte_size for group in range(stored.num_row_groups))
    return Size.of_cells(stored.num_rows, stored.num_columns, content)


def parquet_chunks(files: Sequence[Path], root: Path) -> Iterator[pa.Table]:
    """The files' rows in one schema; there is at least one chunk. Folders such as "year=2024" give a column each."""
    schema, partitions = _common_schema(files), _partitions(files, root)
    for place, file in enumerate(files):
        keys = {name: values[place] for name, values in partitions.items()}
        yield from (_with_keys(cells, keys) for cells in _batches(file, schema))


def parquet_pieces(files: Sequence[Path], root: Path, rows: int) -> Iterator[Callable[[], pa.Table]]:
    """The same rows as functions that each read whole row groups, about `rows` rows, wherever they are called."""
    from pyarrow import parquet

    schema, partitions = _common_schema(files), _partitions(files, root)
    for place, file in enumerate(files):
        keys, stored = {name: values[place] for name, values in partitions.items()}, parquet.read_metadata(file)
        together = max(1, rows * stored.num_row_groups // max(stored.num_rows, 1))
        for first in range(0, max(stored.num_row_groups, 1), together):
            groups = range(first, min(first + together, stored.num_row_groups))
            yield partial(_row_groups, file.absolute(), groups, schema, keys)


def _row_groups(file: Path, groups: range, schema: pa.Schema, keys: dict[str, pa.Scalar]) -> pa.Table:
    return _with_keys(gather(_batches(file, schema, groups)), keys)


def _with_keys(cells: pa.Table, keys: dict[str, pa.Scalar]) -> pa.Table:
    for name, value in keys.items():
        if name not in cells.column_names:
            cells = cells.append_column(name, pa.repeat(value, cells.num_rows))
    return cells


def parquet_identifiers(files: Sequence[Path]) -> list[int]:
    """The positions of the columns that have integers too long for float64, found from those columns alone."""
    schema = _common_schema(files)
    wide = pa.schema([field for field in schema if may_hold_long_integers(field.type)])
    batches = (cells for file in files for cells in _batches(file, wide)) if wide.names else ()
    long = {name for cells in batches for name in wide.names if has_long_integers(cells[name])}
    return [index for index, name in enumerate(schema.names) if name in long]


def _batches(path: Path, schema: pa.Schema, groups: range | None = None) -> Iterator[pa.Table]:
    from pyarrow import parquet

    # Without a buffer size, whole row groups are held in memory, and a file may be one row group.
    with parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True) as file:
        if not file.metadata.num_rows or groups is not None:
            yield _empty(schema)
        same = file.schema_arrow.names == schema.names
        for batch in file.iter_batches(
            max(100, _BATCH_CELLS // len(schema)), groups, columns=None if same else schema.names
        ):
            yield pa.Table.from_batches([batch if same else batch.select(schema.names)]).cast(schema)


def _empty(schema: pa.Schema) -> pa.Table:
    return pa.Table.from_batches([], schema)


def _common_schema(files: Sequence[Path]) -> pa.Schema:
    from pyarrow import parquet

    schemas = [parquet.read_schema(file).remove_metadata() for file in files]
    check_size(columns=len(schemas[0]))
    if len(files) == 1:
        return schemas[0]
    # pandas stores its row numbers with some parts of a table and not with others.
    if not all(PANDAS_INDEX in schema.names for schema in schemas):
        schemas = [pa.schema([field for field in schema if field.name != PANDAS_INDEX]) for schema in schemas]
    for file, schema in zip(files, schemas, strict=True):
        if differing := sorted(set(schema.names) ^ set(schemas[0].names)):
            raise UserError(f"The columns of {file.name} and {files[0].name} differ in {listed(differing)}.")
    try:
        return pa.unify_schemas(schemas, promote_options="permissive")
    except pa.ArrowException as error:
        raise UserError(f"The files do not agree on a column's type: {error}") from None


def _partitions(files: Sequence[Path], root: Path) -> dict[str, pa.Array]:
    """For each key in the names of folders, its value for each file."""
    keys = [dict(part.split("=", 1) for part in file.relative_to(root).parts[:-1] if "=" in part) for file in files]
    partitions = {}
    for name in keys[0]:
        values = [unquote(own.get(name, "")) for own in keys]
        whole = all(value.isdecimal() and str(int(value)) == value and len(value) < 16 for value in values)
        partitions[name] = from_texts(values).cast(pa.int64() if whole else pa.string())
    return partitions
