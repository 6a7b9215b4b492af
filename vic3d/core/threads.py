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

# Compiled code passes integers of every width for `int`, so the arguments of its functions go unchecked.
compiled: Callable[[Callable[..., T]], Callable[..., T]] = numba.njit(cache=True, nogil=True, error_model="numpy")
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
