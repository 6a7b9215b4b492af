"""The menus' simplest commands."""

import numpy as np

from vic3d.gui.window import Window
from vic3d.recipe import Recipe
from vic3d.workspace.frame import Look

_ROWS = 200_000


def close(main: Window) -> None:
    main.close()


def undo(main: Window) -> None:
    main.workspace.undo()


def redo(main: Window) -> None:
    main.workspace.redo()


def fit(main: Window) -> None:
    drawing, frame, chosen = main.view.drawing, main.presenter.frame, main.workspace.look.chosen
    inside = np.isin(frame.result.step_labels[drawing.points.rows[:_ROWS]], chosen) if drawing and frame else None
    if drawing and inside is not None and inside.any():
        corners = np.quantile(drawing.points.positions[:_ROWS][inside], [0, 1], axis=0)
        main.view.refit(around=corners + np.outer([-0.25, 0.25], corners[1] - corners[0] + 0.02))
    else:
        main.view.fit()


def along_first(main: Window) -> None:
    main.view.fit((1, 0, 0))


def along_second(main: Window) -> None:
    main.view.fit((0, -1, 0))


def along_third(main: Window) -> None:
    main.view.fit((0, 0, 1))


def lasso(main: Window) -> None:
    main.reach_tools()
    main.pointer.arm(not main.pointer.armed)
    if main.pointer.armed:
        main.say("Draw round the rows to pick. Hold Shift to add them to those already picked.")


def tour(main: Window) -> None:
    main.reach_tools()
    main.mixer.toggle_tour()


def choose_nothing(main: Window) -> None:
    main.pointer.arm(False)
    main.workspace.set_look(chosen=(), picked=Look().picked)


def start_again(main: Window) -> None:
    main.workspace.apply(Recipe(), "starting again")


def switch_theme(main: Window) -> None:
    main.workspace.set_look(theme="dark" if main.workspace.look.theme == "light" else "light")
