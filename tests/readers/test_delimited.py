import bz2
import gzip
import io
import lzma
import random
import subprocess
import sys
from csv import writer

import pytest

from vic3d.errors import UserError
from vic3d.readers import limits, read, read_table, text
from vic3d.recipe import Source

ROWS = ["Zoë,1.5,1200.25,3", "Ann Lee,-2.25,80.5,4", "Bo,0.125,3400.75,5", "Cy,4.0,15.0,6"]
HEADER, BODY = "name,x,y,n\n", "\n".join(ROWS) + "\n"
CLEAN = HEADER + BODY
VALUES = {
    "name": ["Zoë", "Ann Lee", "Bo", "Cy"],
    "x": [1.5, -2.25, 0.125, 4.0],
    "y": [1200.25, 80.5, 3400.75, 15.0],
    "n": [3, 4, 5, 6],
}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

SAME_TABLE = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "thousands points": EUROPEAN.replace("1200", "1.200").replace("3400", "3.400"),
    "thousands spaces": EUROPEAN.replace("1200", "1\u00a0200").replace("3400", "3 400"),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"'),
    "aligned": "\n".join("".join(cell.rjust(10) for cell in row.split(",")) for row in CLEAN.splitlines()),
    "spaces and quotes": CLEAN.replace("Ann Lee", '"Ann Lee"').replace(",", " "),
    "padding": CLEAN.replace(",", " , "),
    "padding before quotes": CLEAN.replace(",", ", ").replace("80.5", '"80.5"'),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "separator declared": "sep=,\n" + CLEAN,
    "title": "Results, second run\n\n" + CLEAN,
    "padded title": "Results,,,\n,,,\n" + CLEAN,
    "details": "Instrument,A7\nRows,4\nDate,2024-03-01\n" + CLEAN,
    "groups above names": "who,place,place,count\n" + CLEAN,
    "units": HEADER + ",mm,mm,\n" + BODY,
    "comments": "# made by hand\n# a, b, c, d\n" + CLEAN.replace("Bo,", "# checked\nBo,") + "# end\n",
    "commented header": "# made by hand\n# " + CLEAN,
    "header in one cell": '"name,""x"",""y"",""n"""\n' + BODY,
    "empty rows": CLEAN.replace("Bo,", "\n,,,\n  \nBo,") + ",,,\n\n",
    "header again": CLEAN.replace("Bo,", HEADER + "Bo,"),
    "separator after rows": HEADER + BODY.replace("\n", ",\n"),
    "separator after header": "name,x,y,n,\n" + BODY,
    "totals": CLEAN + "Total,3.375,4696.5,18\n",
    "footnote": CLEAN + "\nSource: our own measurements\n",
    "every line in quotes": "".join(f'"{line}"\r\n' for line in CLEAN.splitlines()),
    "database shell": (HEADER + "----+---+---+---\n" + BODY + "(4 rows)\n").replace(",", " | "),
    "units under every name": HEADER + "text,mm,kg,-\n" + BODY,
    "code fence": "```csv\n" + CLEAN + "```\n",
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(load, content):
    assert load(content).values.to_pydict() == VALUES


def test_cells_are_kept_as_typed(load):
    table = load("id,x,long\n007,1.50,1234567890123456789\n012,NA,\n100,2e3,1234567890123456788\n")
    assert table.cells.to_pydict() == {
        "id": ["007", "012", "100"],
        "x": ["1.50", "NA", "2e3"],
        "long": ["1234567890123456789", "", "1234567890123456788"],
    }
    assert table.values.to_pydict() == {
        "id": ["007", "012", "100"],
        "x": [1.5, None, 2000],
        "long": ["1234567890123456789", None, "1234567890123456788"],
    }


