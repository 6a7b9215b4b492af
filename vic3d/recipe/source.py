"""Where a table comes from, and how to read it."""

from vic3d.recipe.base import Settings


class Source(Settings):
    """A file, a folder of files, a database URL, or "-" for standard input. Options left as None are worked out."""

    location: str
    sheet: str | None = None
    table: str | None = None
    sql: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    encoding: str | None = None
    compensate: bool = False
