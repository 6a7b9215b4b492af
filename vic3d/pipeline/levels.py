"""The common threshold that a step asks for, and a field that reaches down to it."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np

from vic3d.core.field_tree import FieldTree, floor_under
from vic3d.pipeline.chunks import Chunks, total
from vic3d.pipeline.clusters import Weighed
from vic3d.recipe import Level, Step

T = TypeVar("T")

_LEVEL_BITS = 42
"""The low bits dropped from a density, in floors, to bin it. That leaves steps of under a thousandth."""
_ONE = int(np.float64(1).view(np.int64) >> _LEVEL_BITS)


def deep_enough(
    step: Step,
    usual_floor: float,
    build: Callable[[float, int], tuple[FieldTree, Chunks[T]]],
    weighed: Callable[[T], Weighed],
) -> tuple[FieldTree, Chunks[T], float | None]:
    """A field with its floor under every threshold of a step, the chunks read in it, and the common threshold if any.

    `build` takes a floor and the number of the attempt, since a share to enclose may turn out to lie lower.
    """
    threshold = None if step.cut.threshold == "auto" else step.cut.threshold
    levels = [edit.threshold for edit in step.edits if isinstance(edit, Level)]
    floor = floor_under(min([threshold or usual_floor, *levels]), usual_floor)
    for attempt in range(12):
        field_tree, chunks = build(floor / 4**attempt, attempt)
        if step.cut.enclose is None:
            return field_tree, chunks, threshold
        wanted = step.cut.enclose * field_tree.field.counts.total
        if threshold := _enclosing_level(chunks.map(weighed), wanted, field_tree.field.floor):
            break
    return field_tree, chunks, threshold or field_tree.field.floor


def _enclosing_level(readings: Chunks[Weighed], wanted: float, floor: float) -> float | None:
    """The highest threshold that encloses rows of a `wanted` weight; None if it lies under the floor."""
    weights = total(readings.map(partial(_by_level, floor)), partial(np.sum, axis=0))
    enough = np.flatnonzero(np.cumsum(weights[::-1])[::-1] >= wanted * (1 - 1e-9))
    return floor * float(np.int64(_ONE + enough[-1] << _LEVEL_BITS).view(np.float64)) if len(enough) else None


def _by_level(floor: float, chunk: Weighed) -> np.ndarray:
    reading, weights = chunk
    above, levels = reading.density >= floor, 1 << 17
    level = np.minimum(((reading.density[above] / floor).view(np.int64) >> _LEVEL_BITS) - _ONE, levels - 1)
    return np.bincount(level, None if weights is None else weights[above], levels)
