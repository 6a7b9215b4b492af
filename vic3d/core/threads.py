"""Running compiled loops on every core.

The loops release the GIL and run on a plain thread pool, because numba's own parallel loops abort the process when two
of the user's threads enter them at once.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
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


inlined: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.njit(inline="always", error_model="numpy")

CORES: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
ROWS_WORTH_A_THREAD = 30_000
BRICKS_WORTH_A_THREAD = 100


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool per process, since a forked child inherits the pool but not its threads."""
    return ThreadPoolExecutor(CORES, thread_name_prefix="vic3d-core")


def in_parts(loop: Callable[..., T], count: int, smallest: int, *arguments: Any) -> list[T]:
    """Call `loop(start, stop, *arguments)` on parts of `range(count)` at once, none smaller than `smallest`."""
    parts = max(1, min(CORES, count // smallest))
    first, *others = pairwise(count * part // parts for part in range(parts + 1))
    running = [_pool(os.getpid()).submit(loop, *span, *arguments) for span in others]
    return [loop(*first, *arguments), *(part.result() for part in running)]
