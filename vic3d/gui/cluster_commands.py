"""What can be done to the chosen clusters."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog

from vic3d import palette
from vic3d.errors import UserError
from vic3d.gui.dialogs import present
from vic3d.recipe import Step
from vic3d.workspace import edits

if TYPE_CHECKING:
    from vic3d.gui.window import Window


def edit(main: "Window", change: Callable[..., Step], label: str, numbers: tuple[int, ...] | None = None) -> None:
    """Commit one of `workspace.edits` for some clusters, or for the chosen ones."""
    workspace = main.workspace
    numbers = workspace.look.chosen if numbers is None else numbers
    if workspace.outcome and numbers:
        try:
            workspace.commit(change(workspace.step, workspace.outcome.frame.result, numbers), label)
        except UserError as error:
            workspace.complain(error)


def rename(main: "Window") -> None:
    main.clusters.rename(main.workspace.look.chosen[0])


def recolour(main: "Window") -> None:
    assert main.workspace.frame
    dialog = QColorDialog(QColor(main.workspace.frame.clusters[main.workspace.look.chosen[0]].colour), main)
    for number in range(dialog.customCount()):
        dialog.setCustomColor(number, QColor(palette.colour(number)))
    dialog.colorSelected.connect(lambda colour: edit(main, partial(edits.styled, colour=colour.name()), "recolouring"))
    present(dialog)


def hide(main: "Window") -> None:
    assert main.workspace.frame
    hidden = not all(main.workspace.frame.clusters[number].hidden for number in main.workspace.look.chosen)
    edit(main, partial(edits.styled, hidden=hidden), "hiding" if hidden else "showing")
    if hidden:
        main.workspace.set_look(chosen=())


def merge(main: "Window") -> None:
    if len(main.workspace.look.chosen) < 2:
        main.say("Choose two or more clusters to merge: hold Ctrl as you click them.")
    else:
        edit(main, edits.merged, "merging")


def split(main: "Window") -> None:
    frame = main.workspace.frame
    if frame and any(edits.can_split(frame, number) for number in main.workspace.look.chosen):
        edit(main, edits.split, "splitting")
    else:
        main.say("This cluster has no saddle to part it at. A narrower bandwidth may show one.")


def discard(main: "Window") -> None:
    edit(main, edits.discarded, "marking as noise")


def clear_edits(main: "Window") -> None:
    main.workspace.commit(main.workspace.step.replace(edits=()), "undoing all edits")


def drill(main: "Window") -> None:
    """Into the drill-down that the chosen clusters already have, or else into a new one."""
    workspace, chosen = main.workspace, main.workspace.look.chosen
    assert workspace.outcome
    result, step, path = workspace.outcome.frame.result, workspace.step, workspace.path
    for index, taken in enumerate(result.model.drilled[: len(step.children)]):
        if set(chosen) <= set(taken.tolist()):
            workspace.go((*path, index))
            return
        if set(chosen) & set(taken.tolist()):
            main.say("Some of these clusters have a drill-down already. Remove it first, or choose the others.")
            return
    workspace.commit(edits.drilled(step, result, chosen), "drilling down", (*path, len(step.children)))


def back_up(main: "Window") -> None:
    main.workspace.go(main.workspace.path[:-1])


def remove_drill(main: "Window") -> None:
    workspace = main.workspace
    workspace.commit_recipe(workspace.recipe.without_step(workspace.path), "removing a drill-down", workspace.path[:-1])
