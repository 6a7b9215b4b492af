import sqlite3
from contextlib import closing

import h5py
import laspy
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import feather, parquet

from vic3d.errors import UserError
from vic3d.readers import read
from vic3d.recipe import Source

POINTS = np.random.default_rng(0).normal(size=(400, 3)).round(2)
FRAME = pd.DataFrame(POINTS, columns=["x", "y", "z"])


def read_path(path, **options):
    return read(Source(location=str(path), **options))


def write_las(path, points=POINTS, tree=None):
    header = laspy.LasHeader(point_format=1, version="1.4")
    header.scales, header.offsets = [0.01] * 3, points.min(axis=0).round()
    if tree is not None:
        header.add_extra_dim(laspy.ExtraBytesParams("tree", "i4", no_data=[-9]))
    cloud = laspy.LasData(header)
    cloud.x, cloud.y, cloud.z = points.T
    if tree is not None:
        cloud.tree = tree
    cloud.write(path)


def write_ply(path, form):
    header = f"ply\nformat {form} 1.0\nelement vertex {len(POINTS)}\n"
    header += "".join(f"property double {axis}\n" for axis in "xyz") + "end_header\n"
    text = FRAME.to_csv(sep=" ", header=False, index=False).encode()
    path.write_bytes(header.encode() + (text if form == "ascii" else POINTS.astype(">f8").tobytes()))


def write_h5ad(path):
    with h5py.File(path, "w") as file:
        file["obs/_index"] = [f"cell{row}" for row in range(len(POINTS))]
        file["obsm/X_pca"] = POINTS


def write_sqlite(path):
    with closing(sqlite3.connect(path)) as connection:
        FRAME.to_sql("points", connection, index=False)


