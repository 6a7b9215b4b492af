"""A source as a `Runner`: held in memory if it is small enough, and otherwise streamed or spread over Dask."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from vic3d.pipeline.chunks import Chunks, Held, Streamed, ahead
from vic3d.pipeline.overview import sample_of
from vic3d.pipeline.runner import Runner, silent
from vic3d.readers import estimate_size, pieces, read, stream
from vic3d.readers.limits import Size
from vic3d.recipe import Source
from vic3d.table import Table

MOST_HELD = Size(rows=10_000_000, bytes=4 << 30)
CHUNK = Size(rows=1_000_000, bytes=96 << 20)
_FEWEST_CHUNK_ROWS = 1000
_SAMPLE_ROWS = 500_000

Watch = Callable[[Iterable[Any], int], Iterable[Any]]
"""Passes on the chunks of one pass, given about how many there are. It may show progress, or raise to stop."""


def _unwatched(chunks: Iterable[Any], count: int) -> Iterable[Any]:
    return chunks


@dataclass(frozen=True)
class Access:
    """How tables are gone through."""

    streamed: bool | None = None
    """Overrules the choice by size."""
    distributed: bool = False
    """Whether the chunks go to the current Dask scheduler."""
    watch: Watch = _unwatched

    def chunks(self, source: Source) -> Chunks[Table]:
        """`Held`, with the whole table as its one chunk, if that is small enough."""
        size = estimate_size(source)
        large = size is not None and (size.rows > MOST_HELD.rows or size.bytes > MOST_HELD.bytes)
        if not (self.distributed or (large if self.streamed is None else self.streamed)):
            return Held([read(source)])
        rows = _chunk_rows(size)
        count = math.ceil(size.rows / rows) if size else 1
        if not self.distributed:
            return Streamed(lambda: self.watch(ahead(stream(source, rows)), count))
        from vic3d.pipeline.distributed import Distributed

        return Distributed.of_loaders(lambda: self.watch(pieces(source, rows), count))

    def runner(self, source: Source, report: Callable[[str], None] = silent) -> Runner:
        report("Reading the table")
        chunks = self.chunks(source)
        if isinstance(chunks, Held):
            return Runner(chunks.items[0], report=report)
        return _sampled(chunks, estimate_size(source), report)


BY_SIZE = Access()


def open_source(source: Source, report: Callable[[str], None] = silent) -> Runner:
    return BY_SIZE.runner(source, report)


def open_dask_frame(frame: Any) -> Runner:
    from vic3d.pipeline.distributed import Distributed

    rows = len(frame)
    return _sampled(Distributed.of_frame(frame), Size.of_cells(rows, len(frame.columns)), silent)


def _sampled(chunks: Chunks[Table], size: Size | None, report: Callable[[str], None]) -> Runner:
    sample = sample_of(chunks, min(_SAMPLE_ROWS, _chunk_rows(size)), size.rows if size else None)
    return Runner(sample, chunks, report)


def _chunk_rows(size: Size | None) -> int:
    fitting = CHUNK.bytes * size.rows // size.bytes if size and size.bytes else CHUNK.rows
    return min(CHUNK.rows, max(_FEWEST_CHUNK_ROWS, fitting))
