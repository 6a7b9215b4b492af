"""From counts to heights: which bricks can matter, and the stencil applied to them."""

import numpy as np

from vic3d.core.bricks import AROUND, SIDE, Bricks, empty_index, enter, steps_around
from vic3d.core.counts import PITCH, Counts
from vic3d.core.stencil import REACH, TAPS, Stencil
from vic3d.core.threads import BRICKS_WORTH_A_THREAD, compiled, in_parts, inlined

_PLANE = PITCH * PITCH
_WINDOW = PITCH * _PLANE


def bricks_reaching(floor: float, counts: Counts, stencil: Stencil) -> Bricks:
    """Every brick with a corner of a cell in which the height may reach `floor`.

    A brick's counts add at most their sum times the stencil's weight at the gap between their box and another brick.
    """
    dimensions = counts.bricks.dimensions
    falloff = np.zeros((2 * SIDE,) * 3, np.float32)
    falloff[: REACH + 1, : REACH + 1, : REACH + 1] = stencil.weights[REACH:, REACH:, REACH:]
    arguments = counts.bricks.positions, counts.starts, counts.codes, counts.rounded, steps_around(dimensions), falloff
    room = 3 * len(counts.bricks) + len(AROUND)
    while len((found := _bounds(*arguments, room))[1]) > room:
        room *= 3
    positions, bounds = found
    # The margin covers rounding in the float32 sums.
    return Bricks.gather(positions[bounds >= floor * 0.999], dimensions)[0]


def smooth(counts: Counts, stencil: Stencil, positions: np.ndarray) -> np.ndarray:
    """The heights at the nodes of the bricks at some positions, with the empty last row."""
    dimensions = counts.bricks.dimensions
    heights = np.zeros((len(positions) + 1, SIDE**dimensions), np.float32)
    sources = counts.bricks.around(positions), counts.starts, counts.codes, counts.rounded
    in_parts(_smooth, len(positions), BRICKS_WORTH_A_THREAD, *sources, stencil.weights, stencil.passes, heights)
    return heights


@inlined
def _gap(step: int, low: int, high: int) -> int:
    """Cells between nodes low..high of a brick and the brick a step away, taken one node wider on each side."""
    return max(0, step * SIDE - 1 - high, low - (step + 1) * SIDE)


@compiled
def _bounds(
    positions: np.ndarray,
    starts: np.ndarray,
    codes: np.ndarray,
    amounts: np.ndarray,
    steps: np.ndarray,
    falloff: np.ndarray,
    room: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The bricks that the counts reach, and a bound on each one's height. Gives up on finding more than `room`."""
    most = room + len(AROUND)
    index, reached, bounds, count = empty_index(most), np.empty((most, 3), np.int32), np.zeros(most), 0
    for brick in range(len(positions)):
        total, x0, y0, z0, x1, y1, z1 = 0.0, SIDE, SIDE, SIDE, 0, 0, 0
        for entry in range(starts[brick], starts[brick + 1]):
            x, y, z = codes[entry] // _PLANE, codes[entry] // PITCH % PITCH, codes[entry] % PITCH
            x0, y0, z0, x1, y1, z1 = min(x0, x), min(y0, y), min(z0, z), max(x1, x), max(y1, y), max(z1, z)
            total += amounts[entry]
        for step in steps:
            dx, dy, dz = AROUND[step, 0], AROUND[step, 1], AROUND[step, 2]
            bound = total * falloff[_gap(dx, x0, x1), _gap(dy, y0, y1), _gap(dz, z0, z1)]
            if bound > 0:
                x, y, z = positions[brick, 0] + dx, positions[brick, 1] + dy, positions[brick, 2] + dz
                number = enter(index, x, y, z, count)
                if number == count:
                    reached[count, 0], reached[count, 1], reached[count, 2] = x, y, z
                    count += 1
                bounds[number] += bound
        if count > room:
            break
    return reached[:count], bounds[:count]


@inlined
def _convolve(source: np.ndarray, at: int, stride: int, taps: np.ndarray, target: np.ndarray, length: int) -> None:
    """Add a run of `source`, starting at `at` and convolved along `stride`, to the start of `target`.

    The run covers whole lines of the window, margins included: one long loop on unsigned indices is what vectorises.
    """
    first, step = np.uint64(at - REACH * stride), np.uint64(stride)
    for node in range(np.uint64(length)):
        total = target[node]
        for tap in range(np.uint64(TAPS)):
            total += taps[tap] * source[first + node + tap * step]
        target[node] = total


@compiled
def _smooth(
    start: int,
    stop: int,
    around: np.ndarray,
    starts: np.ndarray,
    codes: np.ndarray,
    amounts: np.ndarray,
    weights: np.ndarray,
    passes: np.ndarray,
    heights: np.ndarray,
) -> None:
    planes, lines = max(1, heights.shape[1] // 64), min(SIDE, heights.shape[1] // SIDE)
    margin, run = (REACH if planes > 1 else 0), lines * PITCH
    window = np.zeros(_WINDOW, np.float32)
    first, second, result = np.zeros(_PLANE, np.float32), np.zeros(_PLANE, np.float32), np.zeros(run, np.float32)
    wide = run + 2 * REACH * PITCH
    for brick in range(start, stop):
        window[(SIDE - margin) * _PLANE : (SIDE + planes + margin) * _PLANE] = 0
        for step in range(len(AROUND)):
            source = around[brick, step]
            if source >= 0:
                corner = np.uint64(SIDE * (step // 9 * _PLANE + step // 3 % 3 * PITCH + step % 3))
                for entry in range(np.uint64(starts[source]), np.uint64(starts[source + 1])):
                    window[corner + codes[entry]] += amounts[entry]
        for x in range(planes):
            at = (SIDE + x) * _PLANE + SIDE * PITCH
            result[:] = 0
            if len(passes):
                first[:wide], second[: run + PITCH] = 0, 0
                _convolve(window, at - REACH * PITCH, _PLANE, passes[0], first, wide)
                _convolve(first, REACH * PITCH, PITCH, passes[1], second, run)
                _convolve(second, SIDE, 1, passes[2], result, run)
            else:
                for dx in range(TAPS):
                    for dy in range(TAPS):
                        if weights[dx, dy, REACH] > 0:
                            line = at + (dx - REACH) * _PLANE + (dy - REACH) * PITCH + SIDE
                            _convolve(window, line, 1, weights[dx, dy], result, run)
            for y in range(lines):
                for z in range(SIDE):
                    heights[brick, 64 * x + 8 * y + z] = result[y * PITCH + z]
