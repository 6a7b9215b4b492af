"""A table's rows in pieces. Every pass over them is a `map`, so that one engine serves any size of table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Protocol, TypeVar, runtime_checkable

T = TypeVar("T")
U = TypeVar("U")
T_co = TypeVar("T_co", covariant=True)


@runtime_checkable
class Chunks(Protocol[T_co]):
    """At least one chunk, always in the same order."""

    def map(self, function: Callable[[T_co], U]) -> "Chunks[U]": ...

    def __iter__(self) -> Iterator[T_co]: ...


@dataclass(frozen=True, eq=False)
class Held(Chunks[T]):
    """In memory: each step is done once and kept."""

    items: Sequence[T]

    def map(self, function: Callable[[T], U]) -> Chunks[U]:
        return Held([function(item) for item in self.items])

    def __iter__(self) -> Iterator[T]:
        return iter(self.items)


@dataclass(frozen=True, eq=False)
class Streamed(Chunks[T]):
    """Too large to hold: each pass starts again from the source."""

    start: Callable[[], Iterable[T]]

    def map(self, function: Callable[[T], U]) -> Chunks[U]:
        return Streamed(lambda: map(function, self.start()))

    def __iter__(self) -> Iterator[T]:
        return iter(self.start())


def each(function: Callable[[T], U], chunks: Iterable[T]) -> Iterable[U]:
    """A function of each chunk, worked out where the chunk is."""
    return chunks.map(function) if isinstance(chunks, Chunks) else map(function, chunks)


def ahead(chunks: Iterable[T]) -> Iterator[T]:
    """The same chunks, each made on another thread while the one before it is in use."""
    wrapped = ([chunk] for chunk in chunks)
    with ThreadPoolExecutor(1, thread_name_prefix="vic3d-ahead") as pool:
        coming: Future[list[T]] = pool.submit(next, wrapped, [])
        while made := coming.result():
            coming = pool.submit(next, wrapped, [])
            yield made.pop()


def total(chunks: Chunks[T], add: Callable[[list[T]], T]) -> T:
    """The sum of all chunks, holding only a few at a time."""
    held: list[T] = []
    for chunk in chunks:
        held.append(chunk)
        if len(held) > 4:
            held = [add(held)]
    return add(held)
