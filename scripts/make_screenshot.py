"""Write docs/images/window.png: the window on its first sample.

It needs a display: `xvfb-run -a -s "-screen 0 1920x1080x24" python -m scripts.make_screenshot`.
"""

import tempfile
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from tests.gui.driving import load, new_window, screenshot, settle, wait_until

PATH = Path(__file__).parents[1] / "docs" / "images" / "window.png"


def main() -> None:
    QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        window = load(new_window())
        window.workspace.set_look(theme="dark")
        settle(window)
        wait_until(lambda: not window.status.stage.text())
        PATH.parent.mkdir(exist_ok=True)
        Image.fromarray(screenshot(window)).save(PATH, optimize=True)
        window.close_without_asking()


if __name__ == "__main__":
    main()
