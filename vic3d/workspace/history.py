"""Undo and redo: a list of recipes."""

from dataclasses import dataclass

from vic3d.recipe import Recipe, StepPath


@dataclass(frozen=True)
class Entry:
    recipe: Recipe
    label: str = ""
    """What the user did to get here, for the menu."""
    made_at: StepPath = ()
    leads_to: StepPath = ()
    """The steps to show on undoing and on redoing it."""


class History:
    def __init__(self, recipe: Recipe) -> None:
        self._past, self._future = [Entry(recipe)], list[Entry]()

    @property
    def recipe(self) -> Recipe:
        return self._past[-1].recipe

    @property
    def undoable(self) -> Entry | None:
        return self._past[-1] if len(self._past) > 1 else None

    @property
    def redoable(self) -> Entry | None:
        return self._future[-1] if self._future else None

    def add(self, entry: Entry) -> None:
        if entry.recipe != self.recipe:
            self._past.append(entry)
            self._future.clear()

    def undo(self) -> None:
        self._future.append(self._past.pop())

    def redo(self) -> None:
        self._past.append(self._future.pop())

    def withdraw(self) -> None:
        """Forget the latest change, which could not be carried out."""
        self._past.pop()
