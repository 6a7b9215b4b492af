"""Tables from files, folders, databases, data frames and pasted text."""

from vic3d.readers.formats import FORMATS, SUFFIXES
from vic3d.readers.frames import from_frame, to_frame
from vic3d.readers.sources import (
    estimate_rows,
    estimate_size,
    pieces,
    read,
    read_alike,
    read_table,
    sheets,
    stream,
    streamable,
    tables,
)

__all__ = [
    "FORMATS",
    "SUFFIXES",
    "estimate_rows",
    "estimate_size",
    "from_frame",
    "pieces",
    "read",
    "read_alike",
    "read_table",
    "sheets",
    "stream",
    "streamable",
    "tables",
    "to_frame",
]