def test_notes_say_what_was_skipped(load):
    notes = " ".join(load("Results\n\n" + EUROPEAN + "Total;3,375;4696,5;18\n").notes)
    for fact in ("semicolon", "line 3", "1 line above", "Total 3,375", "decimal comma"):
        assert fact in notes


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("1,2,3\n4,5,6\n", ["0", "1", "2"], 2),
        ("1 2\n3 4\n5 6\n", ["0", "1"], 3),
        ("1,5;2,5\n3,5;4,5\n", ["0", "1"], 2),
        ("1,5 2,5\n3,5 4,5\n", ["0", "1"], 2),
        ("a,1.5\nb,2.5\nc,3.5\n", ["0", "1"], 3),
        ("NA,1.5\n2,2.5\n3,3.5\n", ["0", "1"], 3),
        (",,1.5\n2,1,2.5\n3,1,3.5\n", ["0", "1", "2"], 3),
        ("1.5,2\n2.5,3\nfailed,4\n3.5,5\n4.5,6\n5.5,7\n6.5,8\n", ["0", "1"], 7),
        ("0,1,2\n0.5,1.5,2.5\n3.5,4.5,5.5\n", ["0", "1", "2"], 2),
        ("gene,2019,2020,2021\na,0.5,1.5,2.5\nb,3.5,4.5,5.5\n", ["gene", "2019", "2020", "2021"], 2),
        ("id,400,410\n1,0.5,1.5\n2,3.5,4.5\n", ["id", "400", "410"], 2),
        (",x\n0,1.5\n1,2.5\n", ["index", "x"], 2),
        ('"x" "y"\n"a" 1.5 2\n"b" 2.5 3\n', ["index", "x", "y"], 2),
        ("#,x,y\n1,1.5,2\n2,2.5,3\n", ["#", "x", "y"], 2),
        ("# x y z\n1 2 3\n4 5 6\n", ["x", "y", "z"], 2),
        ("x,x, x ,x_2\n1,2,3,4\n", ["x", "x_3", "x_4", "x_2"], 1),
        ("x\n1.5\n2.5\n", ["x"], 2),
        ("x\n1,5\n2,5\n", ["x"], 2),
        ("label\nT cells 1\nB cells\nNK cells\n", ["label"], 3),
        ("B cells\nT cells\nB cells\n", ["0"], 3),
        ("city,land\nRome,Italy\nOslo,Norway\n", ["city", "land"], 2),
        ("x,y,z\n", ["x", "y", "z"], 0),
        ("name,x\na,n.d.\nb,1\nc,2\nd,3\n", ["name", "x"], 4),
        ("name,x\na,broken\nb,1\nc,2\nd,3\n", ["name", "x"], 4),
        ("colour,x\n#ff0000,1\n#00ff00,2\n", ["colour", "x"], 2),
        ("name,x,y\na,1,2\nb,3,4\nc,,\n", ["name", "x", "y"], 3),
        ("kind,x\nTotal,1\nPart,2\nPart,2\nPart,2\nPart,3\nTotal,4\n", ["kind", "x"], 6),
        ("x,y,a,b,c,d\n1.5,2,,,,\n2.5,3,,,,\n3.5,4,,,,\n", ["x", "y", "a", "b", "c", "d"], 3),
        ("x,y,remark\n1.5,2\n2.5,3,odd\n3.5,4\n", ["x", "y", "remark"], 3),
        ('text,x\n"a, b; c",1\n"d, e; f",2\n', ["text", "x"], 2),
        ("text;x\na, b, c;1\nd, e, f;2\n", ["text", "x"], 2),
        ('size,x\n5" nail,1\nbolt,2\n', ["size", "x"], 2),
        ("Sample,A\nx,y\n1,2\n3,4\n", ["x", "y"], 2),
        ("x,y\nmm,kg\n1,2\n3,4\n", ["x", "y"], 2),
        ("x,y\n1,2", ["x", "y"], 1),
        ("x [nm] y [nm]\n1 2\n3 4\n", ["x [nm]", "y [nm]"], 2),
        ('"x,y"\n1.5,2\n3.5,4\n', ["x", "y"], 2),
        ("1,2,3\n1.5,2.5,3.5\n4.5,5.5,6.5\n", ["0", "1", "2"], 3),
        ("PAR1,PAR2\n1,2\n", ["PAR1", "PAR2"], 1),
    ],
)
def test_header_and_rows_are_found(load, content, names, rows):
    table = load(content)
    assert (table.columns, len(table)) == (names, rows)


def test_options_overrule_what_is_worked_out(load):
    assert load("1,2\n3,4\n", header=True).values.to_pydict() == {"1": [3], "2": [4]}
    assert len(load("a,b\nc,d\n", header=False)) == 2
    assert load("a:b\n1:2\n", separator=":").columns == ["a", "b"]
    assert load("город,x\nОрёл,1\n".encode("cp1251"), encoding="cp1251").values["город"].to_pylist() == ["Орёл"]


