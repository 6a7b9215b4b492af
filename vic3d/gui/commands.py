"""The menus' simplest commands."""

from vic3d.gui.window import Window


def close(main: Window) -> None:
    main.close()


def undo(main: Window) -> None:
    main.workspace.undo()


def redo(main: Window) -> None:
    main.workspace.redo()


def fit(main: Window) -> None:
    main.view.fit()


def switch_theme(main: Window) -> None:
    main.workspace.set_look(theme="dark" if main.workspace.look.theme == "light" else "light")
