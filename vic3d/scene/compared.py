"""One method of a comparison as a drawing: the step's own box and walls, with the method's colours and solids."""

from dataclasses import replace

import numpy as np

from vic3d.comparison.compared import Comparison
from vic3d.scene.actors import MARKED, NOISY, PLAIN
from vic3d.scene.colouring import Legend, channels
from vic3d.scene.points import Points
from vic3d.scene.scene import Drawing
from vic3d.scene.solids import Glass
from vic3d.scene.surface import Surface


def drawing_of(
    comparison: Comparison,
    name: str,
    base: Drawing,
    marked: np.ndarray | None = None,
    threshold: float | None = None,
    legend: Legend | None = None,
) -> Drawing:
    """`base` is a drawing of `comparison.result`, shared by all methods. `marked` says which rows light up."""
    outcome, colours = comparison[name], channels(comparison.colours[name])
    rows = base.points.rows
    labels = outcome.labels[rows]
    roles = np.where(labels < 0, NOISY, PLAIN)
    if marked is not None:
        roles[marked[rows]] = MARKED
    paint = np.column_stack([colours[labels], roles]).astype(np.uint8)
    points = Points(rows, base.points.positions, paint, legend or Legend(outcome.title, ()))

    solids = {number: solid for number, solid in enumerate(comparison.solids(name, threshold)) if solid}
    surface = Surface.of([solid.mesh for solid in solids.values()], list(solids), base.box)
    paint = np.column_stack([colours, np.full(len(colours), PLAIN)]).astype(np.uint8)[surface.owners]
    glass = Glass(surface.vertices, surface.faces, surface.normals, paint) if solids else None
    return replace(base, layers=base.layers | {"points": points, "solids": glass})