def test_a_mark_that_could_be_either_is_not_guessed_in_silence(load):
    content = "a\tb\n1,234\t5\n2,500\t6\n"
    with pytest.raises(UserError, match="--decimal"):
        load(content)
    assert load(content, decimal=",").values["a"].to_pylist() == [1.234, 2.5]
    assert load(content, decimal=".").values["a"].to_pylist() == [1234, 2500]
    assert "--decimal" in " ".join(load(content.replace("\t", ";")).notes)
    assert load("a;b\n1.234;0,5\n567;1,5\n").values["a"].to_pylist() == [1234, 567]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        (",,\n,,\n", "no cells"),
        (CLEAN * 200 + "Di,1,2,3,4\n" + CLEAN, "'Di,1,2,3,4' has 5 cells"),
        ("x y z\n1 2 3\n4 5\n6 7 8\n", "'4 5' has 2 cells"),
        ("x,y,z\n1,5,2,5,3,5\n4,5,5,5,6,5\n", "decimals"),
        (CLEAN + '"Di,1,2,3\nEd,1,2,3\n', "never closed"),
        (gzip.compress(CLEAN.encode())[:-12], "cut short"),
        (bytes(range(128)) * 20, "neither text"),
        ('{"x": [1, 2]}', "not a table"),
        (",".join(["1"] * 50_001), "50,001 columns"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_what_cannot_be_read_is_refused_with_its_cause(load, content, cause):
    with pytest.raises(UserError, match=rf"table\.csv: .*{cause}"):
        load(content)


def test_mistaken_locations_and_options_are_named(load, tmp_path):
    with pytest.raises(UserError, match="no such file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(UserError, match="--sheet does not apply"):
        load(CLEAN, sheet="a")
    with pytest.raises(UserError, match="name of an encoding"):
        read_table("a.csv", encoding="latin-99")
    with pytest.raises(UserError, match="not all utf-8"):
        load(CLEAN.encode("cp1252"), encoding="utf-8")


def test_limits_are_enforced_before_the_end_of_the_file(load, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 1 << 14)
    with pytest.raises(UserError, match="when decompressed"):
        load(gzip.compress(b"1,2\n" * 5_000_000))
    monkeypatch.setattr(limits, "MAX_ROWS", 1000)
    with pytest.raises(UserError, match="limit of 1,000 rows"):
        load("1,2\n" * 10_000 + "1,2,3\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_awkward_cells_survive_the_ends_of_blocks(load, monkeypatch, encoding, line_end):
    monkeypatch.setattr(text, "BLOCK_BYTES", 1000)
    choose = random.Random(0).choices
    rows = [[str(row), "a" + "".join(choose('é€ab,;"\n ', k=row % 12)) + "z", f"{row / 8}"] for row in range(1500)]
    saved = io.StringIO()
    writer(saved, lineterminator=line_end).writerows([["n", "text", "x"], *rows])
    assert [list(row.values()) for row in load(saved.getvalue().encode(encoding)).cells.to_pylist()] == rows


def test_an_odd_row_in_a_long_file_keeps_its_place(load):
    rows = [f"{row},{row}.5,a" for row in range(60_000)]
    rows[41_234] = "41234"
    table = load("n,x,s\n" + "\n".join(rows))
    assert table.values["n"].to_pylist() == list(range(60_000))
    assert table.values["x"][41_234].as_py() is None
    assert "1 row stopped short" in " ".join(table.notes)


def test_standard_input_can_be_read_twice(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    assert [read(Source(location="-")).values.to_pydict() for _ in range(2)] == [VALUES, VALUES]


def test_text_and_parquet_are_read_without_pandas(tmp_path, load):
    from pyarrow import parquet

    table = load("x;day;ok;id;s\n1.200,5;31.01.2024;true;007;a\nn.d.;;;;\n2,5;01.02.2024;false;1;b\n")
    parquet.write_table(table.values, tmp_path / "table.parquet")
    script = """if True:
        import sys
        from vic3d.readers import read, stream
        from vic3d.recipe import Source
        for source in [Source(location=location) for location in sys.argv[1:]]:
            assert len(read(source)) == len(list(stream(source, 1))) == 3
        assert not {"pandas", "sqlalchemy", "h5py", "laspy", "trimesh", "flowio", "python_calamine"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script, tmp_path / "table.csv", tmp_path / "table.parquet"], check=True)
