"""The columns that a result adds to its table."""

from collections.abc import Collection, Iterable, Mapping
from itertools import count

import numpy as np
import pyarrow as pa

from vic3d.pipeline import LEFT_OUT, Model, Result
from vic3d.readers.arrays import from_numpy, from_texts
from vic3d.table import Table


def label_columns(result: Result) -> dict[str, pa.Array]:
    """Each is null for a row that is left out. Names come only if the user gave some, and paths with drill-downs."""
    model, labels = result.model, result.labels
    columns = {
        "cluster": from_numpy(labels.astype(np.int32), labels == LEFT_OUT),
        "nearest_cluster": from_numpy(result.nearest.astype(np.int32), result.nearest == LEFT_OUT),
        "density": from_numpy(result.density, ~result.used),
    }
    if _is_named(model):
        names = from_texts(["noise", *(leaf.cluster.name for leaf in model.leaves)])
        columns["cluster_name"] = names.take(from_numpy(labels + 1, labels == LEFT_OUT))
    if any(model.children):
        ways, which = result.paths
        columns["cluster_path"] = from_texts(ways).take(from_numpy(which, ~result.used))
    return columns


def labelled(result: Result) -> Table:
    """Every row and column of the result's table, and then its labels."""
    return with_columns(result.table, label_columns(result))


def with_columns(table: Table, columns: Mapping[str, pa.Array]) -> Table:
    """A table with more columns, none of which takes the name of one that it has."""
    cells, values = table.cells, table.values
    for name, column in zip(free_names(columns, table.columns), columns.values(), strict=True):
        cells, values = cells.append_column(name, column), values.append_column(name, column)
    return Table(cells, values)


def free_names(wanted: Iterable[str], taken: Collection[str]) -> list[str]:
    """Each name itself, or else with the first suffix of _2, _3... that is free, whatever the case."""
    used, names = {name.casefold() for name in taken}, []
    for name in wanted:
        tries = (name if number == 1 else f"{name}_{number}" for number in count(1))
        names.append(next(free for free in tries if free.casefold() not in used))
        used.add(names[-1].casefold())
    return names


def _is_named(model: Model) -> bool:
    renamed = any(cluster.name != f"cluster {number}" for number, cluster in enumerate(model.clusters.items))
    return renamed or any(_is_named(child) for child in model.children if child)
