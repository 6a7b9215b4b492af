"""A model's clusters as solids in their axes, and the rows that a solid selects."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from vic3d.analysis.sample import sample_rows
from vic3d.core.algebra import Complement, Compound, Grown, Intersection, Union, shapes_in, spaces_of
from vic3d.core.solids import ClusterSolid, Solid
from vic3d.core.space import Space
from vic3d.errors import UserError
from vic3d.pipeline.column_names import share_a_unit
from vic3d.pipeline.expressions import parse
from vic3d.pipeline.inputs import rows_of, selected
from vic3d.pipeline.model import Model, Result, steps_of
from vic3d.recipe import Interval, Query, Selection, StepPath

_ROUGH_ROWS = 100_000


def space_of(model: Model) -> Space:
    """One step's axes. They count as sharing a unit if they are named as coordinates, or have one bandwidth."""
    projection, bandwidth = model.projection, model.field_tree.grid.bandwidth
    names = projection.axes
    one_unit = share_a_unit(names) or not np.ptp(bandwidth)
    mixture = None if projection.columns else (model.inputs, projection.centre.tobytes(), projection.matrix.tobytes())
    return Space(model.field_tree.field, names, (names, mixture), not one_unit)


@dataclass(frozen=True, eq=False)
class Gates:
    """What can be said of solids with a model alone."""

    model: Model

    @cached_property
    def spaces(self) -> dict[StepPath, Space]:
        return {path: space_of(step) for path, step in steps_of(self.model)}

    @cached_property
    def clusters(self) -> list[ClusterSolid]:
        """The solid of each of the model's leaves, in its own step's axes."""
        return [
            replace(leaf.solid, space=self.spaces[leaf.step], called=f"cluster({number})")
            for number, leaf in enumerate(self.model.leaves)
        ]

    def number(self, which: Any) -> int:
        """The leaf with a number or a name, or at a point of the first step's axes."""
        leaves = self.model.leaves
        if isinstance(which, str):
            found = [n for n, leaf in enumerate(leaves) if leaf.cluster.name == which] or [
                n for n, leaf in enumerate(leaves) if leaf.cluster.name.rpartition(" / ")[2] == which
            ]
        elif isinstance(which, tuple):
            if not self._is_point(which):
                raise UserError(f"A point has a number for each of {', '.join(self.model.projection.axes)}.")
            found = [n for n, leaf in enumerate(leaves) if not leaf.step and leaf.solid.contains([which])[0]]
        else:
            found = [n for n in range(len(leaves)) if n == which]
        if len(found) == 1:
            return found[0]
        known = ", ".join(f"{n} ({leaf.cluster.name!r})" for n, leaf in enumerate(leaves[:12]))
        problem = "Several clusters are called" if found else "There is no cluster" + " at" * isinstance(which, tuple)
        raise UserError(f"{problem} {which!r}. The clusters are: {known or 'none'}{', ...' * (len(leaves) > 12)}.")

    def cluster(self, which: Any) -> ClusterSolid:
        """The solid of a cluster. It prints as it was asked for, since a name or a place outlasts a number."""
        # A point goes on meaning the solid there after a drill-down has made other clusters of it.
        for number in np.concatenate([[], *self.model.drilled]).astype(int) if self._is_point(which) else ():
            if (drilled := self.model.clusters.solid(number)).contains([which])[0]:
                return replace(drilled, space=self.spaces[()], called=f"cluster({which!r})")
        solid = self.clusters[self.number(which)]
        return replace(solid, called=f"cluster({which!r})") if isinstance(which, str | tuple) else solid

    def at_peak(self, number: int) -> ClusterSolid:
        """One of the first step's clusters, called by its peak, which outlasts a change of bandwidth or threshold."""
        clusters, field_tree = self.model.clusters, self.model.field_tree
        solid = clusters.solid(number)
        peak = field_tree.peak_points(clusters.cut.branches[list(solid.members[:1])])[0].tolist()
        places = (1 - np.floor(np.log10(field_tree.grid.bandwidth))).astype(int).tolist()
        short = [round(at, digits) + 0.0 for at, digits in zip(peak, places, strict=True)]
        return self.cluster(tuple(short if solid.contains([short])[0] else peak))

    def _is_point(self, which: Any) -> bool:
        dimensions = self.model.projection.dimensions
        return isinstance(which, tuple) and len(which) == dimensions and all(map(np.isscalar, which))

    def solid(self, query: str | Solid) -> Solid:
        """A query's solid. Shapes are in the axes of the clusters that they meet, or else in the first step's."""
        solid = parse(query, self.cluster) if isinstance(query, str) else query
        if not isinstance(solid, Solid):
            raise UserError(f"A query is a solid or its text, not {query!r:.80}.")
        return solid.placed(self.spaces[()])

    def in_first_axes(self, solid: Solid) -> bool:
        """Whether a solid can be drawn among the first step's clusters."""
        return solid.space is not None and solid.space.meaning == self.spaces[()].meaning

    def step_in(self, space: Space) -> tuple[StepPath, Model]:
        """The first step that has some axes."""
        for path, step in steps_of(self.model):
            if self.spaces[path].meaning == space.meaning:
                return path, step
        raise UserError(f"This solid lies in other axes ({', '.join(space.axes)}) than the model's.")


