"""A fitted model, which holds no rows, and what it makes of a table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vic3d import palette
from vic3d.core.field_tree import FieldTree, Reading
from vic3d.core.projection import Projection
from vic3d.core.solids import ClusterSolid
from vic3d.errors import UserError
from vic3d.pipeline.clusters import Cluster, Clusters
from vic3d.pipeline.inputs import Input, Rows, rows_of, values_at
from vic3d.recipe import Place, ReadAs, Step, StepPath
from vic3d.table import Table

NOISE, LEFT_OUT = -1, -2


@dataclass(frozen=True, eq=False)
class Leaf:
    """One of a whole model's clusters: a cluster of some step that no drill-down takes further."""

    step: StepPath
    number: int
    """In its own step."""
    cluster: Cluster
    """With the name and colour that it has among all leaves."""
    solid: ClusterSolid


@dataclass(frozen=True, eq=False)
class Model:
    """One step of a recipe, fitted, with its drill-downs."""

    step: Step
    inputs: tuple[Input, ...]
    reasons: Mapping[str, str]
    """Why each other column of the table is not used."""
    projection: Projection
    clusters: Clusters
    rows: int
    """How many it was fitted on."""
    notes: tuple[str, ...] = ()
    children: tuple["Model | None", ...] = ()
    """One for each of the step's children; None where the clusters that it drills into are not there."""
    read_as: ReadAs | None = None
    """How the table that it was fitted on was read."""

    @property
    def field_tree(self) -> FieldTree:
        return self.clusters.solids.field_tree

    @property
    def columns(self) -> list[str]:
        """Those that this step and its drill-downs project."""
        below = [name for child in self.children if child for name in child.columns]
        return list(dict.fromkeys([*(one.column for one in self.inputs), *below]))

    def at(self, path: StepPath) -> "Model | None":
        child = self.children[path[0]] if path else self
        return child.at(path[1:]) if path and child else child

    def clusters_at(self, places: Sequence[Place]) -> np.ndarray:
        """The cluster of this step at each place, or -1."""
        return self.clusters.of_basins(basins_at(places, self.inputs, self.projection, self.field_tree))

    @cached_property
    def drilled(self) -> list[np.ndarray]:
        """For each child step, the clusters that it takes. One that two steps want goes to the first."""
        taken: list[np.ndarray] = []
        for child in self.step.children:
            taken.append(np.setdiff1d(self.clusters_at(child.selection.within), np.concatenate([[-1], *taken])))
        return taken

    @cached_property
    def leaves(self) -> list[Leaf]:
        """The clusters of the final labels, numbered by falling weight."""
        leaves = sorted(self._leaves((), ""), key=lambda leaf: -leaf.cluster.weight) if any(self.children) else None
        if leaves is None:
            return self._leaves((), "")
        # Each step starts from the same colours, so a repeated one gives way.
        used: set[str] = set()
        spare = (palette.colour(number) for number in range(2 * len(leaves) + 12))
        for number, leaf in enumerate(leaves):
            cluster = leaf.cluster
            if cluster.colour in used:
                cluster = cluster.replace(
                    colour=next((colour for colour in spare if colour not in used), cluster.colour)
                )
            used.add(cluster.colour)
            leaves[number] = Leaf(leaf.step, leaf.number, cluster, leaf.solid)
        return leaves

    def _leaves(self, path: StepPath, prefix: str) -> list[Leaf]:
        leaves, gone = [], set()
        for index, (child, taken) in enumerate(zip(self.children, self.drilled, strict=True)):
            if child:
                gone |= set(taken)
                leaves += child._leaves((*path, index), prefix + self.path_name(taken) + " / ")
        for number, cluster in enumerate(self.clusters.items):
            if number not in gone:
                named = cluster.replace(name=prefix + cluster.name) if prefix else cluster
                leaves.append(Leaf(path, number, named, self.clusters.solid(number)))
        return leaves

    def path_name(self, numbers: np.ndarray) -> str:
        return " + ".join(self.clusters[number].name for number in numbers)

    def apply(self, table: Table, among: np.ndarray | None = None) -> "Result":
        """Label a table, or a chunk of one. Columns are matched by name; the weight column is optional."""
        weight = self.step.field.weight
        known = weight is not None and weight.casefold() in map(str.casefold, table.columns)
        rows = rows_of(table, self.inputs, self.step.selection, weight if known else None, among)
        points = self.projection.apply(rows.values)
        return Result(self, table, rows, points, self.field_tree.read_points(points))


def steps_of(model: Model, path: StepPath = ()) -> Iterator[tuple[StepPath, Model]]:
    """The model and its drill-downs, parents first."""
    yield path, model
    for index, child in enumerate(model.children):
        if child:
            yield from steps_of(child, (*path, index))


