"""From what a user asks for to the comparison in a recipe. Nothing here loads a numerical library."""

from collections.abc import Mapping, Sequence
from typing import Any

from vic3d.comparison.catalogue import METHODS, find_method
from vic3d.errors import UserError
from vic3d.recipe import Recipe, Step
from vic3d.recipe.comparison import SOLIDS, ComparisonSettings, Entry
from vic3d.recipe.methods import CountedSettings

USUAL_METHODS = (SOLIDS, "kmeans", "dbscan", "em")


def planned(
    recipe: Recipe,
    methods: str | Sequence[str] | None = None,
    parameters: Mapping[str, Any] | None = None,
    **settings: Any,
) -> Recipe:
    """A recipe with a comparison: the one that it has, or else the usual one, changed by whatever is not None.

    A method is its name, "all", or "name=method". `parameters` maps an entry's name to its parameters, and a
    parameter's name to its value for every entry that has it. `settings` are those of `ComparisonSettings`.
    """
    old = dict(recipe.comparison or {})
    entries = old["entries"] if old and methods is None else _named(methods or USUAL_METHODS, old.get("entries", ()))
    if old.get("exported") not in [entry.name for entry in entries]:
        old.pop("exported", None)
    given = {name: value for name, value in settings.items() if value is not None}
    comparison = ComparisonSettings.of(**old | given | {"entries": _with_parameters(entries, parameters or {})})
    step = compared_step(recipe, comparison)
    if comparison.truth and comparison.truth not in step.projection.exclude:
        if comparison.truth.casefold() in map(str.casefold, step.projection.columns or ()):
            raise truth_is_clustered(comparison.truth)
        projection = step.projection.replace(exclude=(*step.projection.exclude, comparison.truth))
        recipe = recipe.with_step(comparison.step, step.replace(projection=projection))
    for entry in comparison.entries:
        parameters_of(entry, comparison)
    return recipe.replace(comparison=comparison)


def compared_step(recipe: Recipe, comparison: ComparisonSettings) -> Step:
    try:
        return recipe.step(comparison.step)
    except IndexError:
        raise UserError("The drill-down that was compared is no longer in the recipe. Compare again.") from None


def truth_is_clustered(truth: str) -> UserError:
    return UserError(f"{truth!r} is the truth to score against, so it cannot be one of the columns that are clustered.")


def parameters_of(entry: Entry, comparison: ComparisonSettings) -> dict[str, Any]:
    """All of an entry's parameters, checked, with the comparison's number of clusters if it has use for that."""
    if entry.method == SOLIDS:
        return _checked(entry, entry.parameters)
    settings = find_method(entry.method).settings(**entry.parameters)
    if isinstance(settings, CountedSettings) and settings.needs_count and not settings.choose_by:
        return _checked(entry, entry.parameters | {"clusters": comparison.clusters})
    return settings.model_dump(mode="json")


def _named(methods: str | Sequence[str], known: Sequence[Entry]) -> list[Entry]:
    """An entry that the recipe already has keeps its parameters."""
    words = [word.strip() for word in (methods.split(",") if isinstance(methods, str) else methods)]
    kept = {(entry.name, entry.method): entry for entry in known}
    entries = []
    for word in filter(None, words):
        name, _, method = word.rpartition("=")
        for one in (SOLIDS, *METHODS) if word == "all" else [method.strip().lower()]:
            if one != SOLIDS:
                find_method(one)
            entries.append(kept.get((name.strip() or one, one)) or Entry.of(name=name.strip() or one, method=one))
    if not entries:
        raise UserError(f"Name at least one method: {SOLIDS}, {', '.join(METHODS)}, or all.")
    return entries


def _with_parameters(entries: Sequence[Entry], parameters: Mapping[str, Any]) -> list[Entry]:
    """Defaults are written out, so that a recipe means the same if one changes."""
    names = ", ".join(entry.name for entry in entries)
    own = {name: dict(values) for name, values in parameters.items() if isinstance(values, Mapping)}
    common = {name: value for name, value in parameters.items() if name not in own}
    if strangers := own.keys() - {entry.name for entry in entries}:
        raise UserError(f"There are parameters for {min(strangers)}, which is not among those compared: {names}.")
    if unused := common.keys() - {name for entry in entries for name in _taken_by(entry)}:
        raise UserError(f"None of {names} has a parameter {min(unused)!r}. `vic3d compare --list` shows theirs.")
    changed = []
    for entry in entries:
        shared = {name: value for name, value in common.items() if name in _taken_by(entry)}
        values = entry.parameters | shared | own.get(entry.name, {})
        changed.append(entry.replace(on=values.pop("on", entry.on), parameters=_checked(entry, values)))
    return changed


def _taken_by(entry: Entry) -> list[str]:
    return [] if entry.method == SOLIDS else list(find_method(entry.method).parameters.model_fields)


def _checked(entry: Entry, values: Mapping[str, Any]) -> dict[str, Any]:
    if entry.method == SOLIDS:
        if values:
            raise UserError(f"{SOLIDS} has no parameter {next(iter(values))!r}: it is the clustering as it is set up.")
        return {}
    plain = {name: value.tolist() if hasattr(value, "tolist") else value for name, value in values.items()}
    return find_method(entry.method).settings(**plain).model_dump(mode="json")
