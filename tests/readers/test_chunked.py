import gzip

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from vic3d.errors import UserError
from vic3d.readers import chunked, estimate_rows, parser, read, stream, text
from vic3d.readers.sources import read_start
from vic3d.recipe import Source

HEADER = "n,fraction,id,words,late,day,\n"
# Only the last row shows what most of these columns are.
ROWS = [f"{row},{row},{row},{row if row < 900 else f'w{row}'},,01/02/2024,\n" for row in range(1999)]
ROWS.append("1999,0.5,007,x,2.5,01/13/2024,\n")


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 1 << 14)
    monkeypatch.setattr(parser, "BLOCK_ROWS", 500)
    monkeypatch.setattr(chunked, "BLOCK_ROWS", 500)


def streamed_as_read(path, rows):
    source = Source(location=str(path))
    whole, chunks = read(source), list(stream(source, rows))
    assert [len(chunk) for chunk in chunks[:-1]] == [rows] * (len(chunks) - 1)
    assert pa.concat_tables(chunk.values for chunk in chunks).equals(whole.values)
    assert pa.concat_tables(chunk.cells for chunk in chunks).equals(whole.cells)
    assert chunks[0].notes == whole.notes
    return whole


@pytest.mark.parametrize("rows", [333, 1000, 5000])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_chunks_of_text_have_the_types_of_the_whole(tmp_path, rows, pack):
    path = tmp_path / "table.csv"
    path.write_bytes(pack(("A title\n" + HEADER + "".join(ROWS) + "Total,1,,,,,\n").encode()))
    whole = streamed_as_read(path, rows)
    assert len(whole) == 2000
    assert list(map(str, whole.values.schema.types)) == [
        "int64",
        "double",
        "string",
        "string",
        "double",
        "timestamp[us]",
    ]


def test_a_folder_is_its_files_in_natural_order(tmp_path):
    for part in range(20):
        (tmp_path / f"part-{part}.csv").write_text(HEADER + "".join(ROWS[100 * part : 100 * part + 100]))
    (tmp_path / "README.txt").write_text("About these files")
    (tmp_path / "._part-1.csv").write_bytes(b"\0\5")
    assert streamed_as_read(tmp_path, 450).values["n"].to_pylist() == list(range(2000))


def test_files_are_matched_by_column_name(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n")
    (tmp_path / "b.csv").write_text("y;x\n4;3\n")
    assert streamed_as_read(tmp_path, 1).values.to_pydict() == {"x": [1, 3], "y": [2, 4]}
    (tmp_path / "c.csv").write_text("x,z\n1,2\n")
    with pytest.raises(UserError, match=r"c\.csv.*'y', 'z'"):
        read(Source(location=str(tmp_path)))


def test_a_changed_file_is_surveyed_again(tmp_path):
    path = tmp_path / "table.csv"
    for content in ("x,y\n1,2\n", "x,y\n1.5,2\n", "x,y\n"):
        path.write_text(content)
        streamed_as_read(path, 10)


def test_a_partitioned_parquet_folder(tmp_path):
    for year, ids, x in ((2023, [1, 2, 3], [1, 2, 3]), (2024, [2**60 + 1, None], [0.5, None])):
        (tmp_path / f"year={year}").mkdir()
        parquet.write_table(pa.table({"id": ids, "x": x}), tmp_path / f"year={year}/part.parquet", row_group_size=2)
    (tmp_path / "_SUCCESS").touch()
    assert streamed_as_read(tmp_path, 2).values.to_pydict() == {
        "id": ["1", "2", "3", str(2**60 + 1), None],
        "x": [1, 2, 3, 0.5, None],
        "year": [2023, 2023, 2023, 2024, 2024],
    }
    assert estimate_rows(Source(location=str(tmp_path))) == 5


def test_other_formats_are_sliced(tmp_path):
    np.save(tmp_path / "a.npy", np.arange(10.0).reshape(5, 2))
    assert len(streamed_as_read(tmp_path / "a.npy", 2)) == 5
    assert estimate_rows(Source(location=str(tmp_path / "a.npy"))) is None


@pytest.fixture(scope="module")
def long_text():
    numbers = np.random.default_rng(0).normal(size=100_000).round(9)
    return ("x,y\n" + "".join(f"{number},{-number}\n" for number in numbers)).encode()


@pytest.mark.parametrize("pack", [bytes, lambda content: gzip.compress(content, 1)])
def test_rows_of_text_are_estimated(tmp_path, long_text, pack):
    (tmp_path / "a.csv").write_bytes(pack(long_text))
    assert estimate_rows(Source(location=str(tmp_path / "a.csv"))) == pytest.approx(100_000, rel=0.15)


def test_streaming_holds_a_small_part_of_the_table(tmp_path, long_text):
    (tmp_path / "a.csv").write_bytes(long_text[:600_000])
    before = pa.total_allocated_bytes()
    held = [pa.total_allocated_bytes() - before for _ in stream(Source(location=str(tmp_path / "a.csv")), 1000)]
    assert len(held) > 20
    assert max(held) < 200_000


def test_the_start_of_a_parquet_file_has_its_first_rows(tmp_path):
    parquet.write_table(pa.table({"n": np.arange(50)}), tmp_path / "rows.parquet")
    assert read_start(Source(location=str(tmp_path / "rows.parquet")), 5).values["n"].to_pylist() == [0, 1, 2, 3, 4]
