"""A process that runs fits, so that one can be ended at any moment and its crash is only a message.

It is a fresh interpreter that runs `serve`, and never imports the caller's main module: scripts need no guard.
Requests and replies are pickles on its standard input and output.
"""

import contextlib
import importlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, ParamSpec, Self, TypeVar

from vic3d.errors import UserError

_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")

_LESS_MEMORY = "Try fewer rows or columns, or another method."
_START = "import sys; sys.path[:] = sys.argv[1:]; from vic3d.comparison.child import serve; serve({!r})"


class CancelledError(Exception):
    """The call was ended by `Child.cancel` or `Child.close`."""


class FitError(UserError):
    """The call failed, crashed or ran out of memory. A note on the exception holds the child's own account."""


class Child:
    """The process starts on first use, stays up between calls, and starts afresh after it has been ended.

    Calls take turns. `cancel` and `close` are for any thread.
    """

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._state = threading.Lock()
        self._process: _Process | None = None
        self._busy = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(
        self, function: Callable[_Arguments, _Value], *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> _Value:
        """Wait for an importable function's result. Raises its `UserError`, `FitError` or `CancelledError`."""
        return self.call_unless(threading.Event(), function, *args, **kwargs)

    def call_unless(
        self,
        unwanted: threading.Event,
        function: Callable[_Arguments, _Value],
        *args: _Arguments.args,
        **kwargs: _Arguments.kwargs,
    ) -> _Value:
        """As `call`, for one of a series: whoever sets `unwanted` and then cancels cannot fall between two calls."""
        with self._turn:
            with self._state:
                if unwanted.is_set():
                    raise CancelledError
                process, self._busy = self._started(), True
            try:
                value, error = process.ask((function, args, kwargs))
            finally:
                self._busy = False
        if error is not None:
            raise error
        return value

    def start(self, *modules: str) -> None:
        """Have the process start and import some modules, while the caller gets on with other work."""
        with self._state:
            self._started(*modules)

    def _started(self, *modules: str) -> "_Process":
        if self._process is None or not self._process.alive:
            self._process = _Process(modules)
        return self._process

    def cancel(self) -> None:
        """End the call under way, if there is one."""
        with self._state:
            if self._process and self._busy:
                self._process.cancel()

    def close(self) -> None:
        """End the call under way and the process."""
        with self._state:
            if self._process:
                self._process.cancel()
            self._process = None


class _Process:
    """One life of the child. It ends with this object, or with the interpreter."""

    def __init__(self, modules: tuple[str, ...]) -> None:
        self._cancelled = False
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._popen = subprocess.Popen(
            [sys.executable, "-X", "faulthandler", "-c", _START.format(modules), *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._release = weakref.finalize(self, _release, self._popen, self._log)

    @property
    def alive(self) -> bool:
        return not self._cancelled and self._popen.poll() is None

    def cancel(self) -> None:
        self._cancelled = True
        self._popen.kill()

    def ask(self, request: object) -> tuple[Any, Exception | None]:
        assert self._popen.stdin
        assert self._popen.stdout
        try:
            _send(request, self._popen.stdin)
            return pickle.load(self._popen.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            error = CancelledError() if self._cancelled else self._crash()
            self._release()
            return None, error
        except BaseException:
            # After Ctrl-C, say, the pipes hold half a message and the fit is no longer wanted.
            self._release()
            raise

    def _crash(self) -> FitError:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._popen.wait(5)
        if self._popen.returncode == -9:
            error = FitError(f"The system ended the method, most likely for lack of memory. {_LESS_MEMORY}")
        else:
            error = FitError(f"The method crashed (exit code {self._popen.returncode}). Try other settings.")
        self._log.seek(0)
        error.add_note(self._log.read()[-4000:].decode(errors="replace"))
        return error


def _release(popen: subprocess.Popen, log: IO[bytes]) -> None:
    popen.kill()
    with contextlib.suppress(OSError), log, popen:
        popen.wait()


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve(modules: tuple[str, ...]) -> None:
    """The child's life: answer requests until the parent has gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # What a library prints must not get into the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # When memory runs out, Linux is to end this process and not the window.
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    for module in modules:
        importlib.import_module(module)
    requests: queue.SimpleQueue = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    while True:
        _send(_answer(*requests.get()), replies)


def _listen(requests: queue.SimpleQueue) -> None:
    """Read requests on a thread, which notices even during a fit that the parent has gone."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    except Exception:
        traceback.print_exc()
        os._exit(1)


def _answer(function: Callable[..., Any], args: tuple, kwargs: dict[str, Any]) -> tuple[Any, Exception | None]:
    try:
        return function(*args, **kwargs), None
    except UserError as error:
        return None, error
    except MemoryError:
        return None, FitError(f"The method ran out of memory. {_LESS_MEMORY}")
    except Exception as error:
        failure = FitError(f"The method failed ({type(error).__name__}: {error}). Try other settings.")
        failure.add_note(traceback.format_exc())
        return None, failure
