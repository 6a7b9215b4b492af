"""NumPy's .npy and .npz files. Pickled objects are never loaded."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from vic3d.errors import UserError
from vic3d.readers.limits import check_size
from vic3d.readers.names import listed
from vic3d.readers.stored import numpy_table
from vic3d.recipe.source import Source
from vic3d.table import Table, pick


def read(path: Path, source: Source) -> Table:
    with path.open("rb") as file:
        try:
            loaded = np.load(file, allow_pickle=False)
            if isinstance(loaded, np.ndarray):
                return numpy_table(array_columns("", loaded))
            with loaded:
                if {"header", "root.positions"} <= set(loaded.files):
                    raise UserError("This is a saved model, not a table. `vic3d apply` labels a table with it.")
                check_size(size=sum(member.file_size for member in zipfile.ZipFile(file).infolist()))
                names = [pick(source.table, loaded.files, "array")] if source.table else loaded.files
                arrays = {name: loaded[name] for name in names}
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise
            raise UserError("It holds Python objects, which are not safe to load. Save numbers or text.") from None
    return _joined(arrays)


def array_columns(name: str, array: np.ndarray, first: int = 0) -> Iterator[tuple[str, np.ndarray]]:
    """The columns of a vector, a matrix (numbered from `first`) or an array of records."""
    if array.dtype.names and array.ndim == 1:
        for field in array.dtype.names:
            yield from array_columns(field, array[field], first)
    elif array.ndim == 1:
        yield name, array
    elif array.ndim == 2:
        check_size(columns=array.shape[1])
        for index, column in enumerate(array.T, first):
            yield f"{name}_{index}" if name else "", column
    else:
        raise UserError(f"The array has the shape {array.shape}, but a table has two axes: rows and columns.")


def _joined(arrays: dict[str, np.ndarray]) -> Table:
    """The one matrix with the vectors that are as long as it, or else vectors of one length."""
    usable = {name: array for name, array in arrays.items() if array.ndim in (1, 2) or len(arrays) == 1}
    matrices = [array for array in usable.values() if array.ndim == 2]
    lengths = {array.shape[:1] for array in matrices or usable.values()}
    if len(matrices) > 1 or len(lengths) != 1:
        raise UserError(f"The file has several arrays. Choose one with --table: {listed(arrays, 40)}.")
    taken = {name: array for name, array in usable.items() if array.shape[:1] in lengths}
    left = [name for name in arrays if name not in taken]
    notes = [f"Arrays read: {listed(taken)}." + (f" --table chooses another: {listed(left)}." if left else "")]
    return numpy_table((column for name, array in taken.items() for column in array_columns(name, array)), notes)
