"""A pool of processes, each holding one warm Grader."""

from __future__ import annotations

import atexit
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from bellmark.startup import tune, usable_cores

if TYPE_CHECKING:
    from bellmark.grading.grader import Grader

T = TypeVar("T")

SECONDS_TO_CLEAN_UP = 10


@contextmanager
def grader_pool(
    bundle: Path,
    *,
    jobs: int | None = None,
    isolation: bool = True,
    secrets: Sequence[Path] = (),
) -> Iterator[ProcessPoolExecutor]:
    """Yield an executor whose tasks may call `current_grader()`.

    Processes start as tasks arrive. If the block ends with an exception, or this process is
    killed, they drop their tasks, close their Graders and exit.
    """
    context = multiprocessing.get_context("spawn")
    # Only this process holds `held_end`, so the others see it close however we stop.
    lifeline, held_end = context.Pipe(duplex=False)
    pool = _Pool(
        jobs or usable_cores(),
        context,
        initializer=_start_process,
        initargs=(lifeline, bundle, isolation, tuple(secrets)),
    )
    with lifeline, held_end:
        try:
            yield pool
        except BaseException:
            held_end.close()
            raise
        finally:
            pool.shutdown(cancel_futures=held_end.closed)


def current_grader() -> Grader:
    """This pool process's Grader.

    The first task makes it, so that an error in making it comes back as that task's own.
    """
    if _process.grader is None:
        from bellmark.grading.grader import Grader
        from bellmark.sandbox.claims import one_core

        # The other cores are busy too, so the zygote is quicker if it inherits this one.
        _process.resources.enter_context(one_core())
        grader = Grader(_process.bundle, isolation=_process.isolation, secrets=_process.secrets)
        _process.grader = _process.resources.enter_context(grader)
    return _process.grader


def discard_grader() -> None:
    """Close this process's Grader, so that the next task gets a new one."""
    _process.grader = None
    _process.resources.close()


class _Pool(ProcessPoolExecutor):
    def submit(self, task: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return super().submit(_run_task, task, args, kwargs)


@dataclass
class _PoolProcess:
    bundle: Path
    isolation: bool
    secrets: Sequence[Path]
    resources: ExitStack = field(default_factory=ExitStack)
    grader: Grader | None = None
    busy: bool = False
    stopping: bool = False


_process: _PoolProcess  # set in pool processes only


def _start_process(
    lifeline: Connection, bundle: Path, isolation: bool, secrets: Sequence[Path]
) -> None:
    global _process
    tune()
    _process = _PoolProcess(bundle, isolation, secrets)
    # Ctrl-C is for the parent alone: reaching student code, it would read as that code's crash.
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    else:
        os.setsid()
    signal.signal(signal.SIGTERM, _stop)
    atexit.register(_close_grader)
    threading.Thread(target=_stop_with_parent, args=(lifeline,), daemon=True).start()


def _run_task(task: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]) -> T:
    try:
        _process.busy = True
        return task(*args, **kwargs)
    finally:
        _process.busy = False
        if _process.stopping:  # what an interrupted task returns cannot be trusted
            _exit()


def _stop(*_: object) -> None:
    if _process.stopping:
        return
    _process.stopping = True
    if _process.busy:
        raise KeyboardInterrupt  # unwinds the task, which removes its own scratch files
    _exit()


def _stop_with_parent(lifeline: Connection) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(SECONDS_TO_CLEAN_UP)
    os._exit(1)


def _close_grader() -> None:
    _process.stopping = True
    discard_grader()


def _exit() -> NoReturn:
    try:
        _close_grader()
    finally:
        os._exit(1)
