import io
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import redirect_stderr
from pathlib import Path

import numba
import pytest

from tests.cli.running import blobs_file, contents, vic3d
from vic3d.cli import progress
from vic3d.cli.app import COMMANDS
from vic3d.pipeline import compiling


def modules_loaded_by(*commands):
    script = f"import sys; from vic3d.cli import main; assert not any(map(main, {commands!r})); print(*sys.modules)"
    return set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    )


def test_no_help_loads_a_numerical_library():
    loaded = modules_loaded_by(["--help"], ["--version"], ["cluster", "--help"], ["info", "--help"])
    assert "vic3d.cli.cluster" in loaded
    assert not loaded & {"numpy", "pyarrow", "numba"}


def test_clustering_loads_no_heavy_library(tmp_path):
    table = blobs_file(tmp_path / "a.csv", note="=1, 2")
    loaded = modules_loaded_by(["cluster", str(table), "--out", str(tmp_path / "out")])
    assert "numba" in loaded
    assert not loaded & {"sklearn", "pandas", "trimesh", "vtkmodules", "PySide6", "jinja2"}


def test_help_lists_every_command():
    shown = vic3d("--help").out
    assert all(f" {name} " in shown for name in COMMANDS)


def test_without_a_command_the_window_opens(monkeypatch):
    opened = []
    monkeypatch.setattr("vic3d.gui.launch", lambda location: opened.append(location) or 3, raising=False)
    assert [vic3d().code, vic3d("cells.fcs").code] == [3, 3]
    for mistake in (["clustr"], ["clustr", "cells.fcs", "--out", "out"]):
        run = vic3d(*mistake)
        assert (run.code, "vic3d cluster" in run.err) == (2, True)
    assert vic3d("--nonsense").code == 2
    assert opened == [None, "cells.fcs"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_writing_leaves_the_folder_as_it_was(tmp_path, monkeypatch, number):
    table = blobs_file(tmp_path / "a.csv")
    vic3d("cluster", table, "--out", tmp_path / "old", "--mesh-per-cluster")
    before = contents(tmp_path)
    monkeypatch.setattr("vic3d.export.folder.save_model", lambda *_: signal.raise_signal(number))
    for folder in ("old", "new/deep"):
        run = vic3d("cluster", table, "--out", tmp_path / folder, "--bandwidth", "2")
        assert (run.code, run.out, run.err) == (130, "", "vic3d: Stopped.\n")
    assert contents(tmp_path) == before


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
def test_ctrl_c_ends_a_real_process_without_a_traceback(tmp_path):
    os.mkfifo(pipe := tmp_path / "rows.csv")
    command = [sys.executable, "-m", "vic3d", "cluster", pipe, "--out", tmp_path / "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process, pipe.open("w"):
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("vic3d: Stopped.\n", 130)
    assert not (tmp_path / "out").exists()


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "patience", "shown"), [(Terminal, 0, True), (Terminal, 60, False), (io.StringIO, 0, False)]
)
def test_the_bar_shows_in_a_terminal_once_work_is_slow(monkeypatch, stream, patience, shown):
    monkeypatch.setattr(progress, "PATIENCE", patience)
    monkeypatch.setenv("TERM", "xterm")
    with redirect_stderr(stream()) as err, progress.Progress() as bar:
        bar("Counting")
        for _ in bar.through(["ab", "cd"], count=2):
            time.sleep(0.05)
    assert ("Counting" in err.getvalue(), "50%" in err.getvalue()) == (shown, shown)


def test_compiling_is_announced_once_and_only_when_it_happens():
    with redirect_stderr(io.StringIO()) as err, progress.Progress() as bar:
        bar.announce_compiling()
        assert not err.getvalue()
        assert numba.njit(lambda: 1)() + numba.njit(lambda: 2)() == 3
    assert err.getvalue().count(compiling.COMPILING) == 1


@pytest.mark.parametrize("has_home", [True, False])
def test_loops_compile_where_the_install_folder_cannot_be_written_to(tmp_path, has_home):
    """A file in the place of each folder for caches stops even root, whom permissions do not."""
    package, home = tmp_path / "vic3d", tmp_path / "home"
    shutil.copytree(Path(progress.__file__).parents[1], package, ignore=shutil.ignore_patterns("__pycache__", "vendor"))
    (package / "core/__pycache__").touch()
    home.mkdir() if has_home else home.touch()
    script = """from vic3d.cli.progress import Progress
with Progress() as progress:
    progress.announce_compiling()
    from vic3d.core.bricks import empty_index
    print(empty_index(1).shape)"""
    kept = {name: value for name, value in os.environ.items() if name not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")}
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=kept | {"HOME": str(home)}, capture_output=True, text=True
    )
    assert run.stdout == "(16, 4)\n", run.stderr
    assert (compiling.COMPILING if has_home else compiling.COMPILING_ALWAYS) in run.stderr
    assert any(tmp_path.rglob("*.nbi")) == has_home


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["cluster"], "FILE is missing."),
        (["cluster", "a.csv"], "--out DIR is missing."),
        (["cluster", "a.csv", "--out"], "--out requires an argument"),
        (["cluster", "a.csv", "--otu", "results"], "--otu"),
        (["info", "sample:pengiuns"], "The samples are: ball-in-shell, herds, iris,"),
        (["info", "iris.csv"], "no such file or folder. vic3d's own sample is sample:iris."),
    ],
)
def test_a_first_attempt_that_goes_wrong_says_what_to_type(arguments, said):
    run = vic3d(*arguments)
    assert (run.code, said in run.err) == (2, True), run.err


def test_the_example_in_the_help_runs_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = vic3d("--help").out.partition("To try it: vic3d ")[2].split()
    assert vic3d(*(word for word in example if word != "--image"), "--json").json["rows"] == 344
    assert vic3d("info", "results/recipe.json", "--json").json["rows"] == 344
