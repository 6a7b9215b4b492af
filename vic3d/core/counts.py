"""Rows binned to the grid's nodes, as integers, so that chunks add up exactly in any order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vic3d.core.bricks import SIDE, Bricks
from vic3d.core.grid import TICKS, Located, unpack
from vic3d.core.threads import BRICKS_WORTH_A_THREAD, compiled, in_parts, inlined

PITCH = 25
"""A node's code is (x * PITCH + y) * PITCH + z: its offset in the window of three bricks a side that is smoothed."""
_CODES = (SIDE + 1) * PITCH * PITCH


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
        starts, ticks, quanta = _group(located.brick, len(located.bricks), located.ticks, quanta)
        parts = in_parts(_bin, len(located.bricks), BRICKS_WORTH_A_THREAD, starts, ticks, quanta)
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
        grouped = _group(brick, len(bricks), codes, np.concatenate([chunk.amounts for chunk in chunks]))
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

    @cached_property
    def rounded(self) -> np.ndarray:
        """The amounts as float32, for smoothing."""
        return self.amounts.astype(np.float32)

    def node_positions(self) -> np.ndarray:
        """(entries, 3) positions in cells."""
        corners = np.repeat(self.bricks.positions.astype(np.int64) * SIDE, np.diff(self.starts), axis=0)
        return corners + np.column_stack(np.unravel_index(self.codes, (PITCH,) * 3))


@compiled
def _group(
    brick: np.ndarray, bricks: int, places: np.ndarray, amounts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Counting sort by brick, dropping brick -1. A single amount stands for all."""
    starts = np.zeros(bricks + 2, np.int64)
    for row in range(len(brick)):
        if brick[row] >= 0:
            starts[brick[row] + 2] += 1
    for slot in range(2, len(starts)):
        starts[slot] += starts[slot - 1]
    grouped_places, grouped_amounts = np.empty_like(places), amounts.copy()
    for row in range(len(brick)):
        if brick[row] >= 0:
            slot = starts[brick[row] + 1]
            starts[brick[row] + 1] += 1
            grouped_places[slot] = places[row]
            if len(amounts) > 1:
                grouped_amounts[slot] = amounts[row]
    return starts[:-1], grouped_places, grouped_amounts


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
    for entry in range(start, stop):
        amounts[entry] = sums[codes[entry]]
        sums[codes[entry]] = 0


@compiled
def _bin(start: int, stop: int, starts: np.ndarray, ticks: np.ndarray, quanta: np.ndarray) -> tuple[np.ndarray, ...]:
    room = min(8 * (starts[stop] - starts[start]), 729 * (stop - start)) + 1
    lengths, codes, amounts = np.empty(stop - start, np.int64), np.empty(room, np.uint16), np.empty(room, np.int64)
    sums, count = np.zeros(_CODES, np.int64), 0
    for brick in range(start, stop):
        first = count
        for row in range(starts[brick], starts[brick + 1]):
            x, y, z, u, v, w = unpack(np.int64(ticks[row]))
            weight = quanta[row if len(quanta) > 1 else 0]
            for dx in range(2):
                for dy in range(2):
                    share = weight * (u if dx else TICKS - u) * (v if dy else TICKS - v)
                    code = ((x + dx) * PITCH + y + dy) * PITCH + z
                    count = _deposit(sums, codes, count, code, share * (TICKS - w))
                    count = _deposit(sums, codes, count, code + 1, share * w)
        _collect(sums, codes, amounts, first, count)
        lengths[brick - start] = count - first
    return lengths, codes[:count], amounts[:count]


@compiled
def _add(start: int, stop: int, starts: np.ndarray, places: np.ndarray, parts: np.ndarray) -> tuple[np.ndarray, ...]:
    room = starts[stop] - starts[start] + 1
    lengths, codes, amounts = np.empty(stop - start, np.int64), np.empty(room, np.uint16), np.empty(room, np.int64)
    sums, count = np.zeros(_CODES, np.int64), 0
    for brick in range(start, stop):
        first = count
        for entry in range(starts[brick], starts[brick + 1]):
            count = _deposit(sums, codes, count, places[entry], parts[entry])
        _collect(sums, codes, amounts, first, count)
        lengths[brick - start] = count - first
    return lengths, codes[:count], amounts[:count]
