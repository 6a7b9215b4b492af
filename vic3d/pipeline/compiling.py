"""Telling the user why the first run is slow."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from numba.core import event

from vic3d.core.threads import can_cache

COMPILING = "The first run after installing compiles vic3d's loops, which may take a minute. Later runs start at once."
COMPILING_ALWAYS = (
    "vic3d compiles its loops on every run, since it has no folder to keep them in. Set NUMBA_CACHE_DIR to one that "
    "you may write to."
)


def announcing_compilation(
    say: Callable[[str], None], check: Callable[[], None] = lambda: None
) -> AbstractContextManager[Any]:
    """Within the block, say so once if numba finds something missing from its cache. `check` may raise to stop it."""
    said = threading.Event()

    class Listener(event.Listener):
        def on_start(self, _: Any) -> None:
            check()
            if not said.is_set():
                said.set()
                say(COMPILING if can_cache() else COMPILING_ALWAYS)

        def on_end(self, _: Any) -> None:
            pass

    return event.install_listener("numba:compile", Listener())
