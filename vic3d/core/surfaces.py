"""The surfaces of a cut's solids."""

import numpy as np

from vic3d.core.bricks import halo
from vic3d.core.cut import Cut
from vic3d.core.field_tree import FieldTree
from vic3d.core.mesh import BLOCK, Mesh, march
from vic3d.core.threads import BRICKS_WORTH_A_THREAD, compiled, in_parts


def meshes_of(field_tree: FieldTree, cut: Cut) -> list[Mesh]:
    """A mesh for each solid of a cut."""
    field, grid = field_tree.field, field_tree.grid
    needed = np.append(cut.thresholds, np.inf)[cut.owner]
    high = np.append(field.tops * field.scale >= cut.thresholds.min(initial=np.inf), False)
    fetch = halo(grid.dimensions, below=0)
    near = np.flatnonzero(high[field.bricks.neighbours[:, np.unique(fetch[:, 0])]].any(axis=1))
    sources = near, field.bricks.neighbours, fetch, field.heights, field_tree.basins.of_node, field.scale
    parts = in_parts(_blocks, len(near), BRICKS_WORTH_A_THREAD, *sources, cut.owner, needed)
    bricks, values, solids = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    return march(field.bricks.positions[bricks], values, solids, cut.thresholds / field.scale, grid.origin, grid.cell)


@compiled
def _blocks(
    start: int,
    stop: int,
    near: np.ndarray,
    neighbours: np.ndarray,
    fetch: np.ndarray,
    heights: np.ndarray,
    of_node: np.ndarray,
    scale: float,
    owner: np.ndarray,
    needed: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The bricks that a surface crosses, with their nodes' heights and solids as `march` takes them."""
    bricks, count = np.empty(stop - start, np.int64), 0
    values, solids = np.empty((stop - start, BLOCK**3), np.float32), np.empty((stop - start, BLOCK**3), np.int32)
    for brick in near[start:stop]:
        around, inside = neighbours[brick], 0
        values[count], solids[count] = np.nan, -1
        for entry in range(len(fetch)):
            holder, node = around[fetch[entry, 0]], fetch[entry, 1]
            height, basin = heights[holder, node], of_node[holder, node]
            solid = owner[basin] | -np.int32(height * scale < needed[basin])
            values[count, fetch[entry, 2]], solids[count, fetch[entry, 2]] = height, solid
            inside += solid >= 0
        if 0 < inside < BLOCK**3:
            bricks[count] = brick
            count += 1
    return bricks[:count], values[:count], solids[:count]
