"""Stopping cleanly on Ctrl-C or a request to end."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_asked = threading.Event()


@contextmanager
def stoppable() -> Iterator[None]:
    """Within the block, both signals raise `KeyboardInterrupt`, so that drafts are removed on the way out."""

    def stop(*_: Any) -> None:
        _asked.set()
        raise KeyboardInterrupt

    def unraisable(event: Any) -> None:
        if not _asked.is_set():
            usual_hook(event)

    usual = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    usual_hook, sys.unraisablehook = sys.unraisablehook, unraisable
    try:
        yield
    except Exception:
        # Compiled code turns an interrupt into an error of its own.
        stop_if_asked()
        raise
    finally:
        _asked.clear()
        sys.unraisablehook = usual_hook
        for number, handler in usual.items():
            signal.signal(number, handler)


def stop_if_asked() -> None:
    """An interrupt that comes while the compiler calls back into Python is lost there, so stages ask again."""
    if _asked.is_set():
        raise KeyboardInterrupt
