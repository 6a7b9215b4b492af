"""Rows binned to the grid's nodes, as integers, so that chunks add up exactly in any order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vic3d.core.bricks import SIDE, Bricks
from vic3d.core.grid import TICKS, Located, unpack
from vic3d.core.lines import LANES, line_of, load, store
from vic3d.core.threads import BRICKS_WORTH_A_THREAD, CORES, ROWS_WORTH_A_THREAD, compiled, in_parts, inlined

PITCH = 25
"""A node's code is (x * PITCH + y) * PITCH + z. Saved models hold these codes."""
NODES = np.indices((SIDE + 1, PITCH, PITCH)).reshape(3, -1).T
"""The node that each code stands for."""
_CODES = len(NODES)
_CORNERS = np.indices((2, 2, 2)).reshape(3, -1)
_CORNER_CODES = [PITCH * PITCH, PITCH, 1] @ _CORNERS
_SHARES = np.where(_CORNERS[:, None], np.arange(TICKS)[:, None], TICKS - np.arange(TICKS)[:, None]).astype(np.int32)
"""(3, TICKS, 8): along each axis, for a row at each tick, the share of each corner of its cell."""


def quantum_for(total_weight: float) -> float:
    """The smallest weight that binning tells apart: a power of two that leaves the total room in an int64."""
    return float(2.0 ** (np.ceil(np.log2(total_weight)) - 40))


@dataclass(frozen=True, eq=False)
class Counts:
    """The weight at each node that has any, brick by brick.

    A row is shared among the corners of its cell, so a brick also lists nodes in the first layer of the next bricks.
    """

    bricks: Bricks
    starts: np.ndarray
    """Where each brick's entries begin, and one more for the end."""
    codes: np.ndarray
    amounts: np.ndarray
    """In units of quantum / TICKS³."""
    quantum: float

    @classmethod
    def of(cls, located: Located, weights: np.ndarray | None, quantum: float) -> "Counts":
        """Bin some rows linearly."""
        quanta = np.rint((np.ones(1) if weights is None else weights) / quantum).astype(np.int64)
        grouped = _grouped(located.brick, len(located.bricks), located.ticks, quanta)
        parts = in_parts(_bin, len(located.bricks), BRICKS_WORTH_A_THREAD, *grouped)
        return cls._join(located.bricks, parts, quantum)

    @classmethod
    def sum(cls, chunks: Sequence["Counts"]) -> "Counts":
        """The counts of all the chunks' rows together."""
        first = chunks[0]
        if len(chunks) == 1:
            return first
        positions = np.concatenate([chunk.bricks.positions for chunk in chunks])
        bricks, numbers = Bricks.gather(positions, first.bricks.dimensions)
        brick = np.repeat(numbers, np.concatenate([np.diff(chunk.starts) for chunk in chunks]))
        codes = np.concatenate([chunk.codes for chunk in chunks]).astype(np.uint32)
        grouped = _grouped(brick, len(bricks), codes, np.concatenate([chunk.amounts for chunk in chunks]))
        return cls._join(bricks, in_parts(_add, len(bricks), BRICKS_WORTH_A_THREAD, *grouped), first.quantum)

    @classmethod
    def _join(cls, bricks: Bricks, parts: list[tuple[np.ndarray, ...]], quantum: float) -> "Counts":
        lengths, codes, amounts = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        return cls(bricks, np.concatenate([[0], np.cumsum(lengths)]), codes, amounts, quantum)

    @property
    def unit(self) -> float:
        """The weight of an amount of 1."""
        return self.quantum / TICKS**3

    @cached_property
    def total(self) -> float:
        return float(self.amounts.sum()) * self.unit

    def node_positions(self) -> np.ndarray:
        """(entries, 3) positions in cells."""
        corners = np.repeat(self.bricks.positions.astype(np.int64) * SIDE, np.diff(self.starts), axis=0)
        return corners + NODES[self.codes]


