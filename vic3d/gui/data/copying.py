"""Copying the recipe as Python, or as a command."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication

from vic3d.errors import UserError
from vic3d.export.code import as_command, as_python, needs_file
from vic3d.gui import files
from vic3d.gui.dialogs import ask
from vic3d.storage.recipes import load_recipe

if TYPE_CHECKING:
    from vic3d.gui.window import Window


def copy_python(main: "Window") -> None:
    QGuiApplication.clipboard().setText(as_python(main.workspace.recipe))
    main.say("Copied as Python. It gives the same labels.")


def copy_command(main: "Window") -> None:
    recipe = main.workspace.recipe
    if recipe.source and needs_file(recipe) and not _is_saved(main):
        why = "Options cannot say all that was done, so the command runs the recipe's file."
        ask(main, "Save the recipe first?", why, {"Save": partial(files.save, main, partial(_copy_command, main))})
    else:
        _copy_command(main)


def _is_saved(main: "Window") -> bool:
    with suppress(UserError):
        if main.saved_at:
            saved, workspace = load_recipe(main.saved_at), main.workspace
            same = saved.root in (workspace.recipe.root, workspace.recipe_to_keep().root)
            return same and saved.comparison == workspace.recipe.comparison
    return False


def _copy_command(main: "Window") -> None:
    try:
        QGuiApplication.clipboard().setText(as_command(main.workspace.recipe, main.saved_at))
    except UserError as error:
        main.workspace.complain(error)
    else:
        main.say("Copied as a command. It gives the same labels.")
