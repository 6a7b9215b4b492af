"""Clusters from counts that are at hand, on the axes of a fitted model."""

from dataclasses import replace
from functools import partial

import numpy as np

from vic3d.core.counts import Counts
from vic3d.core.field_tree import FieldTree, usual_floor
from vic3d.core.grid import Grid, Located
from vic3d.pipeline.chunks import Chunks, Held
from vic3d.pipeline.clusters import Clusters, Weighed, find_clusters
from vic3d.pipeline.levels import deep_enough
from vic3d.pipeline.model import Model, basins_at
from vic3d.recipe import CutSettings, Step


def recut(model: Model, settings: CutSettings) -> Model:
    """The model at another cut, when its rows are gone: the counts at the grid's nodes stand in for them.

    Sizes are estimates, and drill-downs keep the fields that they have.
    """
    step, grid, counts = model.step.replace(cut=settings), model.field_tree.grid, model.field_tree.field.counts
    nodes = grid.locate(grid.points(counts.node_positions()))
    clusters = clusters_from(model, step, grid, counts, nodes, counts.amounts * counts.unit)
    items = tuple(cluster.replace(rows=round(cluster.weight)) for cluster in clusters.items)
    return replace(model, step=step, clusters=replace(clusters, items=items), notes=())


def clusters_from(
    model: Model, step: Step, grid: Grid, counts: Counts, located: Located, weights: np.ndarray
) -> Clusters:
    """What a step makes of some counts, and of the weighted points that they were binned from."""
    kernel, own = step.field.kernel, model.field_tree

    def build(floor: float, attempt: int) -> tuple[FieldTree, Chunks[Weighed]]:
        same = counts is own.field.counts and floor == own.field.floor
        field_tree = own if same else FieldTree.of(grid, kernel, counts, own.row_weight, floor)
        return field_tree, Held([(field_tree.read(located), weights)])

    floor = usual_floor(grid, kernel, counts, own.row_weight)
    field_tree, readings, threshold = deep_enough(step, floor, build, lambda weighed: weighed)
    find = partial(basins_at, inputs=model.inputs, projection=model.projection, field_tree=field_tree)
    return find_clusters(field_tree, readings, step.cut, threshold, step.edits, find)
