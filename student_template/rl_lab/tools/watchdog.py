"""Interrupt code that runs for too long, on any operating system."""

import _thread
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

POLL = 0.05
GRACE = 3.0  # seconds for which code may swallow the interruption


class OutOfTime(BaseException):
    """Not an Exception, so that `except Exception` in the student's code lets it through."""


@contextmanager
def time_limit(seconds: float) -> Iterator[Callable[[], None]]:
    """Raise OutOfTime in the block after `seconds`. Yields a function that restarts the clock.

    It counts CPU time, so neither a busy machine nor a pause in a debugger sets it off.
    """
    started = time.process_time()
    finished = threading.Event()

    def restart() -> None:
        nonlocal started
        started = time.process_time()

    def overdue() -> float:
        return time.process_time() - started - seconds

    def interrupt(*_: object) -> None:
        if finished.is_set():
            return
        if overdue() > 0:
            raise OutOfTime(f"Still running after {seconds:.1f} s. Is there an endless loop?")
        raise KeyboardInterrupt

    def patrol() -> None:
        while not finished.wait(POLL):
            if overdue() > GRACE:
                message = "Your code will not stop. Look for a loop around a bare `except:`."
                print(f"\n{message}", file=sys.stderr, flush=True)
                os._exit(1)
            if overdue() > 0:
                _thread.interrupt_main()

    previous = signal.signal(signal.SIGINT, interrupt)
    guard = threading.Thread(target=patrol, daemon=True)
    guard.start()
    try:
        yield restart
    finally:
        finished.set()
        guard.join()
        signal.signal(signal.SIGINT, previous)
