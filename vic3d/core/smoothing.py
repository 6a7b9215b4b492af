"""From counts to heights: the stencil applied to some bricks.

Bricks that follow each other along z are smoothed together. The counts around them are spread in a window, which is
smoothed across x and y a layer of bricks at a time, into sheets; the sheets are then smoothed along z.
"""

import numpy as np

from vic3d.core.bricks import SIDE, extent
from vic3d.core.counts import NODES, Counts
from vic3d.core.lines import line_of, load, store
from vic3d.core.stencil import REACH, Stencil
from vic3d.core.threads import BRICKS_WORTH_A_THREAD, compiled, in_parts, inlined

_RUN = 6
"""The most bricks in a window."""
_WIDTH = 3 * SIDE + 1
_ROW = (_RUN + 3) * SIDE
_PLANE = _WIDTH * _ROW
_SHEET = SIDE * SIDE * _ROW
_IN_WINDOW = (NODES @ [_PLANE, _ROW, 1]).astype(np.uint16)


def smooth(counts: Counts, stencil: Stencil, positions: np.ndarray) -> np.ndarray:
    """The heights at the nodes of the bricks at some positions, which are in order, with the empty last row."""
    heights = np.empty((len(positions) + 1, SIDE**counts.bricks.dimensions), np.float32)
    heights[-1] = 0
    sources = positions, counts.bricks.around(positions), counts.starts, counts.codes, counts.amounts
    in_parts(_smooth, len(positions), BRICKS_WORTH_A_THREAD, *sources, stencil.passes, *stencil.quarter, heights)
    return heights


@compiled
def _smooth(
    start: int,
    stop: int,
    positions: np.ndarray,
    around: np.ndarray,
    starts: np.ndarray,
    codes: np.ndarray,
    amounts: np.ndarray,
    passes: np.ndarray,
    offsets: np.ndarray,
    weights: np.ndarray,
    heights: np.ndarray,
) -> None:
    planes, lines = extent(heights.shape[1])
    window, sheets = np.zeros(_WIDTH * _PLANE, np.float32), np.empty((REACH + 1) * _SHEET, np.float32)
    spare = np.empty(_WIDTH * SIDE * SIDE, np.float32)
    first = start
    while first < stop:
        run = 1
        while run < min(_RUN, stop - first) and _follows(positions, first + run):
            run += 1
        _spread(window, planes, lines, around[first : first + run], starts, codes, amounts)
        for z in range(0, (run + 2) * SIDE, SIDE):
            if len(offsets):
                _across_at_once(window, planes, lines, z, offsets, weights, spare, sheets)
            else:
                _across_in_passes(window, planes, lines, z, passes, spare, sheets)
        step = _SHEET if len(offsets) else 0
        for brick in range(run):
            for line in range(planes * lines):
                smoothed = _convolve(sheets, line * _ROW + (brick + 1) * SIDE, step + 1, step - 1, passes, 2)
                store(heights, ((first + brick) * planes * lines + line) * SIDE, smoothed)
        first += run


@inlined
def _follows(positions: np.ndarray, brick: int) -> bool:
    same_column = positions[brick, 0] == positions[brick - 1, 0] and positions[brick, 1] == positions[brick - 1, 1]
    return same_column and positions[brick, 2] == positions[brick - 1, 2] + 1


@inlined
def _reach(nodes: int) -> int:
    return REACH if nodes > 1 else 0


@inlined
def _convolve(source: np.ndarray, at: int, ahead: int, behind: int, passes: np.ndarray, axis: int) -> np.ndarray:
    """A line smoothed along an axis, on which the next lines are `ahead` and `behind`."""
    total = load(source, at) * passes[axis, 0]
    for tap in range(1, REACH + 1):
        total += (load(source, at + tap * ahead) + load(source, at + tap * behind)) * passes[axis, tap]
    return total


@inlined
def _spread(
    window: np.ndarray,
    planes: int,
    lines: int,
    around: np.ndarray,
    starts: np.ndarray,
    codes: np.ndarray,
    amounts: np.ndarray,
) -> None:
    """Fill the window. Its rim is out of the stencil's reach, and so is never cleared."""
    layers = len(around) + 2
    for x in range(SIDE - _reach(planes), SIDE + planes + _reach(planes)):
        for y in range(SIDE - _reach(lines), SIDE + lines + _reach(lines)):
            for z in range(0, _ROW, SIDE):
                store(window, x * _PLANE + y * _ROW + z, 0)
    for column in range(9):
        for layer in range(layers):
            beside = min(max(layer - 1, 0), len(around) - 1)
            source = around[beside, 3 * column + layer - beside]
            if source < len(starts) - 1:
                corner = np.uint64(SIDE * (column // 3 * _PLANE + column % 3 * _ROW + layer))
                for entry in range(np.uint64(starts[source]), np.uint64(starts[source + 1])):
                    window[corner + _IN_WINDOW[codes[entry]]] += np.float32(amounts[entry])


@inlined
def _across_in_passes(
    window: np.ndarray, planes: int, lines: int, z: int, passes: np.ndarray, along_y: np.ndarray, sheets: np.ndarray
) -> None:
    """For a separable kernel, which needs one sheet."""
    x_step, y_step = SIDE * SIDE * (planes > 1), _ROW * (lines > 1)
    for x in range(SIDE - _reach(planes), SIDE + planes + _reach(planes)):
        for y in range(lines):
            smoothed = _convolve(window, x * _PLANE + (SIDE + y) * _ROW + z, y_step, -y_step, passes, 1)
            store(along_y, (x * SIDE + y) * SIDE, smoothed)
    for line in range(planes * lines):
        store(sheets, line * _ROW + z, _convolve(along_y, (SIDE * SIDE + line) * SIDE, x_step, -x_step, passes, 0))


@inlined
def _across_at_once(
    window: np.ndarray,
    planes: int,
    lines: int,
    z: int,
    offsets: np.ndarray,
    weights: np.ndarray,
    folded: np.ndarray,
    sheets: np.ndarray,
) -> None:
    """For any kernel: a sheet for each distance along z."""
    for line in range(planes * lines):
        at = (SIDE + line // SIDE) * _PLANE + (SIDE + line % SIDE) * _ROW + z
        for offset in range(len(offsets)):
            dx, dy = offsets[offset, 0] * _PLANE, offsets[offset, 1] * _ROW
            mirrored = load(window, at - dx - dy) + load(window, at - dx + dy)
            store(folded, offset * SIDE, mirrored + (load(window, at + dx - dy) + load(window, at + dx + dy)))
        for sheet in range(REACH + 1):
            total = line_of(0, np.float32)
            for offset in range(len(offsets)):
                if not weights[sheet, offset]:
                    break
                total += load(folded, offset * SIDE) * weights[sheet, offset]
            store(sheets, sheet * _SHEET + line * _ROW + z, total)
