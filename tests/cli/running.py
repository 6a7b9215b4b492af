"""Running the command line in this process, and tables to run it on."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

import pandas as pd

from tests.shapes import two_blobs
from vic3d.cli import main


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


def vic3d(*arguments):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        code = main(list(map(str, arguments)))
    return Run(code, out.getvalue(), err.getvalue())


def blobs_file(path, **more):
    """Two blobs of 300 rows in x, y and z, with any other columns."""
    pd.DataFrame(two_blobs(), columns=list("xyz")).assign(**more).to_csv(path, index=False)
    return path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
