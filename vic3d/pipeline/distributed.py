"""Chunks on Dask. Only what a pass makes of each chunk comes back: its totals, sample, counts, sizes or labels."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from vic3d.errors import UserError
from vic3d.pipeline.chunks import Chunks
from vic3d.readers.frames import from_partition, long_integers_in
from vic3d.readers.sources import Sent
from vic3d.table import Table

try:
    import dask
    from distributed import Client, KilledWorker, get_client
    from distributed.comm import CommClosedError
except ImportError:
    raise UserError('This needs Dask. In vic3d\'s folder, run: pip install ".[dask]"') from None

T = TypeVar("T")
U = TypeVar("U")

_TASKS_A_THREAD = 2


@dataclass(frozen=True, eq=False)
class Distributed(Chunks[T]):
    """Each pass is a task per chunk. Nothing is kept between passes, so a lost worker loses only its own tasks."""

    batches: Callable[[], Iterable[list[Any]]]
    """Gives a `dask.delayed` for each chunk, in the groups that are handed to the scheduler together."""

    @staticmethod
    def of_loaders(loaders: Callable[[], Iterable[Callable[[], Table]]]) -> "Distributed[Table]":
        def batches() -> Iterator[list[Any]]:
            rest = iter(loaders())
            for first in rest:
                # Chunks that are read here are in this process's memory until they are sent, so they go one by one.
                others = () if isinstance(first, Sent) else islice(rest, _batch_size() - 1)
                yield [_opaque(load)() for load in (first, *others)]

        return Distributed(batches)

    @staticmethod
    def of_frame(frame: Any) -> "Distributed[Table]":
        """A Dask DataFrame, a partition to a chunk."""
        tasks = list(map(_opaque(partial(from_partition, identifiers=long_integers_in(frame))), frame.to_delayed()))

        def batches() -> list[list[Any]]:
            size = _batch_size()
            return [tasks[first : first + size] for first in range(0, len(tasks), size)]

        return Distributed(batches)

    def map(self, function: Callable[[T], U]) -> Chunks[U]:
        return Distributed(lambda: (list(map(_opaque(function), batch)) for batch in self.batches()))

    def __iter__(self) -> Iterator[T]:
        if (client := _client()) is None:
            for batch in self.batches():
                yield from dask.compute(*batch)
            return
        try:
            yield from _gathered(client, self.batches())
        except KilledWorker:
            raise UserError("A chunk has ended several Dask workers in turn. They may need more memory.") from None
        except ModuleNotFoundError as error:
            raise UserError(f"The Dask workers need vic3d installed as it is here: {error}.") from None
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
                raise
            raise UserError("The Dask scheduler has gone, or has cancelled the work.") from None


def connect(address: str) -> Client:
    """A client of a running scheduler, which serves all Dask work for as long as it is open."""
    before = dask.config.get("scheduler", None)
    try:
        return Client(address, timeout=10)
    except (OSError, ValueError) as error:
        # A client makes itself Dask's default before it connects, and leaves that so when it fails.
        dask.config.set(scheduler=before)
        raise UserError(f"Cannot reach a Dask scheduler at {address}: {error}") from None


def lazily(frame: Any, function: Callable[[Table], np.ndarray]) -> Any:
    """A function of a table's rows, for a Dask DataFrame: a Dask Series with its index, or a DataFrame if 2-D."""
    each = partial(_of_partition, function)
    return frame.map_partitions(_call_on, dask.delayed([each], traverse=False), meta=each(frame._meta))


def _of_partition(function: Callable[[Table], np.ndarray], partition: Any) -> Any:
    import pandas as pd

    values = function(from_partition(partition))
    return (pd.Series if values.ndim == 1 else pd.DataFrame)(values, partition.index)


def _gathered(client: Client, batches: Iterable[list[Any]]) -> Iterator[Any]:
    """Outcomes wait on the workers and are fetched one at a time, with enough tasks given ahead to keep all busy."""
    waiting: deque[Any] = deque()
    for batch in batches:
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            waiting += client.compute(batch)
        for _ in range(len(waiting) - _batch_size()):
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def _opaque(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function as a task of its own, so that the field that it carries is not sent with every chunk."""
    held = dask.delayed([function], traverse=False)
    return lambda *arguments: dask.delayed(_call)(held, *arguments)


def _call(held: list[Callable[..., T]], *arguments: Any) -> T:
    return held[0](*arguments)


def _call_on(partition: Any, held: list[Callable[[Any], T]]) -> T:
    return held[0](partition)


def _client() -> Client | None:
    """None without a cluster, when Dask's own threads do the work."""
    try:
        return get_client()
    except ValueError:
        return None


def _batch_size() -> int:
    client = _client()
    return _TASKS_A_THREAD * max(1, sum(client.nthreads().values()) if client else pa.cpu_count())
