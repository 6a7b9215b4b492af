"""Which bricks can matter: those in which a bound on the height reaches the floor."""

from functools import cache

import numpy as np

from vic3d.core.bricks import AROUND, SIDE, Bricks, empty_index, enter, steps_around
from vic3d.core.counts import NODES, Counts
from vic3d.core.lines import LANES, line_of, load, store
from vic3d.core.stencil import REACH, Stencil
from vic3d.core.threads import BRICKS_WORTH_A_THREAD, compiled, in_parts

_STEPS = 4 * LANES
"""The 27 of AROUND, in whole lines."""
_SLIGHT = 0.005
"""What one brick adds to another is not listed below this share of the floor, but taken to be that much."""


def bricks_reaching(floor: float, counts: Counts, stencil: Stencil) -> Bricks:
    """Every brick with a corner of a cell in which the height may reach `floor`."""
    bricks = counts.bricks
    given = np.empty((len(bricks), _STEPS), np.float32)
    sources = counts.starts, counts.codes, counts.amounts, _most_given(stencil)
    in_parts(_give, len(bricks), 2 * BRICKS_WORTH_A_THREAD, *sources, given)
    listed = np.flatnonzero(given > np.float32(_SLIGHT * floor))
    positions, bounds = _receive(bricks.positions, given.reshape(-1), listed)
    # One more slight share covers rounding in the float32 sums.
    return Bricks.gather(positions[bounds >= floor * (1 - (len(AROUND) + 1) * _SLIGHT)], bricks.dimensions)[0]


@cache
def _most_given(stencil: Stencil) -> np.ndarray:
    """For each node's code and each brick around, taken one node wider: the stencil's weight at the gap between."""
    steps = steps_around(stencil.dimensions)
    low, nodes = AROUND[steps] * SIDE - 1, np.flatnonzero((NODES <= SIDE).all(axis=1))
    gaps = np.maximum(low - NODES[nodes, None], NODES[nodes, None] - (low + SIDE + 1)).clip(0, REACH + 1)
    table = np.zeros((len(NODES), _STEPS), np.float32)
    table[np.ix_(nodes, steps)] = np.pad(stencil.weights[REACH:, REACH:, REACH:], (0, 1))[*np.moveaxis(gaps, 2, 0)]
    return table


@compiled
def _give(
    start: int,
    stop: int,
    starts: np.ndarray,
    codes: np.ndarray,
    amounts: np.ndarray,
    most: np.ndarray,
    given: np.ndarray,
) -> None:
    """The most that each brick's counts add to any height in each brick around it."""
    for brick in range(start, stop):
        for step in range(0, _STEPS, LANES):
            total = line_of(0, np.float32)
            for entry in range(np.uint64(starts[brick]), np.uint64(starts[brick + 1])):
                total += load(most, np.int64(codes[entry]) * _STEPS + step) * amounts[entry]
            store(given, brick * _STEPS + step, total)


@compiled
def _receive(positions: np.ndarray, given: np.ndarray, listed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bricks that are given something, and the sum that each is given."""
    index, reached, bounds = empty_index(len(listed)), np.empty((len(listed), 3), np.int32), np.empty(len(listed))
    count = 0
    for gift in listed:
        brick, step = gift // _STEPS, gift % _STEPS
        x, y = positions[brick, 0] + AROUND[step, 0], positions[brick, 1] + AROUND[step, 1]
        z = positions[brick, 2] + AROUND[step, 2]
        number = enter(index, x, y, z, count)
        if number == count:
            reached[count, 0], reached[count, 1], reached[count, 2], bounds[count] = x, y, z, 0
            count += 1
        bounds[number] += given[gift]
    return reached[:count], bounds[:count]