WRITERS = {
    "a.parquet": FRAME.to_parquet,
    "a.feather": FRAME.to_feather,
    "a.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "a.npy": lambda path: np.save(path, POINTS.astype(">f8")),
    "records.npy": lambda path: np.save(path, FRAME.to_records(index=False)),
    "a.npz": lambda path: np.savez_compressed(path, **FRAME),
    "a.las": write_las,
    "a.laz": write_las,
    "text.ply": lambda path: write_ply(path, "ascii"),
    "binary.ply": lambda path: write_ply(path, "binary_big_endian"),
    "a.h5ad": write_h5ad,
    "a.sqlite": write_sqlite,
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_gives_back_its_points_and_is_refused_when_cut_short(tmp_path, name):
    path = tmp_path / name
    WRITERS[name](path)
    table = read_path(path)
    found = np.column_stack([table.numbers(column) for column in table.preferred or table.columns])
    np.testing.assert_allclose(found, POINTS, atol=1e-12)

    content = path.read_bytes()
    for length in (len(content) * 2 // 3, 20):
        path.write_bytes(content[:length])
        with pytest.raises(UserError, match=name):
            read_path(path)


def test_a_misnamed_file_is_known_by_its_content(tmp_path, load):
    FRAME.to_parquet(tmp_path / "a.csv")
    assert len(read_path(tmp_path / "a.csv")) == len(POINTS)
    with pytest.raises(UserError, match="does not start as Parquet"):
        load("x,y\n1,2\n", "a.parquet")


@pytest.mark.parametrize("write", [parquet.write_table, feather.write_feather])
def test_stored_types_go_back_out(tmp_path, write):
    cells = pa.table(
        {
            "id": [2**62 + 1, None],
            "code": ["007", "NA"],
            "kind": pa.array(["a", "b"]).dictionary_encode(),
            "x": pa.array([0.5, np.nan], pa.float32()),
        }
    )
    write(cells, tmp_path / "table")
    table = read_path(tmp_path / "table")
    assert table.cells.schema == cells.schema
    assert table.cells["id"] == cells["id"]
    assert table.values.to_pydict() == {
        "id": [str(2**62 + 1), None],
        "code": ["007", "NA"],
        "kind": ["a", "b"],
        "x": [0.5, None],
    }


def test_arrays_of_an_archive(tmp_path):
    path = tmp_path / "a.npz"
    np.savez(path, X=POINTS, label=np.array(["a"] * len(POINTS)), seed=1)
    assert read_path(path).columns == ["X_0", "X_1", "X_2", "label"]
    np.savez(path, train=POINTS, test=POINTS[:5])
    with pytest.raises(UserError, match="--table: 'train', 'test'"):
        read_path(path)
    assert len(read_path(path, table="test")) == 5


@pytest.mark.parametrize(("array", "cause"), [(np.array([{}]), "Python objects"), (np.zeros((2, 2, 2)), "two axes")])
def test_arrays_that_are_no_tables(tmp_path, array, cause):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(UserError, match=cause):
        read_path(tmp_path / "a.npy")


def test_survey_coordinates_and_no_data(tmp_path):
    points = POINTS[:3] + np.array([615850.37, 5846925.37, 758])
    write_las(tmp_path / "a.laz", points, tree=[4, -9, 5])
    table = read_path(tmp_path / "a.laz")
    np.testing.assert_allclose(table.numbers("y"), points[:, 1], rtol=0, atol=1e-8)
    assert table.values["tree"].to_pylist() == [4, None, 5]


def test_xyz_names_its_axes(load):
    table = load("2\n1 2 3 255\n4 5 6 0\n", "a.pts")
    assert table.values.to_pydict() == {"x": [1, 4], "y": [2, 5], "z": [3, 6], "3": [255, 0]}
    assert table.preferred == ("x", "y", "z")


ARFF = "% about\n@RELATION r\n@attribute 'first name' string\n@ATTRIBUTE x REAL\n@attribute class {no, yes}\n@data\n"


@pytest.mark.parametrize(
    ("data", "rows"),
    [
        ("a,1.5,no\nb,?,yes\n", [["a", 1.5, "no"], ["b", None, "yes"]]),
        ("'O\\'Neil, A', 1.5, no % odd\n% none\n\"b c\",2,yes,{3}\n", [["O'Neil, A", 1.5, "no"], ["b c", 2, "yes"]]),
        ("{0 a, 1 1.5}\n{0 'b c', 2 yes}\n", [["a", 1.5, "no"], ["b c", 0, "yes"]]),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_arff(load, data, rows, line_end):
    table = load(line_end.join((ARFF + data).splitlines()), "a.arff")
    assert table.columns == ["first name", "x", "class"]
    assert [list(row.values()) for row in table.values.to_pylist()] == rows


def test_spmf(load):
    attributes = "@ATTRIBUTEDEF=X\n@ATTRIBUTEDEF=Y\n"
    instances = load(attributes + "@NAME=one\n1 1.5 \n# remark\n@NAME=two\n2 3\n", "a.txt")
    assert instances.values.to_pydict() == {"X": [1, 2], "Y": [1.5, 3], "name": ["one", "two"]}
    clusters = load(attributes + "[a 1 2][b 3 4]\n[c 5 6]", "a.txt")
    assert clusters.values.select(["Y", "spmf_cluster"]).to_pydict() == {"Y": [2, 4, 6], "spmf_cluster": [0, 0, 1]}


@pytest.mark.parametrize(("content", "name"), [(ARFF + "a,1,no\nb,2", "a.arff"), ("@NAME=a\n1 2\n@NAME=b\n3", "a.txt")])
def test_a_row_that_is_cut_short_is_named(load, content, name):
    with pytest.raises(UserError, match=r"'b,2'|'3'"):
        load(content, name)


def test_h5ad_annotations_embeddings_and_matrix(tmp_path):
    path = tmp_path / "a.h5ad"
    with h5py.File(path, "w") as file:
        file["obs/barcode"], file["var/_index"] = ["a", "b", "c"], ["CD3", "CD4"]
        file["obs/type/codes"], file["obs/type/categories"] = np.int8([1, -1, 0]), ["B", "T"]
        file["obs/count/values"], file["obs/count/mask"] = [5, 0, 7], [False, True, False]
        file["obs"].attrs.update({"_index": "barcode", "column-order": ["type", "count"]})
        file["obsm/X_umap"], file["obsm/X_pca"] = POINTS[:3, :2], np.arange(12.0).reshape(3, 4)
        file["X/data"], file["X/indices"], file["X/indptr"] = [1.0, 2.0], [1, 0], [0, 1, 1, 2]
        file["X"].attrs["encoding-type"] = "csr_matrix"
    table = read_path(path)
    assert table.values.select(["barcode", "type", "count", "pca_2", "CD4"]).to_pydict() == {
        "barcode": ["a", "b", "c"],
        "type": ["T", None, "B"],
        "count": [5, None, 7],
        "pca_2": [1, 5, 9],
        "CD4": [1, 0, 0],
    }
    assert table.preferred == ("pca_1", "pca_2", "pca_3")
    assert read_path(path, table="x_umap").preferred == ("umap_1", "umap_2")
    assert read_path(path, table="X").preferred == ("CD3", "CD4")


def test_h5ad_of_2018(tmp_path):
    with h5py.File(tmp_path / "a.h5ad", "w") as file:
        file["obs"] = np.array([(b"a", 1), (b"b", 0)], [("index", "S4"), ("type", "i1")])
        file["obsm"] = np.array([([1, 2],), ([3, 4],)], [("X_umap", "f4", 2)])
        file["uns/type_categories"] = np.array([b"B", b"T"])
    values = read_path(tmp_path / "a.h5ad").values.to_pydict()
    assert values == {"index": ["a", "b"], "type": ["T", "B"], "umap_1": [1, 3], "umap_2": [2, 4]}
