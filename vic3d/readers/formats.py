"""The formats that are read, and which of them a file is in. To add one, write its `read` and give it a row."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from vic3d.errors import UserError
from vic3d.readers import arff, columnar, database, delimited, fcs, h5ad, npy, points, spmf, workbook
from vic3d.readers.text import COMPRESSED_SUFFIXES
from vic3d.recipe.source import Source
from vic3d.table import Table


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    read: Callable[[Path, Source], Table]
    signatures: tuple[bytes, ...] = ()
    """What a file starts with. A format that has none is text."""
    options: tuple[str, ...] = ()
    """Those of a source's `sheet`, `table`, `sql` and `compensate` that apply."""


_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

TEXT = Format("delimited text", (".csv", ".tsv", ".tab", ".txt", ".dat", ".data"), delimited.read)
PARQUET = Format("Parquet", (".parquet", ".pq", ".parq"), columnar.read_parquet, (b"PAR1",))
WORKBOOK = Format("Excel or ODS", (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), workbook.read, (_ZIP, _OLE), ("sheet",))
SQLITE = Format("SQLite", (".sqlite", ".sqlite3", ".db"), database.read_file, (b"SQLite format 3",), ("table", "sql"))
SPMF = Format("SPMF", (".spmf",), spmf.read)
FORMATS = (
    TEXT,
    WORKBOOK,
    PARQUET,
    Format("Feather", (".feather", ".arrow"), columnar.read_feather, (b"ARROW1", b"FEA1")),
    Format("NumPy", (".npy", ".npz"), npy.read, (b"\x93NUMPY", _ZIP), ("table",)),
    Format("ARFF", (".arff",), arff.read),
    SPMF,
    Format("FCS", (".fcs", ".lmd"), fcs.read, (b"FCS2.", b"FCS3."), ("compensate",)),
    Format("h5ad", (".h5ad",), h5ad.read, (b"\x89HDF",), ("table",)),
    Format("LAS or LAZ", (".las", ".laz"), points.read_las, (b"LASF",)),
    Format("PLY", (".ply",), points.read_ply, (b"ply\n", b"ply\r")),
    Format("XYZ", (".xyz", ".pts", ".asc"), points.read_xyz),
    SQLITE,
)
SUFFIXES = (*(suffix for known in FORMATS for suffix in known.suffixes), *COMPRESSED_SUFFIXES)


def suffix_of(path: Path) -> str:
    """A file's suffix in lower case, looking past one for compression."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSED_SUFFIXES else path).suffix.lower()


def format_of(path: Path) -> Format:
    """The format by a file's first bytes where they tell, else by its name."""
    with path.open("rb") as file:
        start = file.read(4096)
    if not start:
        raise UserError("The file is empty.")
    suffix = suffix_of(path)
    named = next((known for known in FORMATS if suffix in known.suffixes), TEXT)
    if start.startswith(named.signatures):
        return named
    if start.startswith(_ZIP) and suffix == ".zip":
        raise UserError("This is a zip archive. Unpack it, and open the table within.")
    # A header such as "PAR1,PAR2" is no signature.
    if named is not TEXT or b"\0" in start or start.startswith(b"ply"):
        for known in FORMATS:
            if start.startswith(known.signatures):
                return known
    if named.signatures and suffix != ".xls":  # instruments often give that name to tab-separated text
        raise UserError(f"The file does not start as {named.name} does. It is damaged, compressed, or misnamed.")
    if spmf.recognises(start):
        return SPMF
    if suffix in (".json", ".jsonl", ".xml", ".html", ".pdf") or start.lstrip().startswith((b'{"', b"<?xml", b"<html")):
        raise UserError("This is not a table in a format that vic3d reads. Save it as CSV, xlsx or Parquet.")
    return TEXT if named.signatures else named