def basins_at(
    places: Sequence[Place], inputs: Sequence[Input], projection: Projection, field_tree: FieldTree
) -> np.ndarray:
    return field_tree.read_points(projection.apply(values_at(places, inputs))).basin


@dataclass(frozen=True, eq=False)
class Result:
    """A model's per-row arrays for one table, worked out when first asked for. Each has an entry for every row."""

    model: Model
    table: Table
    rows: Rows
    points: np.ndarray
    """(rows, dimensions), NaN for a row that is left out."""
    reading: Reading
    fitted: tuple["Result | None", ...] | None = None
    """The children's results, if fitting has left them at hand."""

    @cached_property
    def used(self) -> np.ndarray:
        """Whether each row is in this step: selected, and with no missing value."""
        return ~np.isnan(self.points[:, 0])

    @cached_property
    def solid_labels(self) -> np.ndarray:
        """This step's cluster whose solid holds each row, or NOISE, or LEFT_OUT."""
        labels = self.model.clusters.holding(self.reading)
        return labels if self.used.all() else np.where(self.used, labels, LEFT_OUT)

    @cached_property
    def step_nearest(self) -> np.ndarray:
        """Like `solid_labels`, with noise given to its nearest cluster."""
        clusters, labels = self.model.clusters, self.solid_labels.copy()
        noise = np.flatnonzero(labels == NOISE)
        reading = Reading(self.reading.density[noise], self.reading.basin[noise])
        labels[noise] = clusters.of_solid[clusters.solids.nearest(self.points[noise], reading)]
        return labels

    @property
    def step_labels(self) -> np.ndarray:
        """This step's labels as its settings assign them, before any drill-down."""
        return self.step_nearest if self.model.step.cut.assign == "all" else self.solid_labels

    @cached_property
    def density(self) -> np.ndarray:
        """In this step's field, however low; NaN for a row that is left out."""
        return self.model.field_tree.field.density(self.points, self.reading.density)

    @cached_property
    def children(self) -> tuple["Result | None", ...]:
        if self.fitted is not None:
            return self.fitted
        pairs = zip(self.model.children, self.model.drilled, strict=True)
        return tuple(
            child.apply(self.table, np.isin(self.step_labels, taken)) if child else None for child, taken in pairs
        )

    def at(self, path: StepPath) -> "Result | None":
        child = self.children[path[0]] if path else self
        return child.at(path[1:]) if path and child else child

    @cached_property
    def labels(self) -> np.ndarray:
        """The final labels: each row's number in `model.leaves`, or NOISE, or LEFT_OUT."""
        return self._final(self.model.leaves, (), nearest=False) if any(self.model.children) else self.step_labels

    @cached_property
    def nearest(self) -> np.ndarray:
        """Like `labels`, with noise given to its nearest cluster."""
        return self._final(self.model.leaves, (), nearest=True) if any(self.model.children) else self.step_nearest

    def _final(self, leaves: Sequence[Leaf], path: StepPath, nearest: bool) -> np.ndarray:
        numbers = np.array([NOISE] * len(self.model.clusters) + [LEFT_OUT, NOISE])
        for number, leaf in enumerate(leaves):
            if leaf.step == path:
                numbers[leaf.number] = number
        own = self.step_nearest if nearest else self.step_labels
        labels = numbers[own]
        for index, (child, taken) in enumerate(zip(self.children, self.model.drilled, strict=True)):
            if child:
                among = np.isin(own, taken)
                below = child.model.apply(self.table, among) if nearest else child
                labels[among] = below._final(leaves, (*path, index), nearest)[among]
        return labels

    @cached_property
    def paths(self) -> tuple[list[str], np.ndarray]:
        """Each row's way through the drill-downs, such as "T cells / noise": the ways, and which each row took."""
        ways = ["", "noise", *(cluster.name for cluster in self.model.clusters.items)]
        which = self.step_labels - LEFT_OUT
        for child, taken in zip(self.children, self.model.drilled, strict=True):
            if child:
                among, (below, which_below) = np.isin(self.step_labels, taken), child.paths
                which[among] = len(ways) + which_below[among]
                ways += [" / ".join(filter(None, [self.model.path_name(taken), way])) for way in below]
        return ways, which

    def place(self, number: int) -> Place:
        """Where one of this step's clusters is densest, for an edit or a drill-down to name it by."""
        inside = np.flatnonzero(self.solid_labels == number)
        if not len(inside):
            raise UserError(f"There is no cluster {number} among these rows.")
        return self.place_of_row(inside[self.reading.density[inside].argmax()])

    def place_of_row(self, row: int) -> Place:
        alone = self.table.take(np.array([row]))
        return {one.name: float(one.read(alone)[0]) for one in self.model.inputs}
