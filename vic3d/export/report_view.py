"""What the report's 3-D view draws, fitted into a box around the origin that is two units long."""

from base64 import b64encode
from typing import Any

import numpy as np

from vic3d.analysis.sample import sample_rows
from vic3d.export.parts import Space
from vic3d.export.wording import figure
from vic3d.palette import NOISE
from vic3d.pipeline import Result

MOST_POINTS, MOST_TRIANGLES = 60_000, 600_000
_THINNEST = 0.2
"""No side of the box is shorter than this share of its longest."""


def view_of(space: Space, result: Result) -> dict[str, Any]:
    """`result` is that of the space's own step. Arrays are base64 of float32, or of uint32 for faces."""
    projection = space.model.projection
    dimensions, rows = projection.dimensions, np.flatnonzero(result.used)
    rows = rows[sample_rows(len(rows), MOST_POINTS)]
    points, labels = result.points[rows], result.step_labels[rows]
    low, high = _bounds(space, points)
    within = ((low <= points) & (points <= high)).all(axis=1)

    sides = (high - low) / projection.proportions
    sides = np.maximum(sides / sides.max(), _THINNEST)
    scale = 2 * sides / (high - low)
    # Along the axes that a solid lacks, it is as thick as a cell is wide.
    cell = space.model.field_tree.grid.cell
    thickness = np.mean(scale * cell) / np.exp(np.log(cell).mean())
    flat = (0, 3 - dimensions)
    middle, scale = np.pad((low + high) / 2, flat), np.pad(scale, flat, constant_values=thickness)
    placed = (np.pad(points, ((0, 0), flat)) - middle) * scale

    drawn = np.cumsum([len(part.mesh.faces) for part in space.parts]) <= MOST_TRIANGLES
    parts = [
        {
            "name": part.name,
            "colour": part.colour,
            "points": _packed(placed[within & (labels == number)], "<f4"),
            "vertices": _packed((part.mesh.vertices - middle) * scale, "<f4") if drawn[number] else "",
            "faces": _packed(part.mesh.faces, "<u4") if drawn[number] else "",
        }
        for number, part in enumerate(space.parts)
    ]
    noise = {"name": "noise", "colour": NOISE, "points": _packed(placed[within & (labels < 0)], "<f4")}
    caption = f"{within.sum():,} of {max(space.model.rows, len(rows)):,} rows are drawn"
    return {
        "title": f"Within {space.title}" if space.path else "All rows",
        "axes": [
            {"name": name, "from": _end(start, stop - start), "to": _end(stop, stop - start), "reach": side}
            for name, start, stop, side in zip(projection.axes, low, high, sides, strict=True)
        ],
        "parts": parts,
        "noise": noise,
        "caption": caption + ("." if drawn.all() else f", and the {drawn.sum():,} largest solids."),
    }


def _bounds(space: Space, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Around all solids, and all rows but for far strays."""
    grid = space.model.field_tree.grid
    places = [part.mesh.vertices[:, : grid.dimensions] for part in space.parts]
    places.append(grid.origin + np.outer([-1, 1], grid.bandwidth))
    if len(points):
        low, high = np.quantile(points, [0.05, 0.95], axis=0, method="nearest")
        places.append(points[(np.abs(points - (low + high) / 2) <= high - low).all(axis=1)])
    return np.concatenate(places).min(axis=0), np.concatenate(places).max(axis=0)


def _end(value: float, length: float) -> str:
    """An axis's end, to about a hundredth of its length."""
    decimals = 2 - int(np.floor(np.log10(length)))
    return f"{value:,.{max(decimals, 0)}f}" if -10 < decimals < 8 else figure(value)


def _packed(values: np.ndarray, kind: str) -> str:
    return b64encode(values.astype(kind).tobytes()).decode()
