"""A table as it was read: the cells as they were typed, beside the values parsed from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from vic3d.recipe.steps import Transform


@dataclass(frozen=True, eq=False)
class Table:
    """Rows and named columns. `cells` and `values` have the same shape and the same, unique, column names."""

    cells: pa.Table
    """What goes back out: text for a text file, the stored types for any other."""
    values: pa.Table
    """What is computed on: numbers, booleans, timestamps or text, null where missing."""
    notes: tuple[str, ...] = ()
    """How the file was read, a sentence each."""
    preferred: tuple[str, ...] = ()
    """The columns that the format itself marks as the ones to cluster, such as named markers or an embedding."""
    transforms: Mapping[str, Transform] = field(default_factory=dict)
    """Transforms that the format calls for unless the user says otherwise."""

    def __len__(self) -> int:
        return self.values.num_rows

    @property
    def columns(self) -> list[str]:
        return self.values.column_names

    def numbers(self, column: str) -> np.ndarray:
        """A column as float64, NaN where missing."""
        return np.asarray(self.values[column].cast(pa.float64(), safe=False))