def _grouped(
    brick: np.ndarray, bricks: int, places: np.ndarray, amounts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows in a few parts, each sorted by brick: (parts, bricks + 1) starts, then the places and the amounts.

    Brick -1 is dropped. A single amount stands for all.
    """
    sorted_places, sorted_amounts = np.empty_like(places), amounts.copy()
    smallest = max(4 * ROWS_WORTH_A_THREAD, bricks, len(brick) // CORES)
    starts = in_parts(_sort, len(brick), smallest, brick, bricks, places, amounts, sorted_places, sorted_amounts)
    return np.array(starts), sorted_places, sorted_amounts


@compiled
def _sort(
    start: int,
    stop: int,
    brick: np.ndarray,
    bricks: int,
    places: np.ndarray,
    amounts: np.ndarray,
    sorted_places: np.ndarray,
    sorted_amounts: np.ndarray,
) -> np.ndarray:
    starts = np.zeros(bricks + 3, np.uint64)
    starts[0] = start
    for row in range(np.uint64(start), np.uint64(stop)):
        starts[np.uint64(brick[row] + 2)] += np.uint64(1)
    for slot in range(1, len(starts)):
        starts[slot] += starts[slot - 1]
    for row in range(np.uint64(start), np.uint64(stop)):
        slot = starts[np.uint64(brick[row] + 1)]
        starts[np.uint64(brick[row] + 1)] += np.uint64(1)
        sorted_places[slot] = places[row]
        if len(amounts) > 1:
            sorted_amounts[slot] = amounts[row]
    return starts[:-2]


@inlined
def _rows_in(starts: np.ndarray, start: int, stop: int) -> int:
    rows = 0
    for part in range(len(starts)):
        rows += int(starts[part, stop] - starts[part, start])
    return rows


@inlined
def _deposit(sums: np.ndarray, codes: np.ndarray, count: int, code: int, amount: int) -> int:
    """Add to a node, listing it in `codes` if this is the first that it gets. Returns the length of the list."""
    node = np.uint64(code)
    codes[np.uint64(count)] = code
    count += (sums[node] == 0) & (amount != 0)
    sums[node] += amount
    return count


@inlined
def _collect(sums: np.ndarray, codes: np.ndarray, amounts: np.ndarray, start: int, stop: int) -> None:
    for entry in range(np.uint64(start), np.uint64(stop)):
        amounts[entry] = sums[codes[entry]]
        sums[codes[entry]] = 0


@compiled
def _bin(start: int, stop: int, starts: np.ndarray, ticks: np.ndarray, quanta: np.ndarray) -> tuple[np.ndarray, ...]:
    """A brick's rows are summed by cell, all eight corners at once, and then its cells by node."""
    room = min(8 * _rows_in(starts, start, stop), 729 * (stop - start)) + 1
    lengths, codes, amounts = np.empty(stop - start, np.int64), np.empty(room, np.uint16), np.empty(room, np.int64)
    corners, is_listed = np.zeros((SIDE**3, LANES), np.int64), np.zeros(SIDE**3, np.uint8)
    cells, sums, count = np.empty(SIDE**3 + 1, np.uint16), np.zeros(_CODES, np.int64), 0
    for brick in range(start, stop):
        first, listed = count, np.uint64(0)
        for part in range(len(starts)):
            for row in range(starts[part, brick], starts[part, brick + 1]):
                x, y, z, u, v, w = unpack(np.int64(ticks[row]))
                shares = load(_SHARES, LANES * u) * load(_SHARES, LANES * (TICKS + v))
                shares = line_of(shares * load(_SHARES, LANES * (2 * TICKS + w)), np.int64)
                cell, weight = 64 * x + 8 * y + z, quanta[row if len(quanta) > 1 else np.uint64(0)]
                store(corners, LANES * cell, load(corners, LANES * cell) + shares * weight)
                cells[listed] = cell
                listed, is_listed[np.uint64(cell)] = listed + np.uint64(1 - is_listed[np.uint64(cell)]), 1
        for cell in cells[:listed]:
            code = ((cell >> 6) * PITCH + (cell >> 3 & 7)) * PITCH + (cell & 7)
            for corner in range(LANES):
                count = _deposit(sums, codes, count, code + _CORNER_CODES[corner], corners[cell, corner])
            store(corners, LANES * cell, 0)
            is_listed[cell] = 0
        _collect(sums, codes, amounts, first, count)
        lengths[brick - start] = count - first
    return lengths, codes[:count], amounts[:count]


@compiled
def _add(start: int, stop: int, starts: np.ndarray, places: np.ndarray, parts: np.ndarray) -> tuple[np.ndarray, ...]:
    room = _rows_in(starts, start, stop) + 1
    lengths, codes, amounts = np.empty(stop - start, np.int64), np.empty(room, np.uint16), np.empty(room, np.int64)
    sums, count = np.zeros(_CODES, np.int64), 0
    for brick in range(start, stop):
        first = count
        for part in range(len(starts)):
            for entry in range(starts[part, brick], starts[part, brick + 1]):
                count = _deposit(sums, codes, count, places[entry], parts[entry])
        _collect(sums, codes, amounts, first, count)
        lengths[brick - start] = count - first
    return lengths, codes[:count], amounts[:count]
