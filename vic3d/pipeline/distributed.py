"""Chunks on Dask. Only what a pass makes of each chunk comes back: its totals, sample, counts or sizes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from vic3d.errors import UserError
from vic3d.pipeline.chunks import Chunks
from vic3d.readers import from_frame
from vic3d.table import Table

try:
    import dask
    from distributed import Client, get_client
except ImportError:
    raise UserError('This needs Dask. In vic3d\'s folder, run: pip install ".[dask]"') from None

T = TypeVar("T")
U = TypeVar("U")

_TASKS_A_THREAD = 4


@dataclass(frozen=True, eq=False)
class Distributed(Chunks[T]):
    """Each pass is a task per chunk. Nothing is kept between passes, so a lost worker loses only its running tasks."""

    tasks: Callable[[], Iterable[Any]]
    """Gives a `dask.delayed` for each chunk."""

    @staticmethod
    def of_loaders(loaders: Callable[[], Iterable[Callable[[], Table]]]) -> "Distributed[Table]":
        return Distributed(lambda: (_opaque(load)() for load in loaders()))

    @staticmethod
    def of_frame(frame: Any) -> "Distributed[Table]":
        """A Dask DataFrame, a partition to a chunk."""
        partitions = frame.to_delayed()
        return Distributed(lambda: map(dask.delayed(from_frame), partitions))

    def map(self, function: Callable[[T], U]) -> Chunks[U]:
        return Distributed(lambda: map(_opaque(function), self.tasks()))

    def __iter__(self) -> Iterator[T]:
        """A batch at a time, so that the outcomes waiting to be added up stay few."""
        tasks = iter(self.tasks())
        while batch := list(islice(tasks, _TASKS_A_THREAD * _threads())):
            yield from dask.compute(*batch)


def connect(address: str) -> Client:
    """A client of a running scheduler, which serves all Dask work for as long as it is open."""
    try:
        return Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot reach a Dask scheduler at {address}: {error}") from None


def _opaque(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function as a task of its own, so that the field that it carries is sent once and not with every chunk."""
    held = dask.delayed([function], traverse=False)
    return lambda *arguments: dask.delayed(_call)(held, *arguments)


def _call(held: list[Callable[..., T]], *arguments: Any) -> T:
    return held[0](*arguments)


def _threads() -> int:
    try:
        return max(1, sum(get_client().nthreads().values()))
    except ValueError:  # No cluster: Dask's own threads.
        return 1
