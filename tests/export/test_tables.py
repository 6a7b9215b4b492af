import csv
import io
from datetime import datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vic3d.errors import UserError
from vic3d.export import csv_text, tables
from vic3d.export.csv_text import write_columns, write_csv
from vic3d.export.tables import TABLE_WRITERS, write_parquet, write_xlsx
from vic3d.readers import delimited
from vic3d.readers.chunked import slices
from vic3d.readers.stored import stored_table
from vic3d.recipe import Source

TYPED = """\
id,long,price,level,note,=head
007,1234567890123456789,1.50,-1.5,=1+1,"a, ""b"" c"
010,,2.25,-2e3,<r><b></r>,@SUM(A1)
123,9223372036854775807,,=cmd(),http://localhost/,é
"""


def typed_table():
    return delimited.read(io.BytesIO(TYPED.encode()), Source(location="typed.csv"))


def rows_in(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_csv_cells_come_back_as_typed_but_for_formulas(tmp_path):
    notes = write_csv([typed_table()], tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text("utf-8") == TYPED.replace(",=", ",'=").replace(",@", ",'@")
    assert "4 cells" in notes[0]


@pytest.mark.parametrize(
    ("cells", "lead"),
    [
        (["-1", "+2.5", "-1,5", "-.5e-3", " -7", "-inf", "-12%", "-$5", "-1 234,5", "-", "--", "+61:20:30", "a=b"], ""),
        (["=1", "+A1", "-1+1", "@x", "\t=1", "\r=1", " =1", "-cmd|' /C calc'!A0", "-1\n=2"], "'"),
    ],
)
def test_the_guard_knows_numbers_from_formulas(tmp_path, cells, lead):
    notes = write_columns({"text": cells, "other": cells}, tmp_path / "a.csv")
    assert rows_in(tmp_path / "a.csv")[1:] == [[lead + cell] * 2 for cell in cells]
    assert len(notes) == len(lead)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(*[st.none() | st.text('a1 ,;"\n\r\té😀')] * 2), max_size=8))
def test_any_text_survives_csv(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    cells = pa.table({name: pa.array([row[index] for row in rows], pa.string()) for index, name in enumerate("ab")})
    write_csv(slices(stored_table(cells), 3), path)
    assert rows_in(path) == [["a", "b"], *([cell or "" for cell in row] for row in rows)]


def test_a_lone_column_keeps_its_empty_rows(tmp_path):
    write_columns({"a": [1, None, 2]}, tmp_path / "a.csv")
    assert len(pd.read_csv(tmp_path / "a.csv")) == 3


def test_blocks_of_rows_stay_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(csv_text, "_CELLS_AT_ONCE", 1)
    frame = pd.DataFrame({"row": np.arange(5000), "value": np.random.default_rng(0).normal(size=5000)})
    write_csv([stored_table(pa.table(frame))], tmp_path / "a.csv")
    assert (np.array(rows_in(tmp_path / "a.csv")[1:], float) == frame.to_numpy()).all()


def test_parquet_has_numbers_where_nothing_is_lost_by_it(tmp_path):
    assert write_parquet([typed_table()], tmp_path / "a.parquet") == []
    back = pd.read_parquet(tmp_path / "a.parquet")
    assert back["id"].tolist() == ["007", "010", "123"]
    assert back["long"][0] == "1234567890123456789"
    assert back["price"][:2].tolist() == [1.5, 2.25]
    assert back["level"].tolist() == ["-1.5", "-2e3", "=cmd()"]


def test_parquet_says_when_a_later_chunk_loses_text(tmp_path):
    assert "'level'" in write_parquet(slices(typed_table(), 2), tmp_path / "a.parquet")[0]


def test_a_workbook_holds_ids_and_formulas_as_text(tmp_path):
    write_xlsx(slices(typed_table(), 2), tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert list(sheet.values) == [
        ("id", "long", "price", "level", "note", "=head"),
        ("007", "1234567890123456789", 1.5, -1.5, "=1+1", 'a, "b" c'),
        ("010", None, 2.25, -2000, "<r><b></r>", "@SUM(A1)"),
        ("123", "9223372036854775807", None, "=cmd()", "http://localhost/", "é"),
    ]
    assert not any(cell.data_type == "f" or cell.hyperlink for row in sheet.rows for cell in row)
    assert sheet["C2"].number_format == "0.00"
    assert [path.name for path in tmp_path.iterdir()] == ["a.xlsx"]


def test_what_a_sheet_cannot_hold_is_refused(tmp_path, monkeypatch):
    with pytest.raises(UserError, match="too long"):
        write_xlsx([stored_table(pa.table({"a": ["x" * 40_000]}))], tmp_path / "a.xlsx")
    monkeypatch.setattr(tables, "SHEET_ROWS", 3)
    with pytest.raises(UserError, match="at most 2 rows"):
        write_xlsx(slices(typed_table(), 2), tmp_path / "a.xlsx")


def test_stored_types_come_back_in_every_format(tmp_path):
    cells = pa.table(
        {
            "long": [2**63 - 1, None],
            "small": pa.array([0.1, np.inf], pa.float32()),
            "flag": [True, None],
            "when": [datetime(2024, 1, 31, 12), None],
            "money": [Decimal("1.50"), None],
            "kind": pa.array(["=a", "b"]).dictionary_encode(),
            "list": [[1, 2], None],
        }
    )
    for form, write in TABLE_WRITERS.items():
        write([stored_table(cells)], tmp_path / f"a.{form}")
    long = str(2**63 - 1)
    assert rows_in(tmp_path / "a.csv")[1] == [
        long,
        "0.1",
        "true",
        "2024-01-31 12:00:00.000000",
        "1.50",
        "'=a",
        "[1, 2]",
    ]
    assert pa.parquet.read_table(tmp_path / "a.parquet").to_pydict() == cells.to_pydict()
    _, first, second = openpyxl.load_workbook(tmp_path / "a.xlsx").active.values
    assert (first, second[1]) == ((long, 0.1, True, datetime(2024, 1, 31, 12), 1.5, "=a", "[1, 2]"), "inf")
