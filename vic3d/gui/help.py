"""The Help menu."""

from importlib.metadata import version

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLayout

from vic3d.gui.dialogs import present
from vic3d.gui.widgets.basic import column, label, row
from vic3d.gui.window import Window

_GESTURES = {
    "Drag, or arrow keys": "Turn the view",
    "Shift-drag, or right-drag": "Slide it",
    "Wheel, or + and −": "Zoom",
    "Rest on a point": "See its row",
    "Click a point": "Pick its row and choose its cluster",
    "Ctrl-click": "Choose several clusters",
    "Double-click a name": "Rename the cluster",
}
_ABOUT = (
    "Each row spreads a little density around itself, over about one bandwidth. A cluster is a solid in which the "
    "density is above a threshold, together with the rows inside it. The other rows are noise.\n\n"
    "After Sourina and Liu, Visual Interactive 3-Dimensional Clustering. MIT licence."
)


def show_keys(main: Window) -> None:
    keys = {
        action.shortcut().toString(QKeySequence.SequenceFormat.NativeText): title.rstrip("…")
        for title, action in main.menus.actions.items()
        if action.shortcuts()
    }
    entries, half = [*_GESTURES.items(), *keys.items()], (len(_GESTURES) + len(keys) + 1) // 2
    forms = [QFormLayout(horizontalSpacing=14, verticalSpacing=6) for _ in range(2)]
    for index, (gesture, effect) in enumerate(entries):
        forms[index // half].addRow(label(gesture, "muted"), label(effect))
    _show(main, "Mouse and keys", row(*forms, spacing=36))


def show_about(main: Window) -> None:
    text = label(_ABOUT, wrap=True)
    text.setMinimumWidth(380)
    _show(main, "About vic3d", column(label(f"vic3d {version('vic3d')}", "title"), text))


def _show(main: Window, title: str, content: QLayout) -> None:
    dialog, buttons = QDialog(main), QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    dialog.setWindowTitle(title)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(content, buttons, spacing=12, margin=18))
    present(dialog)
