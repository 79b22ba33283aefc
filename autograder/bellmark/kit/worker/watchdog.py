"""Interrupting code that runs for too long, in this process and on any operating system."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from signal import raise_signal  # by name, since it is replaced while a student's file is imported
from types import FrameType
from typing import Any

TICK = 0.05
SLEEP_FACTOR = 3  # code may sleep for this many times its limit
# Code that gets less of a core than this is asleep. Even a very busy machine gives it more.
AWAKE_SHARE = 0.005
KIT = str(Path(__file__).parents[1])


class OutOfTime(BaseException):
    """Not an Exception, so that `except Exception` in the student's code lets it through."""


@dataclass(eq=False)
class Timer:
    seconds: float
    owner: FrameType | None  # the frame of the `with` statement
    spares_imports: bool
    started: float = 0
    last_awake: float = 0  # the CPU time when the code was last seen to compute
    idle_ticks: int = 0
    slept: float = 0  # in all, roughly
    exceeded: str = ""  # empty until it is, and then what to tell the student

    def restart(self) -> None:
        self.started = self.last_awake = time.process_time()
        self.idle_ticks = 0

    def look(self, own_cpu: float) -> None:
        """Sleep is counted in ticks, so a machine that was paused has lost only one."""
        now, longest_sleep = time.process_time(), SLEEP_FACTOR * self.seconds
        self.last_awake += own_cpu
        self.idle_ticks += 1
        if now - self.last_awake > AWAKE_SHARE * longest_sleep:
            self.last_awake, self.idle_ticks = now, 0
        elif self.idle_ticks > 1:  # the first may come just after the start
            self.slept += TICK
        if now - self.started > self.seconds:
            self.exceeded = (
                f"Your code used more than {self.seconds:g} s of CPU time, so it was stopped. "
                "Look for a loop that never ends."
            )
        elif self.idle_ticks * TICK > longest_sleep:
            self.exceeded = (
                f"Your code waited for more than {self.seconds:g} s without computing, so it was "
                "stopped. Look for sleep(), or a get() on an empty queue."
            )


_timers: list[Timer] = []
_watching = threading.Lock()  # held while the watching thread lives
_sent = threading.Event()  # tells the watchdog's signal from Ctrl-C
debugging = False  # set once a debugger has opened: nothing is interrupted after that


@contextmanager
def time_limit(seconds: float, *, used: float = 0, spare_imports: bool = False) -> Iterator[Timer]:
    """Raise OutOfTime in the block once it has computed for `seconds`, less those already `used`.

    Limits may be nested. Only the main thread can be interrupted, so others get no limit.
    """
    timer = Timer(seconds, sys._getframe(2), spare_imports)
    timer.restart()
    timer.started -= used
    if threading.current_thread() is not threading.main_thread():
        yield timer
        return
    previous = signal.signal(signal.SIGINT, _interrupt)
    tracer = sys.gettrace()
    _timers.append(timer)
    if _watching.acquire(blocking=False):
        threading.Thread(target=_watch, daemon=True).start()
    try:
        yield timer
    finally:
        _timers.remove(timer)
        if timer.exceeded:
            sys.settrace(tracer)
            time.sleep(0.002)  # a last signal may be on its way, and must meet our handler
        signal.signal(signal.SIGINT, previous)
        if not _timers:
            _sent.clear()


def _watch() -> None:
    spent = time.thread_time()
    while True:
        time.sleep(TICK)
        if not _timers:
            _watching.release()
            # A limit that began just now saw the lock held, and relies on this thread.
            if not (_timers and _watching.acquire(blocking=False)):
                return
        if debugging or _editor_is_debugging():
            continue
        before, spent = spent, time.thread_time()
        for timer in list(_timers):
            timer.look(spent - before)
        if any(timer.exceeded for timer in _timers):
            _sent.set()
            if sys.platform == "win32":
                raise_signal(signal.SIGINT)
            else:  # only a signal sent to the main thread wakes it from a sleep
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


def _interrupt(_signal: int, frame: FrameType | None) -> None:
    if not _sent.is_set():
        raise KeyboardInterrupt
    timer = next((timer for timer in _timers if timer.exceeded), None)
    frames = []
    while timer and frame and frame is not timer.owner:
        frames.append(frame)
        frame = frame.f_back
    files = [frame.f_code.co_filename for frame in frames]
    if timer is None or __file__ in files or (files and files[-1].endswith("contextlib.py")):
        return  # the block is over, or a limit inside it is just beginning or ending
    if timer.spares_imports and any(file.startswith("<frozen importlib") for file in files):
        return  # half an import would break the library for later code

    def raise_again(_frame: FrameType, event: str, _argument: Any) -> Any:
        if event == "line":
            raise OutOfTime(timer.exceeded)
        return raise_again

    # A bare `except:` would swallow the exception, so raise it again from the handler's line.
    sys.settrace(lambda *_: None)
    for frame, file in zip(frames, files, strict=True):
        if not file.startswith((KIT, "<frozen")):
            frame.f_trace = raise_again
    raise OutOfTime(timer.exceeded)


def _editor_is_debugging() -> bool:
    """VS Code and PyCharm use pydevd. Jupyter imports it even when nobody is debugging."""
    pydevd = sys.modules.get("pydevd")
    return bool(pydevd and getattr(pydevd, "get_global_debugger", lambda: True)())
