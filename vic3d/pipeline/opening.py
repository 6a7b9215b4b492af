"""A source as a `Runner`: held in memory if it is small enough, and otherwise streamed or spread over Dask."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from vic3d.pipeline.chunks import Chunks, Streamed
from vic3d.pipeline.runner import Runner, silent
from vic3d.readers import estimate_rows, pieces, read, stream
from vic3d.readers.chunked import files_of
from vic3d.recipe import Source
from vic3d.table import Table

MOST_ROWS_HELD = 10_000_000
MOST_BYTES_HELD = 2 << 30
"""Of the files on disk."""
_CHUNK_ROWS = 1_000_000
_CHUNK_BYTES = 64 << 20
_SAMPLE_ROWS = 500_000


def open_source(
    source: Source, report: Callable[[str], None] = silent, streamed: bool | None = None, distributed: bool = False
) -> Runner:
    """`streamed` overrules the choice by size; `distributed` gives the chunks to the current Dask scheduler."""
    report("Reading the table")
    rows = estimate_rows(source)
    size = (
        sum(file.stat().st_size for file in files_of(Path(source.location).expanduser()))
        if rows and source.location != "-"
        else 0
    )
    if streamed is None:
        streamed = rows is not None and (rows > MOST_ROWS_HELD or size > MOST_BYTES_HELD)
    if not (streamed or distributed):
        return Runner(read(source), report=report)
    chunk_rows = int(np.clip(_CHUNK_BYTES * (rows or 0) // max(size, 1), 1000, _CHUNK_ROWS)) if rows else _CHUNK_ROWS
    if distributed:
        from vic3d.pipeline.distributed import Distributed

        chunks: Chunks[Table] = Distributed.of_loaders(partial(pieces, source, chunk_rows))
    else:
        chunks = Streamed(partial(stream, source, chunk_rows))
    return Runner(sample_of(chunks, min(_SAMPLE_ROWS, chunk_rows)), chunks, report)


def sample_of(chunks: Chunks[Table], size: int = _SAMPLE_ROWS) -> Table:
    """Between `size` / 2 and `size` rows, drawn evenly from all chunks in one pass; all of them if they are fewer."""
    held: list[tuple[Table, np.ndarray]] = []
    share, random = 1.0, np.random.default_rng(0)
    for part, part_share in chunks.map(partial(_thinned, size)):
        share = min(share, part_share)
        held.append(_below(share, part, random.uniform(0, part_share, len(part))))
        while sum(len(table) for table, _ in held) > size:
            share /= 2
            held = [_below(share, *part) for part in held]
    tables = [_below(share, *part)[0] for part in held]
    cells, values = (pa.concat_tables(getattr(table, name) for table in tables) for name in ("cells", "values"))
    return replace(tables[0], cells=cells.combine_chunks(), values=values.combine_chunks())


def _thinned(size: int, chunk: Table) -> tuple[Table, float]:
    """A chunk cut down where it lies, so that a large one need not be sent; and the share of it that is left."""
    if len(chunk) <= size:
        return chunk, 1.0
    share = size / len(chunk)
    return _below(share, chunk, np.random.default_rng(len(chunk)).random(len(chunk)))[0], share


def _below(share: float, table: Table, lots: np.ndarray) -> tuple[Table, np.ndarray]:
    kept = np.flatnonzero(lots < share)
    return table.take(kept), lots[kept]
