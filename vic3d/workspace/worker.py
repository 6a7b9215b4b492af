"""A thread on which, for each kind of request, only the newest is worked out."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")

Deliver = Callable[[Callable[[], None]], None]
"""Called on the worker's thread, to have something done on the owner's."""


class SupersededError(Exception):
    """The work is no longer wanted."""


@dataclass(frozen=True)
class _Request:
    work: Callable[[], Any]
    done: Callable[[Any], None]
    failed: Callable[[Exception], None]


class Worker:
    """Only `work` runs on the thread. `done` and `failed` are delivered to the owner, in order."""

    def __init__(self, deliver: Deliver, name: str) -> None:
        self._deliver, self._changed = deliver, threading.Condition()
        self._waiting: dict[Hashable, _Request] = {}
        self._running: Hashable = None
        self._unanswered, self.closed = 0, False
        # A daemon, so that closing the window never waits for a computation.
        self._thread = threading.Thread(target=self._serve, name=f"vic3d-{name}", daemon=True)
        self._thread.start()

    @property
    def idle(self) -> bool:
        """Whether every request has been answered or replaced, or never will be."""
        return self.closed or not self._unanswered

    @property
    def resting(self) -> bool:
        """Whether the thread is outside any work, which it may not be even after `close`."""
        return self._running is None

    def submit(
        self, kind: Hashable, work: Callable[[], T], done: Callable[[T], None], failed: Callable[[Exception], None]
    ) -> None:
        """Take the place of any request of this kind that has not started."""
        with self._changed:
            self._unanswered += kind not in self._waiting
            self._waiting[kind] = _Request(work, done, failed)
            self._changed.notify()

    def check(self) -> None:
        """For long work to call now and then: it ends the work if a newer request of its kind is waiting."""
        if self.closed or (self._running in self._waiting and threading.current_thread() is self._thread):
            raise SupersededError

    def close(self) -> None:
        with self._changed:
            self.closed = True
            self._changed.notify()

    def _serve(self) -> None:
        while self._serve_one():
            pass

    def _serve_one(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self.closed)
            if self.closed:
                return False
            self._running = next(iter(self._waiting))
            request = self._waiting.pop(self._running)
        reply: Callable[[], None] | None
        try:
            reply = partial(request.done, request.work())
        except SupersededError:
            reply = None
        except Exception as error:
            reply = partial(request.failed, error)
        with self._changed:
            self._running = None
            if not self.closed:
                self._deliver(partial(self._answer, reply))
        return True

    def _answer(self, reply: Callable[[], None] | None) -> None:
        self._unanswered -= 1
        if reply and not self.closed:
            reply()
