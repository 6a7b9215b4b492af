"""What a user installs: a wheel built from the sdist holds every file, and runs away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).parents[1]
INSTALLED_AS = {"vic3d": "vic3d", "shaders": "vic3d/shaders", "data": "vic3d/data"}

PICTURE_OF_THE_WINDOW = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
import vic3d.cli

def look():
    for window in application.topLevelWidgets():
        if hasattr(window, "view") and window.view.drawing and window.idle:
            timer.stop()
            window.view.grab().save("window.png")
            window.close()

print(vic3d.__file__)
application, timer = QApplication([]), QTimer(interval=20)
timer.timeout.connect(look)
timer.start()
sys.exit(vic3d.cli.main(["sample:rings"]))
"""


def run(*command, folder):
    settings = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    settings |= {"XDG_CONFIG_HOME": str(folder)}
    ended = subprocess.run(command, cwd=folder, env=settings, capture_output=True, text=True, timeout=300)
    assert ended.returncode == 0, ended.stderr
    return ended


def uv(*arguments, folder):
    run(sys.executable, "-m", "uv", "--offline", "--no-cache", *arguments, folder=folder)


def share_coloured(path):
    """The background, axes and noise are grey, and the clusters are not."""
    with Image.open(path) as picture:
        return (np.ptp(np.asarray(picture.convert("RGB")), axis=2) > 40).mean()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A copy of the checkout, so that no earlier build's list of files is used, with its sdist and wheel in dist/."""
    copy = tmp_path_factory.mktemp("built")
    for folder in (*INSTALLED_AS, "tests"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for file in "pyproject.toml", "MANIFEST.in", "README.md", "LICENSE":
        shutil.copy(ROOT / file, copy)
    uv("build", "--no-build-isolation", "--python", sys.executable, folder=copy)
    return copy


def test_the_wheel_holds_every_file_of_the_package_and_no_other(built):
    wanted = {
        f"{home}/{file.relative_to(built / folder).as_posix()}"
        for folder, home in INSTALLED_AS.items()
        for file in (built / folder).rglob("*")
        if file.is_file()
    }
    with zipfile.ZipFile(*built.glob("dist/*.whl")) as wheel:
        names = wheel.namelist()
    packed = {name for name in names if ".dist-info/" not in name}
    assert not wanted - packed, "List their package, or their suffix, under [tool.setuptools] in pyproject.toml."
    assert not packed - wanted
    assert {Path(name).name for name in names if "/licenses/" in name} == {"LICENSE", "three-LICENSE.txt"}


def test_the_sdist_holds_no_tests(built):
    with tarfile.open(*built.glob("dist/*.tar.gz")) as sdist:
        folders = {Path(name).parts[1] for name in sdist.getnames() if name.count("/") > 1}
    assert folders == {*INSTALLED_AS, "vic3d.egg-info"}


def test_the_installed_wheel_clusters_draws_and_opens_the_window(built, tmp_path):
    home, desk = tmp_path / "environment", tmp_path / "desk"
    desk.mkdir()
    uv("venv", "--python", sys.executable, home, folder=desk)
    uv("pip", "install", "--no-deps", "--python", home, *built.glob("dist/*.whl"), folder=desk)
    # This lends the dependencies. That folder's own .pth files, which lead to the checkout, are not followed.
    (site,) = home.glob("lib/*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    said = run(home / "bin/vic3d", "cluster", "sample:rings", "--out", "out", "--image", "--report", folder=desk)
    assert "2 clusters" in said.stdout
    assert share_coloured(desk / "out/picture.png") > 0.02
    assert "THREE" in (desk / "out/report.html").read_text()

    shown = run(home / "bin/python", "-c", PICTURE_OF_THE_WINDOW, folder=desk)
    assert Path(shown.stdout.strip()).is_relative_to(site)
    assert "ERR" not in shown.stderr
    assert share_coloured(desk / "window.png") > 0.02
