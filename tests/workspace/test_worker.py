from queue import SimpleQueue
from threading import Event

import pytest

from vic3d.workspace.worker import Worker


@pytest.fixture
def served():
    """A worker, and a function that takes its replies until it is idle."""
    replies = SimpleQueue()
    worker = Worker(replies.put, "test")

    def finish():
        while not worker.idle:
            replies.get(timeout=30)()

    yield worker, finish
    worker.close()


def hold(worker, heard, then=lambda: "first"):
    started, go = Event(), Event()
    worker.submit("a", lambda: (started.set(), go.wait(30), then())[2], heard.append, heard.append)
    assert started.wait(30)
    return go


def test_only_the_newest_waiting_request_of_a_kind_is_worked_out(served):
    (worker, finish), heard = served, []
    go = hold(worker, heard)
    for kind, answer in (("a", "stale"), ("b", "other"), ("a", "newest")):
        worker.submit(kind, answer.__str__, heard.append, heard.append)
    assert not worker.resting
    go.set()
    finish()
    assert heard == ["first", "newest", "other"]
    assert worker.resting


def test_work_that_checks_gives_way_to_a_newer_request_but_another_thread_does_not(served):
    (worker, finish), heard = served, []
    go = hold(worker, heard, worker.check)
    worker.submit("a", lambda: "newer", heard.append, heard.append)
    worker.check()
    go.set()
    finish()
    assert heard == ["newer"]


def test_a_failure_is_delivered_and_the_thread_goes_on(served):
    (worker, finish), done, failed = served, [], []
    worker.submit("a", lambda: 1 / 0, done.append, failed.append)
    worker.submit("b", lambda: 1, done.append, failed.append)
    finish()
    assert (done, [type(error) for error in failed]) == ([1], [ZeroDivisionError])
