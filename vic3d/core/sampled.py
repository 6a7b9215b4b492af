"""Meshing any solid, by asking only which points it holds.

A box is halved again and again, keeping the parts that the surface may cross, until they are about as many as the
detail asks for. So thin and scattered solids get cells as fine as they need.
"""

from typing import TYPE_CHECKING

import numpy as np

from vic3d.core.blocks import BLOCK
from vic3d.core.bricks import SIDE
from vic3d.core.mesh import Mesh, march

if TYPE_CHECKING:
    from vic3d.core.solids import Solid

_BRICKS = {1: 200, 2: 300, 3: 1000}
"""The most that a mesh of the usual detail is made from, by dimensions."""
_HALVINGS = 16
_BISECTIONS = 8
_PADDING = 0.0137, 0.0171
"""Below and above, as shares of the box: uneven, so that no plane of nodes falls on a plane of symmetry."""


def mesh_within(solid: "Solid", low: np.ndarray, high: np.ndarray, detail: float) -> Mesh:
    """The closed surface of the part of a solid that lies in a box."""
    dimensions, extent = solid.dimensions, high - low
    nothing = Mesh.empty(dimensions)
    if not (extent > 0).all():
        return nothing
    origin = low - _PADDING[0] * extent
    bricks, size = _crossed(solid, low, high, origin, (1 + sum(_PADDING)) * extent, _BRICKS[dimensions] * detail)
    if not len(bricks):
        return nothing
    cell = size / SIDE

    def holds(nodes: np.ndarray) -> np.ndarray:
        # Held axis by axis, which numpy works through several times faster than rows of three.
        points = origin + np.asfortranarray(nodes) * cell
        inside = solid.holds(points)
        for along, lowest, highest in zip(points.T, low, high, strict=True):
            inside &= (lowest <= along) & (along <= highest)
        return inside

    nodes = (SIDE * bricks.T[:, :, None] + _corners(BLOCK, dimensions).T[:, None]).reshape(dimensions, -1).T
    rough = _march(bricks, holds(nodes))
    # The functions that make up a solid differ in scale, so a vertex is found by bisection, not interpolation.
    middles = np.asfortranarray(rough.vertices[:, :dimensions])
    start, along = np.floor(middles), (middles % 1 > 0).astype(float)
    starts_inside, share = holds(start), np.full(len(start), 0.5)
    for halving in range(_BISECTIONS):
        share += np.where(holds(start + along * share[:, None]) == starts_inside, 0.25, -0.25) / 2**halving
    thickness = np.exp(np.log(solid.space.field.grid.cell if solid.space else cell).mean())
    vertices = np.hstack([origin + (start + along * share[:, None]) * cell, rough.vertices[:, dimensions:] * thickness])
    return Mesh(vertices, rough.faces, dimensions)


def _crossed(
    solid: "Solid", low: np.ndarray, high: np.ndarray, origin: np.ndarray, size: np.ndarray, most: float
) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the bricks that the surface may cross, and a brick's size."""
    dimensions = len(origin)
    bricks = np.zeros((1, dimensions), np.int64)
    for halving in range(_HALVINGS):
        parts, half = (2 * bricks[:, None] + _corners(2, dimensions)).reshape(-1, dimensions), size / 4
        centres, reach = origin + (2 * parts + 1) * half, 1.001 * half
        inside, outside = solid.sides(centres, reach)
        in_box = ((centres + reach >= low) & (centres - reach <= high)).all(axis=1)
        out_of_box = ((centres - reach <= low) | (centres + reach >= high)).any(axis=1)
        # The lids that give a flat solid its thickness cover all of its inside.
        parts = parts[inside & in_box & (outside | out_of_box | (dimensions < 3))]
        if halving and len(parts) > most:
            break
        bricks, size = parts, size / 2
        if not len(bricks):
            break
    return bricks, size


def _corners(count: int, dimensions: int) -> np.ndarray:
    return np.indices((count,) * dimensions).reshape(dimensions, -1).T


def _march(bricks: np.ndarray, inside: np.ndarray) -> Mesh:
    """A mesh in cells, with each vertex in the middle of its edge."""
    dimensions = bricks.shape[1]
    solids = np.full((len(bricks), BLOCK**3), -1, np.int32)
    # Along an axis that the solid lacks, only layer 1 is inside.
    first = sum(BLOCK**axis for axis in range(dimensions, 3))
    solids[:, first : first + BLOCK**dimensions] += inside.reshape(len(bricks), -1)
    positions = np.pad(bricks, ((0, 0), (3 - dimensions, 0))).astype(np.int32)
    levels, origin, cell = np.array([-0.5]), np.zeros(dimensions), np.ones(dimensions)
    return march(positions, solids.astype(np.float32), solids, levels, origin, cell)[0]
