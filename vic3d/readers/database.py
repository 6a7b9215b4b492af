"""SQLite files, and any database that SQLAlchemy reaches. Nothing is ever written, and no message has a password."""

import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from vic3d.errors import UserError
from vic3d.readers.limits import check_size
from vic3d.readers.names import listed
from vic3d.readers.stored import object_column, stored_table, with_text_parsed
from vic3d.recipe.source import Source
from vic3d.table import Table, pick

PASSWORD_VARIABLE = "VIC3D_DATABASE_PASSWORD"

_BATCH_ROWS = 2000
_SQLITE_READS = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_READ_ONLY_TRANSACTIONS = ("postgresql", "mysql", "mariadb", "oracle")
_WRITES = re.compile(
    r"(?i)\b(insert|update|delete|merge|into|create|alter|drop|truncate|grant|revoke|exec|execute|call|commit)\b"
)
_QUOTES_AND_COMMENTS = re.compile(r"""'[^'\\]*'|"[^"\\]*"|--\s[^\r\n]*|/\*[^!*/]*\*/""")


def read_file(path: Path, source: Source) -> Table:
    with _sqlite(path) as database:
        return _read(database, source)


def read_url(source: Source) -> Table:
    with _connected(source) as database:
        return _read(database, source)


def table_names(where: Path | Source) -> list[str]:
    with _sqlite(where) if isinstance(where, Path) else _connected(where) as database:
        return database.tables()


class _Sqlite:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def tables(self) -> list[str]:
        names = self.query("SELECT name FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY name")
        return [name for (name,) in names if not name.startswith("sqlite_")]

    def query(self, sql: str) -> Any:
        return self._connection.execute(sql)

    def rows_of(self, table: str) -> Any:
        return self.query('SELECT * FROM "{}"'.format(table.replace('"', '""')))


class _Server:
    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def tables(self, schema: str | None = None) -> list[str]:
        from sqlalchemy import inspect

        inspector = inspect(self._connection)
        return sorted([*inspector.get_table_names(schema), *inspector.get_view_names(schema)])

    def query(self, sql: str) -> Any:
        bare = _QUOTES_AND_COMMENTS.sub(" ", sql).strip().rstrip("; \t\r\n")
        # A second statement could end the read-only transaction. Where quoting may hide one, any semicolon counts.
        several = ";" in (sql.rstrip("; \t\r\n") if re.search(r"[\\$`#\[]|/\*|--", bare) else bare)
        writes = self._connection.dialect.name != "postgresql" and _WRITES.search(bare)
        if several or writes or not re.match(r"(?i)[(\s]*(select|with|values|table)\b", bare):
            raise UserError("The database is read-only here: --sql takes one SELECT statement.")
        return self._connection.execution_options(stream_results=True, no_parameters=True).exec_driver_sql(sql)

    def rows_of(self, name: str, schema: str | None = None) -> Any:
        from sqlalchemy import literal_column, select, table

        everything: Any = select(literal_column("*")).select_from(table(name, schema=schema))
        return self._connection.execution_options(stream_results=True).execute(everything)


def _read(database: _Sqlite | _Server, source: Source) -> Table:
    if source.sql and source.table:
        raise UserError("Give --table or --sql, not both.")
    if source.sql:
        return _fetched(database.query(source.sql), source, [])
    names = database.tables()
    if source.table and source.table not in names and "." in source.table and isinstance(database, _Server):
        schema, _, wanted = source.table.partition(".")
        return _fetched(database.rows_of(pick(wanted, database.tables(schema), "table"), schema), source, [])
    if not source.table and len(names) != 1:
        choices = f"Choose one with --table, or give --sql: {listed(names, 40)}."
        raise UserError(f"The database has several tables. {choices}" if names else "The database has no tables.")
    name = pick(source.table, names, "table") if source.table else names[0]
    return _fetched(database.rows_of(name), source, [f"Table {name!r} is read."])


def _fetched(result: Any, source: Source, notes: Sequence[str]) -> Table:
    with closing(result):
        names = list(result.keys()) if hasattr(result, "keys") else [column[0] for column in result.description or ()]
        # Batches stay tuples until the end: the garbage collector would go through long lists again and again.
        columns: list[list[tuple[Any, ...]]] = [[] for _ in names]
        count = 0
        while rows := result.fetchmany(_BATCH_ROWS):
            for column, items in zip(columns, zip(*rows, strict=True), strict=True):
                column.append(items)
            count += len(rows)
            check_size(count, size=32 * len(columns) * count)
    cells = pa.Table.from_arrays([object_column(list(chain.from_iterable(column))) for column in columns], names)
    return with_text_parsed(stored_table(cells, notes), source)


@contextmanager
def _sqlite(path: Path) -> Iterator[_Sqlite]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            # A read-only connection could still write other files, by ATTACH or VACUUM INTO.
            connection.set_authorizer(
                lambda action, *_: sqlite3.SQLITE_OK if action in _SQLITE_READS else sqlite3.SQLITE_DENY
            )
            yield _Sqlite(connection)
    except sqlite3.Error as error:
        if "authoriz" in str(error) or "one statement" in str(error):
            raise UserError("The database is read-only here: --sql takes one SELECT statement.") from None
        raise UserError(f"SQLite says: {error}.") from None


@contextmanager
def _connected(source: Source) -> Iterator[_Sqlite | _Server]:
    from sqlalchemy import NullPool, create_engine, exc

    shown, failure = source.without_secrets().location, ""
    try:
        url = _url(source)
        if url.get_backend_name() == "sqlite":
            with _sqlite(Path((url.database or "").removeprefix("file:"))) as database:
                yield database
            return
        with create_engine(url, poolclass=NullPool).connect() as connection:  # leaving this rolls back
            if connection.dialect.name in _READ_ONLY_TRANSACTIONS:
                connection.exec_driver_sql("SET TRANSACTION READ ONLY")
            yield _Server(connection)
            return
    except exc.NoSuchModuleError:
        failure = "This is no kind of database that SQLAlchemy knows. If it is a file's address, download it first."
    except ImportError as error:
        package = (
            '"psycopg[binary]"'
            if "psycopg" in str(error)
            else {"MySQLdb": "mysqlclient"}.get(error.name or "", error.name)
        )
        failure = f"Its driver is not installed. Run: pip install {package}"
    except (exc.SQLAlchemyError, ValueError) as error:
        failure = str(getattr(error, "orig", None) or error).strip()
        if "password" in failure.lower():
            failure += f"\nA recipe keeps no password: set {PASSWORD_VARIABLE}, or use the driver's password file."
    for secret in filter(None, [*source.secrets(), *map(unquote, source.secrets()), os.environ.get(PASSWORD_VARIABLE)]):
        failure = failure.replace(secret, "***")
    # Raised outside the handlers, so that the driver's own error, which may quote the URL, is not attached.
    raise UserError(f"{shown}: {failure}")


def _url(source: Source) -> Any:
    from sqlalchemy import make_url

    location = source.location
    for secret in source.secrets():
        location = location.replace(f":{secret}@", f":{secret.replace('@', '%40')}@")
    url = make_url(location)
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if url.drivername.startswith("postgresql+psycopg") and "connect_timeout" not in url.query:
        url = url.update_query_dict({"connect_timeout": "15"})
    if not source.secrets() and PASSWORD_VARIABLE in os.environ:
        url = url.set(password=os.environ[PASSWORD_VARIABLE])
    return url
