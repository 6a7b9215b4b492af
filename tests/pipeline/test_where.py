import numpy as np
import pandas as pd
import pytest

from tests.shapes import table_of
from vic3d import UserError
from vic3d.pipeline.where import rows_where

TABLE = table_of(
    {
        "a": [1, 2, 3, np.nan],
        "BP-RP": [0.5, 2, 1, 1],
        "x [nm]": [4, 3, 2, 1],
        "0": [0, 1, 0, 1],
        "kind": ["red ", "sea green", None, "red"],
        "day": pd.to_datetime(["2024-01-01", "2024-02-01", "2024-03-01", None]),
    }
)


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("a == 2", [1]),
        ("A=2", [1]),
        ("a != 2", [0, 2]),
        ("not a > 1", [0]),
        ("1 < a <= 3", [1, 2]),
        ("0 < a", [0, 1, 2]),
        ("2 >= a", [0, 1]),
        ("a between 2 and 3 and BP-RP < 2", [2]),
        ("a < 2 OR x [nm] < 3 AND BP-RP >= 1e0", [0, 2, 3]),
        ("(a < 2 | `x [nm]` < 3) & a > -1", [0, 2]),
        ("a > x [nm]", [2]),
        ("`0` == 1", [1, 3]),
        ("kind == Red", [0, 3]),
        ("kind != 'red'", [1]),
        ('kind in ("sea green", blue)', [1]),
        ("a not in [1, 3]", [1]),
        ("a is missing", [3]),
        ("kind is not missing", [0, 1, 3]),
        ("day >= 2024-02-01", [1, 2]),
    ],
)
def test_conditions(condition, rows):
    assert np.flatnonzero(rows_where(condition, TABLE)).tolist() == rows


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("b > 1", "no column 'b'"),
        ("a >", "expected a value"),
        ("a > 1 a", r"'and', 'or' or the end here.\n  a > 1 a\n        \^"),
        ("(a > 1", r"expected '\)'"),
        ("a == red", "not a number"),
        ("kind < red", "holds text"),
        ("day > 3", "not a date"),
        ("__import__('os').getcwd()", "no column '__import__'"),
        ("(" * 1000, "fewer brackets"),
    ],
)
def test_mistakes_are_pointed_at(condition, cause):
    with pytest.raises(UserError, match=cause):
        rows_where(condition, TABLE)
