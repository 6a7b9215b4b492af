"""What the user's gestures do to a recipe's comparison. Each function gives a new recipe, and changes nothing."""

from itertools import count
from typing import Any

from vic3d.comparison.plan import planned
from vic3d.recipe import Recipe
from vic3d.recipe.comparison import SOLIDS, ComparisonSettings

_OUSTED = {
    "clusters": ("choose_by", "cut_distance", "diameter"),
    "choose_by": ("clusters", "cut_distance", "diameter", "centres"),
    "cut_distance": ("clusters", "choose_by"),
    "diameter": ("clusters", "choose_by"),
    "centres": ("memberships", "choose_by"),
    "memberships": ("centres",),
    "start": ("centres", "memberships"),
}
"""Giving one parameter takes back those that would overrule it or be refused beside it."""


def with_method(recipe: Recipe, method: str) -> Recipe:
    """With a last entry for a method, under a name of its own if it is there already."""
    entries = _settings(recipe).entries
    taken = {entry.name for entry in entries}
    names = (method if number == 1 else f"{method} {number}" for number in count(1))
    name = next(name for name in names if name not in taken)
    new = _settings(planned(Recipe(), [f"{name}={method}"])).entries
    return with_settings(recipe, entries=(*entries, *new))


def without_entry(recipe: Recipe, name: str) -> Recipe:
    settings = _settings(recipe)
    entries = [entry for entry in settings.entries if entry.name != name]
    return with_settings(recipe, entries=entries, exported=SOLIDS if settings.exported == name else settings.exported)


def with_parameters(recipe: Recipe, name: str, **changes: Any) -> Recipe:
    """With some of one entry's parameters changed. None leaves one to be proposed."""
    old = _settings(recipe).entry(name).parameters
    ousted = (other for one, value in changes.items() if value is not None for other in _OUSTED.get(one, ()))
    values = {other: None for other in ousted if old.get(other) is not None} | changes
    centres = old.get("centres")
    if isinstance(centres, list) and len(centres) > (changes.get("clusters") or len(centres)):
        values.setdefault("centres", centres[: changes["clusters"]])
    if "on" in changes and centres:
        values["centres"] = None
    return _replanned(recipe, {name: values})


def with_settings(recipe: Recipe, **changes: Any) -> Recipe:
    """With some of the comparison's own settings changed. A truth column is no longer clustered."""
    settings = _settings(recipe).replace(**changes)
    # Starting centres mean nothing among other points.
    placed = [entry.name for entry in settings.entries if entry.parameters.get("centres")]
    unplaced = {name: {"centres": None} for name in placed} if changes.keys() & {"on", "step"} else {}
    recipe = recipe.replace(comparison=settings)
    return planned(recipe, parameters=unplaced) if changes.keys() & {"truth", "step"} else _replanned(recipe, unplaced)


def _replanned(recipe: Recipe, parameters: dict[str, Any]) -> Recipe:
    """A truth that has since been mixed into the view costs its own scores, and must not hold up other changes."""
    settings = _settings(recipe)
    checked = planned(recipe.replace(comparison=settings.replace(truth=None)), parameters=parameters)
    return recipe.replace(comparison=_settings(checked).replace(truth=settings.truth))


def _settings(recipe: Recipe) -> ComparisonSettings:
    assert recipe.comparison
    return recipe.comparison
