"""What a call or a process costs. Memory is read from /proc, so it is known only on Linux."""

import ctypes
import gc
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

_ENOUGH_SECONDS = 0.15
_MOST_REPEATS = 5


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    peak: float
    """Resident bytes: all of a process's, or those that a call adds."""


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def call(work):
    """The best of a few calls, or one call if it is slow. Memory is that of the first."""
    before, runs, peak = _reset_peak(), [], 0
    while len(runs) < _MOST_REPEATS and sum(wall for wall, _ in runs) < _ENOUGH_SECONDS:
        start = time.process_time()
        runs.append((seconds(work), time.process_time() - start))
        peak = peak if len(runs) > 1 else _peak_of("self") - before
    return Cost(*map(min, zip(*runs, strict=True)), peak)


def process(*arguments):
    """The cost of running Python with some arguments, and what it printed."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        before, start, peak = os.times(), time.perf_counter(), 0
        with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=out, stderr=errors) as child:
            # The peak that the system reports for a child starts at its parent's, so the child's own is watched.
            while child.poll() is None:
                peak = max(peak, _peak_of(child.pid))
                time.sleep(0.005)
        wall, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])
        for file in out, errors:
            file.seek(0)
        if child.returncode:
            raise RuntimeError(f"{child.args} failed:\n{errors.read()}")
        return Cost(wall, cpu, peak), out.read()


def _reset_peak():
    """Hand back what the allocators hold, or the next call would seem to need nothing."""
    gc.collect(1)
    pa.default_memory_pool().release_unused()
    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
    return _peak_of("self")


def _peak_of(process_id):
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process_id}/status").read_text()):
            return 1024 * int(found[1])
    return 0
