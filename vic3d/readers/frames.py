"""To and from pandas."""

from dataclasses import replace
from typing import TYPE_CHECKING

import pyarrow as pa

from vic3d.readers.arrays import from_numpy, from_texts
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
    columns = [_column(series) for _, series in frame.items()]
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    table = with_text_parsed(stored_table(pa.Table.from_arrays(columns, names)), Source(location="data frame"))
    return replace(table, read_as=ReadAs.of(**frame.attrs.get("read_as", {})))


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
