"""Opening a file, saving the recipe, and asking before work is lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from vic3d.errors import UserError
from vic3d.gui.dialogs import ask, ask_path
from vic3d.recipe import Recipe, Source
from vic3d.recipe.samples import why_missing
from vic3d.storage.recipes import is_recipe, load_recipe, save_recipe

if TYPE_CHECKING:
    from vic3d.gui.window import Window


def recipe_at(location: str) -> Recipe:
    """A recipe's file as that recipe, and a table's as a new recipe for it."""
    return (
        load_recipe(Path(location).expanduser()) if is_recipe(location) else Recipe(source=Source.of(location=location))
    )


def first_recipe(location: str) -> tuple[Recipe, Path | None]:
    """What to start on, and the recipe's file if it is one. A mistyped name is better refused than given a window."""
    recipe, saved_at = recipe_at(location), Path(location).expanduser() if is_recipe(location) else None
    if saved_at is None and is_missing(recipe.source):
        raise UserError(f"{location}: {why_missing(location)}")
    return recipe, saved_at


def open_location(main: "Window", location: str) -> None:
    """Open a table or a recipe, as it is."""
    try:
        recipe = recipe_at(location)
        if recipe.source is None and main.workspace.table is not None:
            main.workspace.apply(recipe)
        else:
            main.open(recipe, saved_at=Path(location).expanduser() if is_recipe(location) else None)
    except UserError as error:
        main.workspace.complain(error)


def is_missing(source: Source | None) -> bool:
    return bool(
        source and not source.is_url and source.location != "-" and not Path(source.location).expanduser().exists()
    )


def not_opened(main: "Window", recipe: Recipe, saved_at: Path | None, error: Exception) -> None:
    """A recipe whose table has moved is not lost: the user may say where it is now."""
    source = recipe.source
    if not (saved_at and source and is_missing(source)):
        main.workspace.complain(error)
        return

    def found(path: Path) -> None:
        main.open(recipe.replace(source=source.replace(location=str(path))), saved_at=saved_at)

    find = "Find it…", partial(ask_path, main, f"Find {Path(source.location).name}", found)
    main.say(f"The table of {saved_at.name} is no longer at {source.location}.", problem=True, action=find)


def unless_unsaved(main: "Window", then: Callable[[], object]) -> None:
    """Go on, once any changes are saved or given up."""
    if main.workspace.unsaved:
        answers: dict[str, Callable[[], object]] = {"Save": partial(save, main, then), "Discard": then}
        ask(main, "Save the changes to the recipe?", "The settings, names and edits will otherwise be lost.", answers)
    else:
        then()


def save(main: "Window", then: Callable[[], object] | None = None) -> None:
    if main.saved_at:
        _write(main, then, main.saved_at)
    else:
        save_as(main, then)


def save_as(main: "Window", then: Callable[[], object] | None = None) -> None:
    from vic3d.gui.data.opening import home_of

    name = str(main.saved_at.absolute() if main.saved_at else home_of(main) / f"{Path(main.name).stem}.recipe.json")
    ask_path(main, "Save recipe", partial(_named, main, then), "save", "Recipes (*.json)", name)


def _named(main: "Window", then: Callable[[], object] | None, typed: Path) -> None:
    path = typed if is_recipe(typed) else typed.with_name(f"{typed.name}.json")
    # The dialog has asked only about the name as it was typed.
    if path != typed and path.exists():
        ask(main, f"Replace {path.name}?", "It already exists.", {"Replace": partial(_write, main, then, path)})
    else:
        _write(main, then, path)


def _write(main: "Window", then: Callable[[], object] | None, path: Path) -> None:
    workspace = main.workspace
    try:
        save_recipe(workspace.recipe_to_keep(), path)
    except UserError as error:
        workspace.complain(error)
        return
    main.saved_at = path
    workspace.mark_saved(workspace.recipe)
    main.say(f"Saved {path.name}.")
    if then:
        then()
