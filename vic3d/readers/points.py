"""Point clouds: LAS and LAZ, the vertices of a PLY file, and XYZ text."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from vic3d.errors import UserError
from vic3d.readers import delimited
from vic3d.readers.arrays import from_numpy
from vic3d.readers.limits import check_size
from vic3d.readers.npy import array_columns
from vic3d.readers.stored import numpy_table
from vic3d.recipe.source import Source
from vic3d.table import Table

_AXES = ("x", "y", "z")


def read_las(path: Path, source: Source) -> Table:
    """Every dimension, with x, y and z scaled and offset to real coordinates."""
    import laspy

    with laspy.open(path) as file:
        header = file.header
        size = header.point_count * header.point_format.size
        if not header.are_points_compressed and header.offset_to_point_data + size > path.stat().st_size:
            raise EOFError(f"it should hold {header.point_count:,} points")
        check_size(header.point_count, size=size)
        cloud = file.read()
    names = [name.lower() if name in ("X", "Y", "Z") else name for name in header.point_format.dimension_names]
    columns = [column for name in names for column in array_columns(name, np.asarray(cloud[name]))]
    table = numpy_table(columns, [f"LAS {header.version}, point format {header.point_format.id}."])
    for name, missing in _no_data(cloud):
        column = from_numpy(np.asarray(cloud[name]), missing)
        index = table.columns.index(name)
        values = table.values.set_column(index, name, column.cast(table.values[name].type))
        note = f"Column {name!r} holds its no-data value at {missing.sum():,} points, taken as missing."
        table = replace(
            table, cells=table.cells.set_column(index, name, column), values=values, notes=(*table.notes, note)
        )
    return _with_axes(table)


def read_ply(path: Path, source: Source) -> Table:
    """Every property of the vertices. Faces are left out."""
    from trimesh.exchange.ply import load_ply

    with path.open("rb") as file:
        elements = load_ply(file, fix_texture=False, skip_materials=True).get("metadata", {}).get("_ply_raw", {})
    if not elements.get("vertex", {}).get("length"):
        raise UserError("The PLY file has no vertices.")
    vertices = elements["vertex"]
    columns = [(name, np.ravel(vertices["data"][name])) for name in vertices["properties"]]
    if any(len(values) != vertices["length"] or values.dtype == object for _, values in columns):
        raise EOFError(f"it should hold {vertices['length']:,} vertices")
    return _with_axes(numpy_table(columns))


def read_xyz(path: Path, source: Source) -> Table:
    """Delimited text whose first three columns of numbers, if they have no names, are x, y and z."""
    table = delimited.read(path, source)
    names = list(table.columns)
    if names == [str(index) for index in range(len(names))]:
        numeric = [index for index, field in enumerate(table.values.schema) if field.type != "string"]
        for index, axis in zip(numeric, _AXES, strict=False):
            names[index] = axis
    return _with_axes(
        replace(table, cells=table.cells.rename_columns(names), values=table.values.rename_columns(names))
    )


def _no_data(cloud: Any) -> Iterator[tuple[str, np.ndarray]]:
    """The extra dimensions that hold their declared no-data value, and where."""
    for record in cloud.header.vlrs.get("ExtraBytesVlr"):
        for extra in record.extra_bytes_structs:
            stored = cloud.points.array[extra.format_name()]
            if extra.no_data is not None and stored.ndim == 1 and (missing := stored == extra.no_data[0]).any():
                yield extra.format_name(), missing


def _with_axes(table: Table) -> Table:
    axes = tuple(name for axis in _AXES for name in table.columns if name.lower() == axis)
    return replace(table, preferred=axes if len(axes) > 1 else ())
