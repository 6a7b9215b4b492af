import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from vic3d.readers import from_frame, read_table


@pytest.mark.parametrize(
    ("series", "values"),
    [
        (pd.Series([1.5, np.nan], dtype="float32"), [1.5, None]),
        (pd.Series([1.5, np.nan], dtype="float16"), [1.5, None]),
        (pd.Series([1, None], dtype="Int8"), [1, None]),
        (pd.Series([True, None], dtype="boolean"), [True, None]),
        (pd.Series([1, 2.5, None, pd.NA], dtype=object), [1, 2.5, None, None]),
        (pd.Series([1, "2.5", "n.d."], dtype=object), [1, 2.5, None]),
        (pd.Series(["a", 1, (2, 3)], dtype=object), ["a", "1", "(2, 3)"]),
        (pd.Series([[1], [2, 3]]), ["[1]", "[2, 3]"]),
        (pd.Series([None, None]), [None, None]),
        (pd.Series(["a", None], dtype="category"), ["a", None]),
        (pd.Series([1, 2], dtype="category"), ["1", "2"]),
        (pd.cut(pd.Series([1, 3]), [0, 2, 4]), ["(0, 2]", "(2, 4]"]),
        (pd.Series([2**64 - 1, 1], dtype="uint64"), [str(2**64 - 1), "1"]),
        (pd.Series([10**30, 1]), [str(10**30), "1"]),
        (pd.Series([Decimal("1.25"), None]), [1.25, None]),
        (pd.Series([0.0, 1.5], dtype="Sparse[float]"), [0, 1.5]),
        (pd.Series([1j]), ["1j"]),
        (pd.Series(pd.to_timedelta(["90s", None])), [90, None]),
        (pd.Series(pd.to_datetime(["2024-03-01 13:00+01:00", None])), [dt.datetime(2024, 3, 1, 12), None]),
        (pd.Series(pd.period_range("2024-01", periods=1, freq="M")), ["2024-01"]),
    ],
    ids=lambda value: str(getattr(value, "dtype", "")),
)
def test_any_column_becomes_numbers_dates_or_text(series, values):
    assert from_frame(series.to_frame("a")).values["a"].to_pylist() == values


def test_names_become_unique_text():
    assert from_frame(pd.DataFrame([[1, 2, 3, 4]], columns=[7, "x", "x", ("a", 1)])).columns == ["7", "x", "x_2", "a 1"]


def test_floats_are_not_copied():
    frame = pd.DataFrame({"x": np.arange(100.0)})
    assert np.shares_memory(np.asarray(from_frame(frame).values["x"]), frame["x"].to_numpy())


def test_read_table_gives_a_frame_that_can_be_edited(tmp_path):
    (tmp_path / "a.csv").write_text("id;n;x\n007;1;0,5\n008;;1,5\n")
    frame = read_table(tmp_path / "a.csv")
    frame.loc[0, "x"] = 2.5
    pd.testing.assert_frame_equal(frame, pd.DataFrame({"id": ["007", "008"], "n": [1, np.nan], "x": [2.5, 1.5]}))
    assert "Separator: semicolon." in frame.attrs["notes"]
