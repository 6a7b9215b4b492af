import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from vic3d.comparison.catalogue import find_method
from vic3d.comparison.child import CancelledError, Child, FitError
from vic3d.errors import UserError

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals")


@pytest.fixture
def child():
    with Child() as child:
        yield child


def test_it_stays_up_through_results_printing_and_errors(child):
    process = child.call(os.getpid)
    assert process != os.getpid()
    assert child.call(os.write, 1, b"a library's chatter") == 19
    with pytest.raises(UserError, match="no method 'nonesuch'"):
        child.call(find_method, "nonesuch")
    with pytest.raises(FitError, match="ZeroDivisionError"):
        child.call(divmod, 1, 0)
    with pytest.raises(FitError, match="ran out of memory"):
        child.call(bytearray, 2**60)
    child.cancel()
    assert child.call(os.getpid) == process


def test_a_crash_is_a_message_and_the_next_call_works(child):
    with pytest.raises(FitError, match=r"crashed \(exit code 7\)"):
        child.call(os._exit, 7)
    assert child.call(abs, -3) == 3


@posix
def test_being_killed_for_memory_is_a_message(child):
    with pytest.raises(FitError, match="lack of memory"):
        child.call(signal.raise_signal, signal.SIGKILL)


@pytest.mark.parametrize("end", [Child.cancel, Child.close])
def test_a_call_can_be_ended_from_another_thread(child, end, tmp_path):
    started = tmp_path / "started"
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(child.call, exec, f"open({str(started)!r}, 'w').close(); import time; time.sleep(60)")
        while not (started.exists() or call.done()):
            time.sleep(0.01)
        end(child)
        with pytest.raises(CancelledError):
            call.result(10)
    assert child.call(abs, -3) == 3


def test_an_unguarded_script_runs_once_and_exits_cleanly(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from vic3d.comparison.child import Child\n"
        "from vic3d.comparison.run import run_method\n"
        "child = Child()\n"
        "print(child.call(run_method, 'ward', [[0], [1], [9]], {'clusters': 2}).labels)\n"
    )
    done = subprocess.run([sys.executable, "-W", "error", script], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("[0 0 1]\n", "")


@posix
def test_a_busy_child_does_not_outlive_a_killed_parent(tmp_path):
    # The child holds a named pipe open; reading it ends only when the child does.
    os.mkfifo(pipe := tmp_path / "pipe")
    work = f"held = open({str(pipe)!r}, 'w'); import time; time.sleep(30); held.write('alive'); held.close()"
    code = f"from vic3d.comparison.child import Child; Child().call(exec, {work!r})"
    with subprocess.Popen([sys.executable, "-c", code]) as parent, pipe.open() as reader:
        parent.kill()
        assert reader.read() == ""
