"""AnnData's h5ad files, in the present layout and the older ones: cell annotations and embeddings."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from vic3d.errors import UserError
from vic3d.readers.arrays import blank_out, from_numpy
from vic3d.readers.limits import check_size
from vic3d.readers.names import listed
from vic3d.readers.npy import array_columns
from vic3d.readers.stored import numpy_column, stored_table
from vic3d.recipe.source import Source
from vic3d.table import Table, pick

_FEW_VARIABLES = 100
"""A matrix X this narrow is a panel of markers, and is read unasked. So many of an embedding's components are too."""
_FAVOURITES = ("X_pca", "X_umap", "X_tsne", "X_diffmap", "spatial")

Columns = list[tuple[str, pa.Array]]


def read(path: Path, source: Source) -> Table:
    """A row for each cell. `source.table` chooses the embedding to cluster, or "X" for the matrix itself."""
    import h5py

    with h5py.File(path, "r") as file:
        if "obs" not in file:
            raise UserError("This is HDF5, but not AnnData: it has no cell annotations (obs).")
        columns = list(_annotations(file, "obs"))
        parts = {name: _embedding(name, matrix) for name, matrix in _embeddings(file)}
        choices = [name for name in _FAVOURITES if name in parts]
        choices += [name for name in parts if name not in choices] + ["X"] * ("X" in file)
        chosen = pick(source.table, choices, "embedding") if source.table else next(iter(choices), None)
        notes = []
        if "X" in file:
            variables = next(_annotations(file, "var"))[1].to_pylist()
            if len(variables) <= _FEW_VARIABLES or (source.table and chosen == "X"):
                parts["X"] = _matrix(file["X"], len(columns[0][1]), variables)
            else:
                notes.append(f"The {len(variables):,} variables of X are left out; --table X reads them.")

    preferred = range(0)
    for name, part in parts.items():
        if name == chosen:
            preferred = range(len(columns), len(columns) + len(part if name == "X" else part[:3]))
            others = [choice for choice in choices if choice != name]
            notes.append(
                f"{name} is clustered by default." + bool(others) * f" --table chooses another: {listed(others)}."
            )
        columns += part
    table = stored_table(pa.Table.from_arrays([cells for _, cells in columns], [name for name, _ in columns]), notes)
    return replace(table, preferred=tuple(table.columns[index] for index in preferred))


def _annotations(file: Any, name: str) -> Iterator[tuple[str, pa.Array]]:
    """The columns of obs or var, the index first."""
    frame = file[name]
    if hasattr(frame, "dtype"):  # until 2019, an array of records
        records = frame[()]
        for field in records.dtype.names:
            categories = file.get(f"uns/{field}_categories")
            yield field, numpy_column(records[field]) if categories is None else _decoded(records[field], categories)
        return
    index = frame.attrs.get("_index", "_index")
    for field in [index, *frame.attrs.get("column-order", [])]:
        yield "index" if field == "_index" else str(field), _column(frame[field])


def _column(node: Any) -> pa.Array:
    if hasattr(node, "dtype"):
        if "categories" in node.attrs:  # until 2021, a reference
            return _decoded(node[()], node.file[node.attrs["categories"]])
        return numpy_column(node[()])
    if "codes" in node:
        return _decoded(node["codes"][()], node["categories"])
    return blank_out(numpy_column(node["values"][()]), from_numpy(node["mask"][()]))


def _decoded(codes: np.ndarray, categories: Any) -> pa.Array:
    return _column(categories).cast(pa.string()).take(from_numpy(codes, codes < 0))


def _embeddings(file: Any) -> Iterator[tuple[str, np.ndarray]]:
    group = file.get("obsm", {})
    if hasattr(group, "dtype"):
        records = group[()]
        yield from ((name, records[name]) for name in records.dtype.names)
        return
    for name, node in group.items():
        if getattr(node, "ndim", 0) == 2:
            check_size(len(node), size=8 * len(node) * min(node.shape[1], _FEW_VARIABLES))
            yield name, node[:, :_FEW_VARIABLES]


def _embedding(name: str, matrix: np.ndarray) -> Columns:
    return [(name, numpy_column(values)) for name, values in array_columns(name.removeprefix("X_"), matrix, first=1)]


def _matrix(node: Any, cells: int, variables: list[str]) -> Columns:
    check_size(cells, len(variables), 12 * cells * len(variables))
    if hasattr(node, "dtype"):
        matrix = node[()]
    else:
        from scipy import sparse

        by_row = "csr" in str(node.attrs.get("encoding-type", node.attrs.get("h5sparse_format")))
        arrays = (node["data"][()], node["indices"][()], node["indptr"][()])
        compressed = (sparse.csr_array if by_row else sparse.csc_array)(arrays, shape=(cells, len(variables)))
        compressed.check_format()
        matrix = compressed.toarray()
    return [(name, numpy_column(values)) for name, values in zip(variables, matrix.T, strict=True)]
