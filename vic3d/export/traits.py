"""A result's profile: which of its table's columns may tell its clusters apart."""

import numpy as np
import pyarrow.compute as pc

from vic3d.analysis.profile import Profile
from vic3d.pipeline import Result
from vic3d.pipeline.column_names import not_a_measurement
from vic3d.pipeline.columns import MOST_CATEGORIES
from vic3d.pipeline.where import texts_of

MOST_COLUMNS = 300


def profile_of(result: Result, labels: np.ndarray | None = None) -> Profile:
    """Of some labels or the final ones, in the clustered columns and all others that do not only number the rows."""
    table, model = result.table, result.model
    used = list(map(table.find, model.columns))
    others = [
        name
        for name in table.columns
        if name not in used and model.reasons.get(name) != "a counter" and not_a_measurement(name) != "an identifier"
    ]
    names = [*used, *others][:MOST_COLUMNS]
    numbers = [name for name in names if table.kind(name) == "number"]
    texts = [
        name
        for name in names
        if table.kind(name) == "text" and pc.count_distinct(table.values[name]).as_py() <= MOST_CATEGORIES
    ]
    return Profile.of(
        result.labels if labels is None else labels,
        ((name, table.numbers(name)) for name in numbers),
        ((name, *texts_of(table, name)) for name in texts),
        result.rows.weights,
    )
