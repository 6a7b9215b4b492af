import datetime as dt
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import traceback
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest

from vic3d.cli import main
from vic3d.errors import UserError
from vic3d.readers import read, tables
from vic3d.recipe import Recipe, Source

PASSWORD = "hush@hush/77"


@pytest.fixture
def sqlite(tmp_path):
    path = tmp_path / "my data #1.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("""
            CREATE TABLE "the ""points""\" (id INTEGER, x, typed TEXT);
            INSERT INTO "the ""points""\" VALUES (1234567890123456789, 1, '2.5'), (NULL, 2.5, ''), (3, 'n.d.', '4');
            CREATE TABLE Other (a);
        """)
    return Source(location=str(path))


@pytest.fixture(scope="module")
def postgres():
    """A real server on loopback, and a URL with its password."""
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    if not installed[-1]:
        pytest.skip("PostgreSQL is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    user = "nobody" if os.getuid() == 0 else None  # the server refuses to run as root

    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [Path(installed[-1]).with_name(program), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text(PASSWORD)
        Path(folder, "password").chmod(0o644)
        run("initdb", "-U", "ann", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-sync", "--no-locale")
        run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F")
        try:
            url = f"postgresql://ann:{quote(PASSWORD, safe='')}@127.0.0.1:{port}/postgres"
            with psycopg.connect(url) as connection:
                connection.execute("""
                    CREATE TABLE "Points" (id bigint, x numeric(6, 2), day date, tag text, extra jsonb, key uuid);
                    INSERT INTO "Points" VALUES (1234567890123456789, 1.1, '2024-03-01', 'a;b', '{"k": 1}',
                        '00000000-0000-0000-0000-00000000000a'), (2, NULL, NULL, '5%', NULL, NULL);
                    CREATE SEQUENCE counter;
                    CREATE FUNCTION wipe() RETURNS int AS 'DELETE FROM "Points"; SELECT 1' LANGUAGE sql;
                    CREATE SCHEMA lab;
                    CREATE VIEW lab.runs AS SELECT generate_series(1, 3) AS n;
                """)
            yield Source(location=url)
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


def test_sqlite_as_a_file_or_a_url(sqlite):
    expected = {"id": ["1234567890123456789", None, "3"], "x": [1, 2.5, None], "typed": [2.5, None, 4]}
    assert tables(sqlite) == ["Other", 'the "points"']
    assert read(sqlite.replace(table='THE "POINTS"')).values.to_pydict() == expected
    url = Source(location=f"sqlite:///{sqlite.location}", sql="SELECT count(*) AS n FROM other")
    assert read(url).values.to_pydict() == {"n": [0]}


def test_among_several_tables_none_is_chosen_in_silence(sqlite):
    with pytest.raises(UserError, match=r"--table.*'Other'"):
        read(sqlite)
    with pytest.raises(UserError, match="no such column: absent"):
        read(sqlite.replace(sql="SELECT absent FROM other"))


@pytest.mark.parametrize(
    "sql",
    [
        "DROP TABLE other",
        "SELECT 1; DROP TABLE other",
        "PRAGMA user_version = 3",
        "VACUUM INTO '{}'",
        "ATTACH '{}' AS b",
    ],
)
def test_sqlite_is_never_written(sqlite, tmp_path, sql):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(UserError, match="read-only"):
        read(sqlite.replace(sql=sql.format(tmp_path / "new.db")))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_missing_sqlite_file_is_not_created(tmp_path):
    with pytest.raises(UserError, match="unable to open"):
        read(Source(location=f"sqlite:///{tmp_path}/absent.db"))
    assert not list(tmp_path.iterdir())


def test_postgres_tables_and_queries(postgres):
    assert tables(postgres) == ["Points"]
    assert read(postgres).values.to_pydict() == {
        "id": ["1234567890123456789", "2"],
        "x": [1.1, None],
        "day": [dt.datetime(2024, 3, 1), None],
        "tag": ["a;b", "5%"],
        "extra": ["{'k': 1}", None],
        "key": ["00000000-0000-0000-0000-00000000000a", None],
    }
    assert len(read(postgres.replace(table="lab.runs"))) == 3
    query = """-- both\nSELECT x::float FROM "Points" WHERE tag LIKE '%;b' OR tag = ':none';"""
    assert read(postgres.replace(sql=query)).values.to_pydict() == {"x": [1.1]}


@pytest.mark.parametrize(
    "sql",
    [
        'DELETE FROM "Points"',
        'SELECT 1; COMMIT; DELETE FROM "Points"; COMMIT',
        'WITH gone AS (DELETE FROM "Points" RETURNING *) SELECT * FROM gone',
        "SELECT wipe()",
        "SELECT nextval('counter')",
        'SELECT * INTO copied FROM "Points"',
    ],
)
def test_postgres_is_never_written(postgres, sql):
    with pytest.raises(UserError):
        read(postgres.replace(sql=sql))
    assert tables(postgres) == ["Points"]
    assert len(read(postgres)) == 2


def test_a_password_need_not_be_escaped(postgres):
    assert len(read(postgres.replace(location=postgres.location.replace(quote(PASSWORD, safe=""), PASSWORD)))) == 2


@pytest.mark.parametrize(
    ("old", "new"), [("77@", "78@"), ("/postgres", "/absent"), ("postgresql:", "nosuchkind:"), ("1:", "1:port")]
)
def test_no_error_shows_the_password(postgres, old, new):
    source = postgres.replace(location=new.join(postgres.location.rsplit(old, 1)))
    with pytest.raises(UserError) as failure:
        read(source)
    assert "hush" not in "".join(traceback.format_exception(failure.value))


@pytest.mark.parametrize("variable", ["VIC3D_DATABASE_PASSWORD", "PGPASSWORD"])
def test_a_saved_recipe_has_no_password_and_runs_with_one_from_the_environment(postgres, monkeypatch, variable):
    saved = Recipe(source=postgres).model_dump_json()
    assert "hush" not in saved
    source = Recipe.model_validate_json(saved).source
    with pytest.raises(UserError, match="VIC3D_DATABASE_PASSWORD"):
        read(source)
    monkeypatch.setenv(variable, PASSWORD)
    assert len(read(source)) == 2


def test_a_missing_driver_gives_the_command_that_installs_it(postgres, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(UserError, match=r'pip install "psycopg\[binary\]"'):
        read(postgres)


@pytest.mark.parametrize(
    ("location", "shown"),
    [
        ("postgresql://ann:hu:sh@h/ush@db:5432/lab", "postgresql://ann@db:5432/lab"),
        ("postgresql://ann:12/hu?sh@db/lab", "postgresql://ann@db/lab"),
        ("postgresql://db:5432/lab?password=hu%40sh&user=a%40b", "postgresql://db:5432/lab?user=a%40b"),
        ("mssql+pyodbc:///?odbc_connect=UID%3Dann%3BPWD%3Dhush", "mssql+pyodbc:///"),
        ("sqlite:///C:/mail@home/a.db", "sqlite:///C:/mail@home/a.db"),
        ("a:b@c.csv", "a:b@c.csv"),
    ],
)
def test_a_source_is_shown_without_its_secrets(location, shown):
    source = Source(location=location)
    assert source.without_secrets().location == shown
    assert f"location={shown!r}" in repr(source)
    assert f"location={shown!r}" in str(source)


@pytest.mark.parametrize("password", ["hush?token=hush", "12/hush?k=hush", "hush&pwd=hush"])
def test_a_password_that_could_be_parameters_is_refused_unseen(password, capsys):
    url = f"postgresql://ann:{password}@127.0.0.1:1/lab"
    assert main(["info", url]) == main(["info", "a.csv", url]) == 2
    with pytest.raises(UserError, match="where the password ends") as refusal:
        read(Source.of(location=url))
    assert "hush" not in capsys.readouterr().err + "".join(traceback.format_exception(refusal.value))
