"""Running student code in pytest's own process, so that `print` and debuggers work."""

import pickle
import random
import signal
import sys
import threading
import time
from bdb import BdbQuit
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
import pytest

from bellmark.kit import execute
from bellmark.kit.failure import Failure, while_importing
from bellmark.kit.student import Runner

TICK = 0.1
PATIENCE = 3  # a check may take this many times its CPU limit by the clock


class _OutOfTime(BaseException):
    """Raised inside student code."""


@dataclass
class LocalRunners:
    folder: Path
    debugging: bool = False
    _in_student_code: bool = False
    _expired: bool = False
    _begun: bool = False

    @contextmanager
    def open(self, seconds: float) -> Iterator[Runner]:
        """Like a new worker: fresh imports, seeded global generators and a time limit."""
        random.seed(0)
        np.random.seed(0)
        imported = False
        if not self._begun:  # what pytest has imported stays, even from inside the folder
            self._begun = True
            execute.other_modules.update(sys.modules)

        def run(request: execute.Request, answer: execute.Ask) -> Any:
            nonlocal imported
            # Copies, as a worker would get, so that a check cannot tell the two places apart.
            copy = pickle.loads(pickle.dumps(request))
            copy = replace(copy, reimport=request.reimport or not imported)
            imported = True
            self._in_student_code = True
            try:
                reply = execute.execute(copy, answer, str(self.folder))
            except _OutOfTime:
                reply = {"error": None}
            finally:
                self._in_student_code = False
            if self._expired:
                sys.settrace(None)
                raise _hung(seconds, reply["error"])
            if isinstance(execute.last_error, (KeyboardInterrupt, BdbQuit, pytest.exit.Exception)):
                raise KeyboardInterrupt  # Ctrl-C, or `quit` in the debugger
            return reply

        self._expired = False
        done = threading.Event()
        previous = signal.signal(signal.SIGINT, self._interrupt)
        watchdog = threading.Thread(target=self._watch, args=(seconds, done), daemon=True)
        watchdog.start()
        try:
            yield run
        finally:
            done.set()
            watchdog.join()
            signal.signal(signal.SIGINT, previous)

    def _watch(self, seconds: float, done: threading.Event) -> None:
        cpu, clock = time.process_time(), time.monotonic()
        while not done.wait(TICK):
            late = time.process_time() - cpu > seconds
            if late or time.monotonic() - clock > PATIENCE * seconds:
                if not self._expired and (self.debugging or _debugger_attached()):
                    return
                self._expired = True
                if sys.platform == "win32":
                    signal.raise_signal(signal.SIGINT)
                else:  # only a signal sent to the main thread wakes it from a sleep
                    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    def _interrupt(self, _signal: int, frame: FrameType | None) -> None:
        if not self._expired:
            raise KeyboardInterrupt
        if not self._in_student_code:
            return
        # A bare `except:` would swallow the exception, so raise it again from the handler's line.
        sys.settrace(lambda *_: None)
        while frame and frame.f_code is not execute.execute.__code__:
            # Not in importlib's handlers: that would drop the student's line from the traceback.
            if frame.f_code.co_filename.startswith(str(self.folder)):
                frame.f_trace = _raise_again
            frame = frame.f_back
        raise _OutOfTime


def _raise_again(_frame: FrameType, event: str, _arg: Any) -> Any:
    if event == "line":
        raise _OutOfTime
    return _raise_again


def _debugger_attached() -> bool:
    return "pydevd" in sys.modules or "debugpy" in sys.modules


def _hung(seconds: float, error: list[str] | None) -> Failure:
    where = {"Where": "{}, line {}, in {}".format(*error[2:5])} if error and error[2] else {}
    return Failure(
        f"Your code ran for more than {seconds:g} s, so it was stopped. "
        "Look for a loop that never ends.",
        "hung",
        **where,
        **while_importing(error[-1] if error else None),
    )
