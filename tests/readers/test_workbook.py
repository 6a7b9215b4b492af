import datetime as dt
import zipfile

import openpyxl
import pytest

from vic3d.errors import UserError
from vic3d.readers import read, read_table, sheets
from vic3d.recipe import Source

POINTS = [["x", "y"], *([row, row / 2] for row in range(12))]


def workbook(tmp_path, **contents):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in contents.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    return Source(location=str(tmp_path / "book.xlsx"))


def test_the_table_is_found_between_title_and_footer(tmp_path):
    day = dt.datetime(2024, 3, 1)
    rows = [
        [],
        [None, "Measurements"],
        [None, "made by", None, "us"],
        [None, "id", "group", "x", "typed", "ok", "day"],
        [None, "007", "a", 1.5, "2,5", True, day],
        [],
        [None, "008", "b", None, 3, False, day],
        [None, "009", "b", 0.1, "#DIV/0!", None, None],
        [None, "Total", None, 1.6],
        [None, "Notes"],
        [None, None, "the scale was not level"],
    ]
    table = read(workbook(tmp_path, data=rows))
    assert table.values.to_pydict() == {
        "id": ["007", "008", "009"],
        "group": ["a", "b", "b"],
        "x": [1.5, None, 0.1],
        "typed": [2.5, 3, None],
        "ok": [True, False, None],
        "day": [day, day, None],
    }
    assert table.cells["typed"].to_pylist() == ["2,5", "3", "#DIV/0!"]
    assert "The column names are on row 4." in table.notes


def test_the_first_sheet_with_numbers_is_taken_and_the_others_named(tmp_path):
    source = workbook(tmp_path, Cover=[["About this file"]], Empty=[], Points=POINTS, More=POINTS[:5])
    assert sheets(source) == ["Cover", "Empty", "Points", "More"]
    assert read(source).notes[0] == "Sheet 'Points' is read. --sheet chooses another: 'Cover', 'Empty', 'More'."
    assert len(read(source.replace(sheet="more"))) == len(read(source.replace(sheet="4"))) == 4
    with pytest.raises(UserError, match=r"no sheet 'Other'.*Points"):
        read(source.replace(sheet="Other"))
    with pytest.raises(UserError, match="nothing on sheet 'Empty'"):
        read(source.replace(sheet="Empty"))


def test_a_stray_cell_far_away_is_refused(tmp_path):
    source = workbook(tmp_path, data=POINTS)
    book = openpyxl.load_workbook(source.location)
    book.active["XFD1000000"] = 1
    book.save(source.location)
    with pytest.raises(UserError, match="XFD1000000"):
        read(source)


def test_open_document(tmp_path):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in POINTS)
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        content = f'<office:spreadsheet><table:table table:name="a">{rows}</table:table></office:spreadsheet>'
        archive.writestr("content.xml", f"<office:document-content>{content}</office:document-content>")
    assert read(Source(location=str(tmp_path / "book.ods"))).values["y"].to_pylist() == [row / 2 for row in range(12)]


def test_text_that_is_named_xls(load):
    assert load("x\ty\n1\t2\n", "export.xls").values.to_pydict() == {"x": [1], "y": [2]}


def test_a_missing_column_points_to_the_other_sheets_which_python_may_number(tmp_path):
    source = workbook(tmp_path, first=POINTS, second=[["depth", "size"], *POINTS[1:]])
    with pytest.raises(UserError, match=r"no column 'depth'.*--sheet chooses another: 'second'"):
        read(source).find("depth")
    assert list(read_table(source.location, sheet=2)) == ["depth", "size"]
    with pytest.raises(UserError, match=r"no option 'sheet_name'\. It has sheet, "):
        read_table(source.location, sheet_name="second")
