"""Cutting a model again when its rows are gone: the counts at the grid's nodes stand in for them."""

from dataclasses import replace
from functools import partial

from vic3d.core.field_tree import FieldTree, usual_floor
from vic3d.pipeline.chunks import Chunks, Held
from vic3d.pipeline.clusters import Weighed, find_clusters
from vic3d.pipeline.levels import deep_enough
from vic3d.pipeline.model import Model, basins_at
from vic3d.recipe import CutSettings


def recut(model: Model, settings: CutSettings) -> Model:
    """The model at another cut. Sizes are estimates, and drill-downs keep the fields that they have."""
    step, grid, row_weight = model.step.replace(cut=settings), model.field_tree.grid, model.field_tree.row_weight
    kernel, counts = step.field.kernel, model.field_tree.field.counts
    nodes = grid.locate(grid.points(counts.node_positions()))

    def build(floor: float, attempt: int) -> tuple[FieldTree, Chunks[Weighed]]:
        same = floor == model.field_tree.field.floor
        field_tree = model.field_tree if same else FieldTree.of(grid, kernel, counts, row_weight, floor)
        return field_tree, Held([(field_tree.read(nodes), counts.amounts * counts.unit)])

    field_tree, readings, threshold = deep_enough(
        step, usual_floor(grid, kernel, counts, row_weight), build, lambda x: x
    )
    find = partial(basins_at, inputs=model.inputs, projection=model.projection, field_tree=field_tree)
    clusters = find_clusters(field_tree, readings, settings, threshold, step.edits, find)
    items = tuple(cluster.replace(rows=round(cluster.weight)) for cluster in clusters.items)
    return replace(model, step=step, clusters=replace(clusters, items=items), notes=())