@dataclass(frozen=True, eq=False)
class Selector:
    """Selects a result's rows. Keep one while a shape is dragged: it remembers all that does not move."""

    result: Result
    _points: dict[Hashable, np.ndarray] = field(default_factory=dict, init=False)

    @cached_property
    def gates(self) -> Gates:
        return Gates(self.result.model)

    def rows(self, query: str | Solid, interval: Interval | None = None) -> np.ndarray:
        """Whether each row is inside. One that the model leaves out never is, even of a complement."""
        inside = self._inside(self.gates.solid(query)) & self.result.used
        chosen = selected(self.result.table, Selection(interval=interval), inside)
        return inside if chosen is None else chosen

    def check(self, query: str | Solid, interval: Interval | None = None) -> None:
        """Refuse a query that has no meaning here, at the cost of no row."""
        Selector(self.result.model.apply(self.result.table.take(np.arange(0)))).rows(query, interval)

    def count(self, query: str | Solid, interval: Interval | None = None, *, rough: bool = False) -> int:
        """How many rows are inside. A `rough` count of a large table is scaled up from a fixed sample."""
        total = len(self.result.table)
        if rough and total > _ROUGH_ROWS:
            return round(self._sample.count(query, interval) * total / _ROUGH_ROWS)
        return int(np.count_nonzero(self.rows(query, interval)))

    @cached_property
    def _sample(self) -> "Selector":
        rows = sample_rows(len(self.result.table), _ROUGH_ROWS)
        return Selector(self.result.model.apply(self.result.table.take(rows), self.result.used[rows]))

    def _inside(self, solid: Solid) -> np.ndarray:
        if isinstance(solid, Union | Intersection):
            return reduce(np.logical_or if isinstance(solid, Union) else np.logical_and, map(self._inside, solid.parts))
        if isinstance(solid, Complement):
            return ~self._inside(solid.parts[0])
        if isinstance(solid, ClusterSolid) and (found := self._cluster_rows(solid)) is not None:
            return found
        if not (spaces := spaces_of(solid)):
            raise UserError(
                f"{solid!r} is combined with clusters that lie in different axes, so its numbers have no one meaning. "
                "Combine it with one cluster at a time, as in (cluster(0) - shape) | cluster(1)."
            )
        return solid.contains(self._points_in(spaces[0]))

    def _cluster_rows(self, solid: ClusterSolid) -> np.ndarray | None:
        """By the labels, if it is one of this model's: a drill-down's cluster holds only rows that were handed down."""
        for path, step in steps_of(self.result.model):
            if step.clusters.solids is solid.solids and (result := self.result.at(path)):
                return result.solid_labels == step.clusters.of_solid[solid.members[0]]
        return None

    def _points_in(self, space: Space) -> np.ndarray:
        """The points of all rows, not only of those that a drill-down was handed."""
        if space.meaning not in self._points:
            path, step = self.gates.step_in(space)
            self._points[space.meaning] = (
                step.projection.apply(rows_of(self.result.table, step.inputs, Selection()).values)
                if path
                else self.result.points
            )
        return self._points[space.meaning]


@dataclass(eq=False)
class RowsInside:
    """Selects the rows of one chunk after another. The solid is made once, since growing one needs its mesh."""

    query: str | Solid
    _made: tuple[Model, Solid] | None = field(default=None, init=False)

    def __call__(self, result: Result, interval: Interval | None = None) -> np.ndarray:
        selector, made = Selector(result), self._made
        if made is None or made[0] is not result.model:
            made = self._made = result.model, selector.gates.solid(self.query)
        return selector.rows(made[1], interval)


def step_asked(query: Query, result: Result) -> Result:
    """The result of the step that one of a recipe's queries belongs to."""
    step = result.at(query.step) if query.step in dict(steps_of(result.model)) else None
    if step is None:
        raise UserError(f"The query {query.name!r} belongs to a drill-down that is no longer there.")
    if query.axes not in (None, axes := step.model.projection.axes):
        raise UserError(
            f"The query {query.name!r} was made along {', '.join(query.axes or ())}, but the axes are now "
            f"{', '.join(axes)}."
        )
    return step


def rows_of_query(query: Query, result: Result) -> np.ndarray:
    """Whether each row is selected by one of a recipe's queries."""
    return Selector(step_asked(query, result)).rows(query.expression, query.interval)


def notes_on(solid: Solid, meshed: bool) -> list[str]:
    """What a query's numbers were taken to mean."""
    notes = [f"Positions are along {', '.join(shape.space.axes)}." for shape in shapes_in(solid) if shape.space]
    if _grows_in_bandwidths(solid):
        notes.append("The axes differ in unit, so the distance to grow by is in bandwidths.")
    if meshed and not solid.bounded:
        notes.append("The solid has no end, so its mesh and measures are of the part in the data's box.")
    return list(dict.fromkeys(notes))


def _grows_in_bandwidths(solid: Solid) -> bool:
    if isinstance(solid, Grown) and solid.space and solid.space.in_bandwidths:
        return True
    return isinstance(solid, Compound) and any(map(_grows_in_bandwidths, solid.parts))
