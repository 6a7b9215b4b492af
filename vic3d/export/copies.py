"""Labels written into a copy of the input, for the formats that hold more than a table."""

import shutil
from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vic3d.errors import UserError
from vic3d.export.labels import free_names, label_columns
from vic3d.palette import NOISE as NOISE_COLOUR
from vic3d.pipeline import Result
from vic3d.readers.formats import format_of
from vic3d.recipe import Source
from vic3d.table import to_floats

_LAS_TYPES = {"cluster": np.int32, "nearest_cluster": np.int32, "density": np.float64}
COPIED_FORMATS = {"las": ".las", "laz": ".las", "h5ad": ".h5ad"}
"""For each format of labels that is a copy, a suffix of the format that the input must be in."""


def original_of(source: Source | None, form: str) -> Path:
    """The file to be copied, if the input is in the right format."""
    path = Path(source.location).expanduser() if source and not source.is_url else None
    if path is None or not path.is_file() or COPIED_FORMATS[form] not in format_of(path).suffixes:
        raise UserError(
            f"Labels as {form} go into a copy of the input, which is not such a file. Choose csv, parquet or xlsx."
        )
    return path


def write_copy(results: Iterable[Result], original: Path, path: Path) -> None:
    """The format is that of `path`'s suffix."""
    (_write_h5ad if path.suffix == ".h5ad" else _write_las)(iter(results), original, path)


def _write_las(results: Iterator[Result], original: Path, path: Path) -> None:
    """Labels are extra dimensions. LAS has no blanks, so a row that is left out is in cluster -2."""
    import laspy

    with laspy.open(original) as reader:
        header = deepcopy(reader.header)
        names = free_names(_LAS_TYPES, list(header.point_format.dimension_names))
        described = [extra for record in header.vlrs.get("ExtraBytesVlr") for extra in record.extra_bytes_structs]
        header.add_extra_dims(list(map(laspy.ExtraBytesParams, names, _LAS_TYPES.values())))
        # laspy describes all extra dimensions anew, and forgets their no-data values.
        header.vlrs.get("ExtraBytesVlr")[0].extra_bytes_structs[: len(described)] = described
        # The index of a cloud-optimised file would be wrong for the copy.
        header.vlrs[:] = [record for record in header.vlrs if record.user_id != "copc"]
        with laspy.open(path, "w", header=header) as writer:
            for result in results:
                points = reader.read_points(len(result.table))
                _check_unchanged(len(points), len(result.table), original)
                copied = laspy.ScaleAwarePointRecord.zeros(len(points), header=header)
                for field in points.array.dtype.names:
                    copied.array[field] = points.array[field]
                for name, values in zip(names, (result.labels, result.nearest, result.density), strict=True):
                    copied.array[name] = values
                writer.write_points(copied)
            _check_unchanged(writer.header.point_count, reader.header.point_count, original)
            if kept := [record for record in reader.evlrs or () if record.user_id != "copc"]:
                writer.write_evlrs(laspy.vlrs.vlrlist.VLRList(kept))


def _write_h5ad(results: Iterator[Result], original: Path, path: Path) -> None:
    """Labels are cell annotations: categories, as scanpy's own clusterings are, with the clusters' colours."""
    import h5py

    first = next(results)
    table = pa.concat_tables(pa.table(label_columns(result)) for result in chain([first], results))
    shutil.copyfile(original, path)
    with h5py.File(path, "r+") as file:
        cells = file["obs"]
        records = isinstance(cells, h5py.Dataset)
        _check_unchanged(_cell_count(cells), len(table), original)
        names = free_names(table.column_names, cells.dtype.names if records else list(cells))
        added: dict[str, tuple[np.ndarray, list[str] | None]] = {}
        for name, column in zip(names, table.columns, strict=True):
            added[name] = (to_floats(column), None) if pa.types.is_floating(column.type) else _categorical(column)
        (_add_to_records if records else _add_to_frame)(file, added)
        colours = [NOISE_COLOUR, *(leaf.cluster.colour for leaf in first.model.leaves)]
        if (key := f"uns/{names[0]}_colors") not in file and (present := added[names[0]][1]):
            _put(file, key, [colours[int(number) + 1] for number in present])


def _cell_count(cells: Any) -> int:
    index = cells if hasattr(cells, "dtype") else cells[cells.attrs.get("_index", "_index")]
    return len(index if hasattr(index, "dtype") else index["values"])


def _categorical(column: pa.ChunkedArray) -> tuple[np.ndarray, list[str]]:
    """Each row's code, -1 if it has none, and the categories in order."""
    categories = column.drop_null().unique().sort()
    codes = np.nan_to_num(to_floats(pc.index_in(column, categories)), nan=-1)
    return codes.astype(np.int32), list(map(str, categories.to_pylist()))


def _add_to_frame(file: Any, added: dict[str, tuple[np.ndarray, list[str] | None]]) -> None:
    import h5py

    cells = file["obs"]
    for name, (values, categories) in added.items():
        if categories is None:
            _put(cells, name, values)
        elif cells.attrs.get("encoding-version") == "0.1.0":  # until 2021
            listing = _put(cells, f"__categories/{name}", categories)
            listing.attrs["ordered"] = False
            cells.create_dataset(name, data=values).attrs["categories"] = listing.ref
        else:
            group = cells.create_group(name)
            group.attrs.update({"encoding-type": "categorical", "encoding-version": "0.2.0", "ordered": False})
            _put(group, "codes", values)
            _put(group, "categories", categories)
    order = [*map(str, cells.attrs.get("column-order", [])), *added]
    cells.attrs["column-order"] = np.array(order, h5py.string_dtype())


def _add_to_records(file: Any, added: dict[str, tuple[np.ndarray, list[str] | None]]) -> None:
    """The layout until 2019: one array of records, with the categories among the unstructured annotations."""
    old = file["obs"][()]
    columns = {name: old[name] for name in old.dtype.names} | {name: values for name, (values, _) in added.items()}
    types = [(name, old.dtype[name]) for name in old.dtype.names] + [(name, columns[name].dtype) for name in added]
    del file["obs"]
    file["obs"] = np.rec.fromarrays(list(columns.values()), dtype=types)
    for name, (_, categories) in added.items():
        if categories is not None:
            file.pop(f"uns/{name}_categories", None)
            _put(file, f"uns/{name}_categories", categories)


def _put(group: Any, name: str, values: np.ndarray | list[str]) -> Any:
    import h5py

    texts = isinstance(values, list)
    dataset = group.create_dataset(name, data=np.array(values, h5py.string_dtype()) if texts else values)
    dataset.attrs.update({"encoding-type": "string-array" if texts else "array", "encoding-version": "0.2.0"})
    return dataset


def _check_unchanged(rows: int, expected: int, original: Path) -> None:
    if rows != expected:
        raise UserError(f"{original} has changed since it was read, so the labels no longer fit it. Open it again.")
