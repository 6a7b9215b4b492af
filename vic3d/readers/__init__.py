"""Tables from files, folders, databases, data frames and pasted text."""

from pathlib import Path

from vic3d.readers import delimited
from vic3d.readers.frames import from_frame, to_frame


def read(source):
    return delimited.read(Path(source.location), source)


def read_table(location, **options):
    from vic3d.recipe import Source

    return to_frame(read(Source.of(location=str(location), **options)))
