"""Working a real window with real mouse and key events."""

import time
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLineEdit

from vic3d.gui.crossing import Crossing
from vic3d.gui.files import recipe_at
from vic3d.gui.window import Window
from vic3d.readers import from_frame
from vic3d.recipe import Recipe
from vic3d.workspace.workspace import Workspace

DATA = Path(__file__).parents[2] / "data"
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def new_window():
    window = Window(Workspace(Crossing().deliver))
    window.show()
    QTest.qWaitForWindowExposed(window)
    return window


def wait_until(condition, seconds=180):
    """Sleeping lets the workers have the interpreter, which `QTest.qWait` does not."""
    deadline = time.monotonic() + seconds
    while True:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if condition():
            return
        assert time.monotonic() < deadline, "The window never got there."
        time.sleep(0.005)


def settle(window):
    """Until all work is done and drawn."""
    for _ in range(2):
        wait_until(lambda: window.idle)


def load(window, subject="shapes.csv", recipe=None):
    """A sample by name, any file, or a data frame; with no question about unsaved work."""
    if isinstance(subject, str | Path):
        found = recipe_at(str(DATA / subject))
        window.workspace.open(recipe.replace(source=found.source) if recipe else found)
    else:
        window.workspace.open(recipe or Recipe(), from_frame(subject))
    window.saved_at = None
    window.banner.hide()
    settle(window)
    return window


def spot(widget, at):
    """A QPoint or QPointF as it is, and a pair as shares of the widget's width and height."""
    if isinstance(at, tuple):
        return QPoint(round(at[0] * (widget.width() - 1)), round(at[1] * (widget.height() - 1)))
    return at if isinstance(at, QPoint) else at.toPoint()


def click(widget, at=(0.5, 0.5), modifier=PLAIN, button=LEFT):
    assert widget.isVisible()
    assert widget.isEnabled()
    QTest.mouseClick(widget, button, modifier, spot(widget, at))


def drag(widget, *path, steps=4, each=None, modifier=PLAIN, button=LEFT):
    """Press at the first place, move through the others, and let go. `each` is called after every move."""
    assert widget.isVisible()
    places = [spot(widget, at) for at in path]
    QTest.mousePress(widget, button, modifier, places[0])
    for start, end in pairwise(places):
        for step in range(1, steps + 1):
            QTest.mouseMove(widget, start + (end - start) * (step / steps))
            each() if each else QApplication.processEvents()
    QTest.mouseRelease(widget, button, modifier, places[-1])


def drop(window, *paths):
    """Returns what the window said that it would do with them."""
    content, actions = QMimeData(), Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    content.setUrls([QUrl.fromLocalFile(path) for path in paths])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(600, 300), actions, content, LEFT, Qt.KeyboardModifier.ShiftModifier)
        QApplication.sendEvent(window.windowHandle(), event)
    settle(window)
    return event.dropAction()


def type_into(edit, text):
    """Replace the text, and press Enter."""
    edit.setFocus()
    edit.selectAll()
    QTest.keyClick(edit, Qt.Key.Key_Delete)
    QTest.keyClicks(edit, text)
    QTest.keyClick(edit, Qt.Key.Key_Return)


def choose(combo, text):
    """Open a drop-down list, and pick an entry."""
    assert combo.findText(text) >= 0, f"{text!r} is not offered."
    combo.showPopup()
    combo.view().setCurrentIndex(combo.model().index(combo.findText(text), 0))
    QTest.keyClick(combo.view(), Qt.Key.Key_Return)


def press(window, keys):
    """A shortcut, such as "Ctrl+Z"."""
    window.activateWindow()
    wait_until(window.isActiveWindow)
    QTest.keySequence(window.focusWidget() or window, keys)


def command(window, title):
    """Choose a menu's entry, by its title in `parts.COMMANDS`."""
    action = window.menus.actions[title]
    assert action.isEnabled(), f"{title} is greyed out."
    action.trigger()


def button_named(parent, text):
    return next(one for one in parent.findChildren(QAbstractButton) if one.text() == text and one.isVisible())


def dialog_of(window, kind=QDialog):
    """The topmost open dialog."""
    wait_until(lambda: any(one.isVisible() for one in window.findChildren(kind)), 30)
    return [one for one in window.findChildren(kind) if one.isVisible()][-1]


def answer_path(window, path):
    dialog = dialog_of(window, QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()


def saved_picture(window, path):
    """What "Save a picture" writes at its smallest size."""
    command(window, "Save a picture…")
    dialog = dialog_of(window)
    dialog.sizes.setCurrentIndex(0)
    click(dialog.start)
    answer_path(window, path)
    settle(window)
    with Image.open(path) as file:
        return np.array(file)


def cells(table):
    """The texts that a table shows, by its titles."""
    model = table.model()
    return {
        model.headerData(column, Qt.Orientation.Horizontal): [
            model.index(row, column).data() for row in range(model.rowCount())
        ]
        for column in range(model.columnCount())
    }


def screenshot(widget, path=None):
    """(height, width, 3) bytes, also saved if there is a path."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    if path:
        image.save(str(path))
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[:, :, :3]


def pixels_like(picture, colour, within=40):
    wanted = np.array(list(bytes.fromhex(colour[1:])))
    return int((np.abs(picture.astype(int) - wanted).max(axis=2) <= within).sum())
