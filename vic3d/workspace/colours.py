"""Keeping a cluster's colour while its number, its shape and even its axes change."""

from dataclasses import replace
from itertools import count

import numpy as np

from vic3d import palette
from vic3d.pipeline import Model, Result
from vic3d.recipe import Recipe, StepPath, Style

_MOST_PINNED = 50


class ColourKeeper:
    """Rows remember the colour that they last had, and a cluster takes the one that most of its rows remember."""

    def __init__(self, rows: int) -> None:
        self._rows = rows
        self._remembered: dict[StepPath, np.ndarray] = {}
        self._in_use: dict[StepPath, set[int]] = {}

    def keep_only(self, paths: set[StepPath]) -> None:
        for path in set(self._remembered) - paths:
            del self._remembered[path], self._in_use[path]

    def recoloured(self, result: Result, path: StepPath, rows: np.ndarray, labels: np.ndarray) -> Result:
        """One step's result in the kept colours, given the `labels` that it gives some `rows` of the whole table."""
        if path not in self._remembered:
            self._remembered[path] = np.full(self._rows, -1, np.int32)
        rows, labels, model = rows[labels >= 0], labels[labels >= 0], result.model
        # The final labels have the clusters of all steps side by side.
        elsewhere = set[int]().union(*(used for other, used in self._in_use.items() if other != path))
        before = self._remembered[path][rows]
        colours = _elected(labels, before, len(model.clusters), elsewhere)
        self._in_use[path] = set(colours.tolist())
        # A row goes on remembering a colour that is free, so that a swallowed cluster comes back as it was.
        changing = (before < 0) | np.isin(before, colours)
        self._remembered[path][rows[changing]] = colours[labels[changing]]
        own = _coloured_by_user(model)
        items = tuple(
            cluster if number in own else cluster.model_copy(update={"colour": palette.colour(colours[number])})
            for number, cluster in enumerate(model.clusters.items)
        )
        return replace(result, model=replace(model, clusters=replace(model.clusters, items=items)))


def with_colours(recipe: Recipe, result: Result, path: StepPath = ()) -> Recipe:
    """The recipe with the edits that make it give a result's colours, for the largest clusters of every step."""
    step, own = recipe.step(path), _coloured_by_user(result.model)
    colours = {
        number: cluster.colour
        for number, cluster in enumerate(result.model.clusters.items[:_MOST_PINNED])
        if number not in own and cluster.colour != palette.colour(number)
    }
    rows = _densest_rows(result) if colours else {}
    pins = [
        Style(place=result.place_of_row(rows[one]), colour=colour) for one, colour in colours.items() if one in rows
    ]
    recipe = recipe.with_step(path, step.replace(edits=(*step.edits, *pins)))
    for index, child in enumerate(result.children):
        recipe = with_colours(recipe, child, (*path, index)) if child else recipe
    return recipe


def _densest_rows(result: Result) -> dict[int, int]:
    """Of every cluster that has rows here, in one pass."""
    inside = np.flatnonzero(result.solid_labels >= 0)
    labels, density = result.solid_labels[inside], result.reading.density[inside]
    highest = np.zeros(len(result.model.clusters), density.dtype)
    np.maximum.at(highest, labels, density)
    at_peak = np.flatnonzero(density == highest[labels])
    return dict(zip(labels[at_peak].tolist(), inside[at_peak].tolist(), strict=True))


def _coloured_by_user(model: Model) -> set[int]:
    places = [edit.place for edit in model.step.edits if isinstance(edit, Style) and edit.colour]
    return set(model.clusters_at(places).tolist()) if places else set()


def _elected(labels: np.ndarray, remembered: np.ndarray, clusters: int, taken: set[int]) -> np.ndarray:
    """A different number in the palette for each cluster; the largest overlaps choose first."""
    pairs, votes = np.unique((labels << 32 | remembered)[remembered >= 0], return_counts=True)
    colours, taken = [-1] * clusters, set(taken)
    for pair in pairs[np.argsort(-votes, kind="stable")].tolist():
        cluster, colour = divmod(pair, 1 << 32)
        if colours[cluster] < 0 and colour not in taken:
            colours[cluster] = colour
            taken.add(colour)
    free = (colour for colour in count() if colour not in taken)
    return np.array([colour if colour >= 0 else next(free) for colour in colours], np.int32)
