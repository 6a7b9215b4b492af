"""To and from pandas."""

import sys
from collections.abc import Collection
from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from vic3d.readers.arrays import from_numpy, from_texts
from vic3d.readers.columns import LARGEST_EXACT
from vic3d.readers.stored import object_column, stored_table, with_text_parsed
from vic3d.recipe.source import ReadAs, Source
from vic3d.table import Table

if TYPE_CHECKING:
    import pandas as pd


def to_frame(table: Table) -> "pd.DataFrame":
    """A table's values. As usual in pandas, an integer column with missing values becomes one of floats."""
    frame = table.values.to_pandas()
    frame.attrs = {"notes": list(table.notes), "read_as": table.read_as.model_dump(exclude_none=True)}
    return frame


def from_frame(frame: "pd.DataFrame") -> Table:
    """The table of any data frame, without its index. Contiguous float64 columns are not copied."""
    table = with_text_parsed(stored_table(_cells(frame)), Source(location="data frame"))
    return replace(table, read_as=ReadAs.of(**frame.attrs.get("read_as", {})))


def is_dask_frame(table: Any) -> bool:
    module = sys.modules.get("dask.dataframe")
    return module is not None and isinstance(table, module.DataFrame)


def from_partition(partition: "pd.DataFrame", identifiers: Collection[int] = ()) -> Table:
    """A part of a Dask DataFrame. Its text stays text, since one part cannot tell what the whole column holds."""
    values = stored_table(_cells(partition), identifiers=identifiers).values
    return Table(values, values)


def long_integers_in(frame: Any) -> list[int]:
    """The positions of a Dask DataFrame's columns whose integers are too long for float64."""
    wide = [index for index, kind in enumerate(frame.dtypes) if str(kind).lower().startswith(("int64", "uint64"))]
    long = (frame.iloc[:, wide].abs() >= LARGEST_EXACT).any().compute() if wide else []
    return list(compress(wide, long))


def _cells(frame: "pd.DataFrame") -> pa.Table:
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    return pa.Table.from_arrays([_column(series) for _, series in frame.items()], names)


def _column(series: "pd.Series") -> pa.Array:
    import pandas as pd

    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pd.CategoricalDtype):  # labels, even where they look like numbers
        codes = series.cat.codes.to_numpy()
        return pa.DictionaryArray.from_arrays(from_numpy(codes, codes < 0), from_texts(map(str, series.cat.categories)))
    if series.dtype == "float64":
        return from_numpy(series.to_numpy())
    try:
        column = pa.array(series)
        if not isinstance(column.type, pa.BaseExtensionType):
            return column
    except (pa.ArrowException, OverflowError):
        pass
    return object_column(series.astype(object).where(series.notna(), None).tolist())
