"""Questions for the user. None runs an event loop of its own: each calls back with the answer, if there is one."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QWidget

from vic3d.gui.preferences import preferences


def present(dialog: QDialog) -> None:
    """Show a dialog over its parent, and delete it when it closes."""
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def ask_path(
    parent: QWidget,
    title: str,
    then: Callable[[Path], object],
    mode: Literal["open", "several", "save", "folder"] = "open",
    kinds: str = "",
    name: str = "",
) -> None:
    """`kinds` is a filter such as "Pictures (*.png)". A saved file with no suffix gets that of `name`."""
    dialog = QFileDialog(parent, title, str(preferences().value("folder", "")), kinds)
    dialog.resize(860, 520)
    if mode == "save":
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(name).suffix)
        dialog.selectFile(name)
    elif mode == "several":
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    else:
        dialog.setFileMode(QFileDialog.FileMode.Directory if mode == "folder" else QFileDialog.FileMode.ExistingFile)

    def answered() -> None:
        for path in map(Path, dialog.selectedFiles()):
            preferences().setValue("folder", str(path.parent))
            then(path)

    dialog.accepted.connect(answered)
    present(dialog)


def ask(parent: QWidget, question: str, detail: str, answers: Mapping[str, Callable[[], object]]) -> None:
    """A button for each answer, the first being the default, and one to cancel."""
    box = QMessageBox(parent, text=question, textFormat=Qt.TextFormat.PlainText, informativeText=detail)
    box.setWindowTitle("vic3d")
    calls = {box.addButton(text, QMessageBox.ButtonRole.AcceptRole): call for text, call in answers.items()}
    box.setDefaultButton(next(iter(calls)))
    box.defaultButton().setProperty("role", "primary")
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.finished.connect(lambda: calls[made]() if (made := box.clickedButton()) in calls else None)
    present(box)
