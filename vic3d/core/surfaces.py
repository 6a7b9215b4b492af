"""The surfaces of a cut's solids."""

import numpy as np

from vic3d.core.blocks import BLOCK, fetch, lines_of
from vic3d.core.cut import Cut
from vic3d.core.field_tree import FieldTree
from vic3d.core.mesh import Mesh, march
from vic3d.core.threads import BRICKS_WORTH_A_THREAD, compiled, in_parts


def meshes_of(field_tree: FieldTree, cut: Cut) -> list[Mesh]:
    """A mesh for each solid of a cut."""
    field, grid = field_tree.field, field_tree.grid
    needed = np.append(cut.thresholds, np.inf)[cut.owner]
    near = np.flatnonzero(field.tops.astype(np.float64) * field.scale >= cut.thresholds.min(initial=np.inf))
    lines = lines_of(grid.dimensions, BLOCK)
    sources = near, field.bricks.neighbours, lines, field.blocks, field_tree.basins.of_node, field.scale
    parts = in_parts(_blocks, len(near), BRICKS_WORTH_A_THREAD, *sources, cut.owner, needed)
    bricks, values, solids = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    return march(field.bricks.positions[bricks], values, solids, cut.thresholds / field.scale, grid.origin, grid.cell)


@compiled
def _blocks(
    start: int,
    stop: int,
    near: np.ndarray,
    neighbours: np.ndarray,
    lines: np.ndarray,
    blocks: np.ndarray,
    of_node: np.ndarray,
    scale: float,
    owner: np.ndarray,
    needed: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The bricks that a surface crosses, with their nodes' heights and solids as `march` takes them."""
    bricks, count = np.empty(stop - start, np.int64), 0
    values, solids = np.empty((stop - start, BLOCK**3), np.float32), np.empty((stop - start, BLOCK**3), np.int32)
    size, basins = blocks.shape[1], np.empty(BLOCK**3, np.int32)
    # Along an axis that the grid lacks, only layer 1 is inside.
    first = BLOCK * BLOCK * (size <= BLOCK * BLOCK) + BLOCK * (size <= BLOCK)
    values[:], solids[:] = np.nan, -1
    for brick in near[start:stop]:
        fetch(of_node, neighbours, brick, lines, basins, 0)
        inside = 0
        for node in range(np.uint64(size)):
            height, basin = blocks[brick, node], basins[node]
            solid = owner[basin] | -np.int32(height * scale < needed[basin])
            values[count, np.uint64(first) + node], solids[count, np.uint64(first) + node] = height, solid
            inside += solid >= 0
        if 0 < inside < BLOCK**3:
            bricks[count] = brick
            count += 1
    return bricks[:count], values[:count], solids[:count]
