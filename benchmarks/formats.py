"""A data frame in each format that vic3d reads, and the usual library's way to read it back."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

import flowio
import h5py
import laspy
import numpy as np
import pandas as pd
import pyarrow as pa
import trimesh
from pyarrow import csv, feather, parquet
from scipy.io import arff

_WORKBOOK_ROWS = 100_000


@dataclass(frozen=True)
class Format:
    suffix: str
    write: Callable
    peer: str
    read: Callable
    most_rows: float = np.inf


def write_text(frame, path, head=None, separator=","):
    """With `head` in place of the column names."""
    with pa.output_stream(path) as file:
        file.write((separator.join(frame.columns) + "\n" if head is None else head).encode())
        csv.write_csv(_table(frame), file, csv.WriteOptions(include_header=False, delimiter=separator))


def _table(frame):
    return pa.Table.from_pandas(frame, preserve_index=False)


def _write_european(frame, path):
    write_text(frame, path, separator=";")
    path.write_bytes(path.read_bytes().replace(b".", b","))


def _write_arff(frame, path):
    write_text(frame, path, "@relation r\n" + "".join(f"@attribute {name} numeric\n" for name in frame) + "@data\n")


def _write_spmf(frame, path):
    write_text(frame, path, "".join(f"@ATTRIBUTEDEF={name}\n" for name in frame), " ")


def _write_fcs(frame, path):
    with path.open("wb") as file:
        flowio.create_fcs(file, frame.to_numpy().ravel().tolist(), list(frame.columns))


def _write_h5ad(frame, path):
    with h5py.File(path, "w") as file:
        file["obs/_index"], file["obsm/X_pca"] = np.arange(len(frame)).astype("S"), frame.to_numpy()
        file["obs"].attrs.update({"_index": "_index", "column-order": []})


def _read_h5ad(path):
    with h5py.File(path) as file:
        return file["obs/_index"].asstr()[()], file["obsm/X_pca"][()]


def _write_las(frame, path):
    cloud = laspy.create()
    cloud.header.scales = [0.001] * 3
    cloud.x, cloud.y, cloud.z = frame.to_numpy()[:, :3].T
    cloud.write(path)


def _write_sqlite(frame, path):
    with closing(sqlite3.connect(path)) as database:
        frame.to_sql("points", database, index=False)


def _read_sqlite(path):
    with closing(sqlite3.connect(path)) as database:
        return pd.read_sql("SELECT * FROM points", database)


FORMATS = {
    "CSV": Format(".csv", write_text, "pyarrow", csv.read_csv),
    "CSV, gzip": Format(".csv.gz", write_text, "pyarrow", csv.read_csv),
    "CSV, decimal commas": Format(
        ".txt", _write_european, "pandas", lambda path: pd.read_csv(path, sep=";", decimal=",")
    ),
    "Parquet": Format(".parquet", pd.DataFrame.to_parquet, "pyarrow", parquet.read_table),
    "Feather": Format(".feather", pd.DataFrame.to_feather, "pyarrow", feather.read_table),
    "xlsx": Format(
        ".xlsx",
        lambda frame, path: frame.to_excel(path, index=False, engine="xlsxwriter"),
        "pandas, calamine",
        lambda path: pd.read_excel(path, engine="calamine"),
        _WORKBOOK_ROWS,
    ),
    "NumPy": Format(".npy", lambda frame, path: np.save(path, frame.to_numpy()), "numpy", np.load),
    "ARFF": Format(".arff", _write_arff, "scipy", arff.loadarff),
    "SPMF": Format(".spmf.txt", _write_spmf, "numpy", lambda path: np.loadtxt(path, comments="@")),
    "FCS": Format(".fcs", _write_fcs, "FlowIO", lambda path: flowio.FlowData(str(path)).as_array()),
    "h5ad": Format(".h5ad", _write_h5ad, "h5py", _read_h5ad),
    "LAS": Format(".las", _write_las, "laspy", lambda path: laspy.read(path).xyz),
    "LAZ": Format(".laz", _write_las, "laspy", lambda path: laspy.read(path).xyz),
    "PLY": Format(
        ".ply", lambda frame, path: trimesh.PointCloud(frame.to_numpy()[:, :3]).export(path), "trimesh", trimesh.load
    ),
    "XYZ": Format(".xyz", lambda frame, path: write_text(frame, path, "", " "), "numpy", np.loadtxt),
    "SQLite": Format(".sqlite", _write_sqlite, "pandas", _read_sqlite),
}
