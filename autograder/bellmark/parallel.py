"""A pool of processes, each of which keeps one Grader open between tasks."""

from __future__ import annotations

import atexit
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from multiprocessing.connection import Connection, wait
from pathlib import Path
from queue import LifoQueue
from typing import TYPE_CHECKING, Any, TypeVar

from bellmark.startup import tune, usable_cores

if TYPE_CHECKING:
    from bellmark.grading.grader import Grader

T = TypeVar("T")
SECONDS_TO_CLEAN_UP = 30

# These two are used in the pool's processes only.
_grader_arguments: tuple[Path, bool, Sequence[Path]]
_open_grader = ExitStack()


class _Pool(Executor):
    """Each process has an executor to itself, so one that dies breaks only its own task.

    That task raises BrokenProcessPool. The pool carries on, so it can be sent again.
    """

    def __init__(self, jobs: int, new_process: Callable[[], Executor]) -> None:
        self._new_process = new_process
        self._threads = ThreadPoolExecutor(jobs)  # each waits for one process
        self._idle: LifoQueue[Executor] = LifoQueue()
        for _ in range(jobs):
            self._idle.put(new_process())

    def submit(self, task: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self._threads.submit(self._in_a_process, partial(task, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._threads.shutdown(wait, cancel_futures=cancel_futures)
        while wait and not self._idle.empty():
            self._idle.get().shutdown()

    def _in_a_process(self, task: Callable[[], T]) -> T:
        process = self._idle.get()
        try:
            try:
                future = process.submit(_run_task, task)
            except BrokenProcessPool:  # it died before this task
                process.shutdown()
                process = self._new_process()
                future = process.submit(_run_task, task)
            return future.result()
        finally:
            self._idle.put(process)


@contextmanager
def grader_pool(
    bundle: Path, jobs: int | None = None, isolation: bool = True, secrets: Sequence[Path] = ()
) -> Iterator[Executor]:
    """Yield a pool whose tasks may call `current_grader()`.

    If the block ends with an exception, or this process is killed, the pool's processes drop
    their tasks, close their Graders and exit.
    """
    context = multiprocessing.get_context("spawn")
    theirs, ours = context.Pipe(duplex=False)  # it carries nothing: closing it tells them to end
    arguments = theirs, bundle, isolation, tuple(secrets)
    new_process = partial(ProcessPoolExecutor, 1, context, _start_process, arguments)
    pool = _Pool(jobs or usable_cores(), new_process)
    with theirs, pool, ours:
        try:
            yield pool
            pool.shutdown()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


@cache
def current_grader() -> Grader:
    """This pool process's Grader.

    The first task makes it, so that an error in making it comes back as that task's own.
    """
    from bellmark.grading.grader import Grader

    bundle, isolation, secrets = _grader_arguments
    return _open_grader.enter_context(Grader(bundle, isolation=isolation, secrets=secrets))


def discard_grader() -> None:
    """Close this process's Grader, so that the next task gets a new one."""
    current_grader.cache_clear()
    _open_grader.close()


def _start_process(
    parent: Connection, bundle: Path, isolation: bool, secrets: Sequence[Path]
) -> None:
    global _grader_arguments
    _grader_arguments = bundle, isolation, secrets
    tune()
    if sys.platform != "win32":
        os.setsid()  # so that it can still clean up if the parent's whole group is killed
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _unwind)
    atexit.register(_clean_up)
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()


def _unwind(*_: object) -> None:
    """Ends by an exception, so that the task removes its temporary files."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit(1)


def _run_task(task: Callable[[], T]) -> T:
    try:
        return task()
    finally:
        # `_unwind` has run, so whatever the interrupted task returned or raised is not a result.
        if signal.getsignal(signal.SIGTERM) == signal.SIG_IGN:
            _clean_up()
            os._exit(1)


def _end_with(parent: Connection) -> None:
    wait([parent])
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(SECONDS_TO_CLEAN_UP)
    os._exit(1)  # something caught the SystemExit


def _clean_up() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    discard_grader()
