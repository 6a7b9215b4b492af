"""Starting and ending the window, as a command and from Python."""

import os
import subprocess
import sys

import pandas as pd
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

import vic3d
from tests.cli.running import vic3d as command_line
from tests.gui.driving import type_into
from tests.shapes import two_blobs
from vic3d.gui.display import missing_library
from vic3d.gui.window import Window

CLOSED_WHILE_BUSY = """
import sys, time
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from vic3d.cli import main

def look():
    for window in application.topLevelWidgets():
        if hasattr(window, "view") and window.view.drawing and window.idle:
            print(len(window.workspace.frame.clusters), "sklearn" in sys.modules, "pyqtgraph" in sys.modules)
            window.workspace.study("endless", lambda: time.sleep(1000), print)
            QTimer.singleShot(100, window.close)
            timer.stop()

application, timer = QApplication([]), QTimer(interval=20)
timer.timeout.connect(look)
timer.start()
sys.exit(main([]))
"""


def run(*arguments, folder, **changes):
    settings = {**os.environ, "XDG_CONFIG_HOME": str(folder), **changes}
    settings = {name: value for name, value in settings.items() if value is not None}
    return subprocess.run([sys.executable, *arguments], env=settings, capture_output=True, text=True, timeout=240)


def test_the_command_shows_the_sample_and_ends_well_while_it_computes(tmp_path):
    ended = run("-c", CLOSED_WHILE_BUSY, folder=tmp_path)
    assert (ended.returncode, ended.stdout.split()) == (0, ["5", "False", "False"]), ended.stderr
    assert "Traceback" not in ended.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display.")
def test_with_no_display_there_is_one_message(tmp_path):
    ended = run("-m", "vic3d", folder=tmp_path, DISPLAY=None, WAYLAND_DISPLAY=None, QT_QPA_PLATFORM=None)
    assert ended.returncode == 2
    assert "no display" in ended.stderr
    assert "Traceback" not in ended.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="The switch is that of Qt's X11 plugin.")
def test_with_no_opengl_there_is_one_message(tmp_path):
    ended = run("-m", "vic3d", folder=tmp_path, QT_XCB_GL_INTEGRATION="none")
    assert ended.returncode == 2
    assert "needs OpenGL 3.2" in ended.stderr
    assert "Traceback" not in ended.stderr


@pytest.mark.parametrize(
    ("library", "package"), [("libxcb-icccm.so.4", "libxcb-icccm4"), ("libdbus-1.so.3", "libdbus-1-3")]
)
def test_a_missing_library_is_named_with_its_package(library, package):
    error = OSError(f"{library}: cannot open shared object file: No such file or directory")
    assert f"apt install {package}." in str(missing_library(error))


def test_a_file_that_is_not_there_gets_no_window(qapp, tmp_path):
    ended = command_line(tmp_path / "absent.csv")
    assert ended.code == 2
    assert "no such file" in ended.err


def viewed(subject, act):
    """What `vic3d.view` gives back when the user acts once the window is up, and closes it at once."""

    def look():
        for window in QApplication.topLevelWidgets():
            if isinstance(window, Window) and window.isVisible() and window.idle:
                timer.stop()
                try:
                    act(window)
                finally:
                    window.close()

    timer = QTimer(interval=20)
    timer.timeout.connect(look)
    timer.start()
    return vic3d.view(subject)


def test_view_gives_back_the_last_result_and_takes_a_model(qapp):
    frame = pd.DataFrame(two_blobs(), columns=list("xyz"))
    model = viewed(frame, lambda window: type_into(window.panel("Clustering").threshold.enclose, "50"))
    assert model.labels_.tolist() == vic3d.SolidClustering(enclose=0.5).fit(frame).labels_.tolist()
    assert viewed(model, lambda window: None).labels_.tolist() == model.labels_.tolist()
