import numpy as np
import pandas as pd

from tests.cli.running import blobs_file, vic3d


def test_rows_columns_and_what_would_be_clustered(tmp_path):
    table = blobs_file(tmp_path / "a.csv", id=np.arange(600), day="2024-01-31", blank=np.nan, far=np.inf)
    said = vic3d("info", table, "--json").json
    assert (said["rows"], said["columns"]) == (600, ["x", "y", "z", "id", "day", "blank", "far"])
    assert said["default_columns"] == ["x", "y", "z"]
    details = {detail["name"]: detail for detail in said["details"]}
    assert (details["id"]["reason"], details["id"]["max"], details["blank"]["missing"]) == ("an identifier", 599, 600)
    assert details["far"]["max"] is None
    shown = vic3d("info", table).out
    assert all(words in shown for words in ("600 rows, 7 columns", "no: an identifier", " 2024-01-31 "))


def test_years_have_no_thousands_mark_and_a_constant_is_shown_once(tmp_path):
    shown = vic3d("info", blobs_file(tmp_path / "a.csv", year=2007 + np.arange(600) % 3, gain=1500)).out
    assert ("2007 to 2009" in shown, "1,500 " in shown, "1,500 to" in shown) == (True, True, False)


def test_the_usual_way_of_reading_is_told_only_by_info(tmp_path):
    table, out = blobs_file(tmp_path / "a.csv"), tmp_path / "out"
    assert vic3d("info", table, "--json").json["notes"] == ["Separator: comma.", "The column names are on line 1."]
    assert vic3d("cluster", table, "--out", out, "--json").json["notes"] == []
    assert vic3d("apply", out / "model.npz", table, "--out", tmp_path / "applied", "--json").json["notes"] == []
    table.write_text("Measurements\n" + table.read_text())
    assert "The column names are on line 2." in vic3d("cluster", table, "--out", out).err


def test_reading_options_are_passed_on(tmp_path):
    (tmp_path / "a.txt").write_bytes("é|b\n1,5|2\n2,5|4\n".encode("cp1252"))
    options = ["--separator", "|", "--decimal", ",", "--encoding", "cp1252"]
    first = vic3d("info", tmp_path / "a.txt", "--json", *options).json["details"][0]
    assert (first["name"], first["max"]) == ("é", 2.5)
    assert vic3d("info", tmp_path / "a.txt", "--json", "--no-header", *options).json["rows"] == 3


def test_a_table_with_nothing_to_cluster_is_still_shown_and_its_text_stays_text(tmp_path):
    pd.DataFrame({"[bold]name": ["\x1b[2Jone", "two :smile:"], "kind": "a"}).to_csv(tmp_path / "a.csv", index=False)
    run = vic3d("info", tmp_path / "a.csv", "--header")
    assert (run.code, "no column of varying numbers" in run.err) == (0, True)
    assert ("[bold]name" in run.out, ":smile:" in run.out, "\x1b" in run.out) == (True, True, False)


def test_a_workbook_names_its_sheets(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for name, rows in (("one", 3), ("two", 5)):
            pd.DataFrame({"x": np.arange(rows) / 2, "y": 1.5}).to_excel(book, sheet_name=name, index=False)
    said = vic3d("info", tmp_path / "a.xlsx", "--sheet", "two", "--json").json
    assert (said["rows"], said["sheets"]) == (5, ["one", "two"])
