"""The menus and the tool bar's buttons, made from the table of commands."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QToolBar, QToolButton

from vic3d.gui.parts import COMMANDS, Command, load
from vic3d.gui.theme import icon
from vic3d.gui.typing_keys import TypingKeys
from vic3d.gui.widgets.basic import tip

if TYPE_CHECKING:
    from vic3d.gui.window import Window

_MENUS = ("File", "Edit", "Clusters", "View", "Help")


class Menus:
    def __init__(self, main: "Window", toolbar: QToolBar) -> None:
        self._main = main
        self.menus = {name: main.menuBar().addMenu(f"&{name}") for name in _MENUS}
        self.actions: dict[str, QAction] = {}
        last = None
        for command in sorted(COMMANDS, key=lambda command: (_MENUS.index(command.menu), command.group)):
            if last and last.menu == command.menu and last.group != command.group:
                self.menus[command.menu].addSeparator()
            self.actions[command.title], last = self._action(command), command
            if command.toolbar:
                _add_button(toolbar, self.actions[command.title], worded=command.menu == "File")
        TypingKeys(main, self.actions.values())
        for topic in ("recipe", "frame", "look"):
            main.workspace.listen(topic, self._refresh)
        self._refresh()

    def _action(self, command: Command) -> QAction:
        menu = self.menus[command.menu]
        if command.submenu:
            submenu = menu.addMenu(command.title)
            submenu.aboutToShow.connect(partial(self._fill, command, submenu))
            action = submenu.menuAction()
        else:
            action = menu.addAction(command.title)
            action.triggered.connect(lambda: load(command.target)(self._main))
            action.setShortcuts(QKeySequence.listFromString(command.keys) if command.keys else [])
        if command.icon:
            action.setIcon(icon(command.icon))
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(tip((command.hint or command.title) + (f" ({keys})" if keys else "")))
        return action

    def _fill(self, command: Command, menu: QMenu) -> None:
        menu.clear()
        load(command.target)(self._main, menu)

    def _refresh(self) -> None:
        workspace, history = self._main.workspace, self._main.workspace.history
        met = {
            "": True,
            "table": workspace.table is not None,
            "result": workspace.outcome,
            "chosen": workspace.look.chosen,
            "undo": history.undoable,
            "redo": history.redoable,
            "parent": workspace.path,
        }
        for command in COMMANDS:
            self.actions[command.title].setEnabled(bool(met[command.needs]))
        for title, entry in (("Undo", history.undoable), ("Redo", history.redoable)):
            self.actions[title].setText(f"{title} {entry.label.replace('&', '&&')}" if entry else title)


def _add_button(toolbar: QToolBar, action: QAction, worded: bool) -> None:
    toolbar.addAction(action)
    made = toolbar.widgetForAction(action)
    assert isinstance(made, QToolButton)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    if worded:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
