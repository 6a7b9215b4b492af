import datetime as dt
import math
import random

import pyarrow as pa
import pytest

from vic3d.readers.parser import parse
from vic3d.recipe import Source


def column(cells, **options):
    table = parse(pa.table({"a": pa.array(cells, pa.string())}), Source(location="", **options), separator=",")
    return table.values["a"].to_pylist(), " ".join(table.notes)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "+2", " -3 ", "NA", "?", "", "-"], [1, 2, -3, None, None, None, None]),
        (["1.", ".5", "1E+003", "1.5D2", "inf", "nan"], [1.0, 0.5, 1000.0, 150.0, math.inf, None]),
        (["−1.5", "(2.5)", "3.5-", "４.５", "0.5"], [-1.5, -2.5, -3.5, 4.5, 0.5]),
        (["1,234,567", "12,34,567", "1'234", "8"], [1234567, 1234567, 1234, 8]),
        (["1,5", "2.5", "1,5e3", "3"], [1.5, 2.5, 1500.0, 3.0]),
        (["$1,200.50", "-$3.25", "$4"], [1200.5, -3.25, 4.0]),
        (["12.5 kg", "3 kg", "4"], [12.5, 3.0, 4.0]),
        (["12%", "3.5%"], [12.0, 3.5]),
        (["9007199254740991", "1"], [9007199254740991, 1]),
        (["9007199254740993", "1"], ["9007199254740993", "1"]),
        (["1e20", "1"], [1e20, 1.0]),
        (["0", "10", "01"], ["0", "10", "01"]),
        (["0", "10", "0.5"], [0.0, 10.0, 0.5]),
        (["TRUE", "false", ""], [True, False, None]),
        (["+", "-", "None", "NA"], ["+", "-", "None", None]),
        (["A1", "A2", "B1"], ["A1", "A2", "B1"]),
        (["1", "2", "3", "a", "b"], ["1", "2", "3", "a", "b"]),
        (["1.2.3", "1.2.4"], ["1.2.3", "1.2.4"]),
    ],
)
def test_spellings(cells, values):
    parsed, _ = column(cells)
    assert [(type(value), value) for value in parsed] == [(type(value), value) for value in values]


@pytest.mark.parametrize("marks", [",.", ".,", " ,", "'."])
def test_numbers_are_those_that_python_formatted(marks):
    generator = random.Random(1)
    numbers = [round(generator.gauss(0, 1) * 10 ** generator.randint(0, 8), 3) for _ in range(2000)]
    assert column([f"{number:,.3f}".translate(str.maketrans(",.", marks)) for number in numbers])[0] == numbers


def test_stray_cells_are_missing_and_named():
    values, notes = column(["1.5", "n.d.", "<0.5", "#DIV/0!", "2.5", "3.5"])
    assert values == [1.5, None, None, None, 2.5, 3.5]
    assert "3 cells" in notes
    assert "'n.d.', '<0.5', '#DIV/0!'" in notes


def test_a_number_in_another_unit_is_not_taken_for_the_same():
    values, notes = column(["1.5 kg", "2 kg", "3 kg", "500 g"])
    assert values == [1.5, 2, 3, None]
    assert "'500 g'" in notes


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%d %B %Y", "%a, %b %d, %Y", "%m/%d/%y"],
)
@pytest.mark.parametrize("time", ["", " %H:%M", "T%H:%M:%S.%f", " %I:%M:%S %p"])
def test_dates_are_those_that_python_formatted(spelling, time):
    generator, pattern = random.Random(2), spelling + time
    cells = [
        (dt.datetime(1975, 1, 1) + dt.timedelta(generator.uniform(0, 20_000))).strftime(pattern) for _ in range(60)
    ]
    assert column([*cells, ""])[0] == [*(dt.datetime.strptime(cell, pattern) for cell in cells), None]


def test_zones_are_brought_to_utc():
    noon = dt.datetime(2024, 3, 1, 12)
    assert column(["2024-03-01T12:00:00Z", "2024-03-01 17:30+05:30", "2024-03-01T07:00:00-0500"])[0] == [noon] * 3


def test_an_impossible_date_is_missing_and_named():
    values, notes = column(["2023-02-28", "2023-02-29", "2023-03-01"])
    assert values[1] is None
    assert "'2023-02-29'" in notes


def test_the_whole_column_decides_whether_the_day_is_first():
    cells = ["01/02/2024", "03/04/2024"] * 1000
    values, notes = column(cells)
    assert values == cells
    assert "--day-first" in notes
    assert column([*cells, "13/01/2024"])[0][0] == dt.datetime(2024, 2, 1)
    assert column([*cells, "01/13/2024"])[0][0] == dt.datetime(2024, 1, 2)
    assert column(cells, day_first=False)[0][0] == dt.datetime(2024, 1, 2)


def test_a_doubtful_mark_is_noted_where_the_other_columns_disagree(load):
    mixed = load("a;b;income\n6,97;0.5;58.138\n7,1;0.25;46.344\n")
    assert any("such as 46.344 is taken for decimals" in note for note in mixed.notes)
    agreeing = load("a;b;income\n6,97;0,5;58.138\n7,1;0,25;46.344\n")
    assert agreeing.values["income"].to_pylist() == [58138, 46344]
    assert not any("is taken for" in note for note in agreeing.notes)
