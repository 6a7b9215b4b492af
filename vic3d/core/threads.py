"""Running compiled loops on every core.

The loops release the GIL and run on a plain thread pool, because numba's own parallel loops abort the process when two
of the user's threads enter them at once.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from itertools import pairwise
from typing import Any, TypeVar

import numba

T = TypeVar("T")


def compiled(function: Callable[..., T], **options: Any) -> Callable[..., T]:
    """Compiled code passes integers of every width for `int`, so the arguments of its functions go unchecked."""
    return numba.njit(function, cache=can_cache(), nogil=True, error_model="numpy", **options)


@cache
def can_cache() -> bool:
    """numba tries NUMBA_CACHE_DIR, the package's folder and the user's cache, and raises if it can write to none."""
    try:
        numba.njit(lambda: None, cache=True)
    except RuntimeError:
        return False
    return True


inlined: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.njit(forceinline=True, error_model="numpy")

CORES: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
ROWS_WORTH_A_THREAD = 30_000
BRICKS_WORTH_A_THREAD = 200
_PARTS_A_CORE = 3
"""More than one, since parts of one size may differ in their work."""


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool per process, since a forked child inherits the pool but not its threads."""
    return ThreadPoolExecutor(CORES, thread_name_prefix="vic3d-core")


def in_parts(loop: Callable[..., T], count: int, smallest: int, *arguments: Any) -> list[T]:
    """Call `loop(start, stop, *arguments)` on parts of `range(count)` at once, none smaller than `smallest`."""
    parts = max(1, min(_PARTS_A_CORE * CORES, count // smallest))
    spans = pairwise(count * part // parts for part in range(parts + 1))
    return at_once([partial(loop, *span, *arguments) for span in spans])


def at_once(jobs: Sequence[Callable[[], T]]) -> list[T]:
    """Each thread takes the next job when it is free. The caller is one of them, so a busy pool holds nothing up."""
    waiting, done = iter(list(enumerate(jobs))), {}

    def work() -> None:
        for number, job in waiting:
            done[number] = job()

    helping = [_pool(os.getpid()).submit(work) for _ in range(min(CORES, len(jobs)) - 1)]
    work()
    for helper in helping:
        if not helper.cancel():
            helper.result()
    return [done[number] for number in range(len(jobs))]
