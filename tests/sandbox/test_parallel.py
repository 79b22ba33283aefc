"""The pool, with tasks that need no Grader."""

import os
import signal
import time
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path

import psutil
import pytest

from bellmark.parallel import grader_pool


def sleeping(pool, folder):
    """A task that has begun."""
    mark = folder / "begun"
    future = pool.submit(exec, f"import os, time; os.mkdir({str(mark)!r}); time.sleep(20)", {})
    while not (mark.exists() or future.done()):
        time.sleep(0.01)
    return future


def test_a_process_that_dies_fails_only_its_own_task(tmp_path):
    with grader_pool(Path(), jobs=1) as pool:
        first = pool.submit(os.getpid).result(60)
        doomed, waiting = sleeping(pool, tmp_path), pool.submit(os.getpid)
        os.kill(first, signal.SIGKILL)
        assert isinstance(doomed.exception(60), BrokenProcessPool)
        second = waiting.result(60)
        os.kill(second, signal.SIGKILL)  # this one is idle
        time.sleep(0.5)
        third = pool.submit(os.getpid).result(60)
    assert len({first, second, third}) == 3
    assert not psutil.pid_exists(third)


def test_an_error_in_the_block_ends_the_running_task(tmp_path):
    with pytest.raises(KeyError), grader_pool(Path(), jobs=1) as pool:
        pid = pool.submit(os.getpid).result(60)
        running, waiting = sleeping(pool, tmp_path), pool.submit(os.getpid)
        raise KeyError
    assert isinstance(running.exception(0), BrokenProcessPool)
    assert waiting.cancelled()
    assert not psutil.pid_exists(pid)


def test_a_process_that_dies_at_once_fails_its_own_task_and_no_other():
    with grader_pool(Path(), jobs=2) as pool:
        busy = pool.submit(time.sleep, 1)
        doomed = [pool.submit(os._exit, 9) for _ in range(5)]
        assert all(isinstance(future.exception(30), BrokenProcessPool) for future in doomed)
        assert busy.exception(30) is None
