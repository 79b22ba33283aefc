"""The life of a worker. Student code shares this process, so only the `guards` bind it."""

import builtins
import gc
import os
import pickle
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any, NoReturn

import numpy as np

from bellmark.sandbox import guards, where
from bellmark.sandbox.codec import encode
from bellmark.sandbox.limits import MAX_MESSAGE_BYTES
from bellmark.sandbox.protocol import (
    HEADER,
    QUESTION,
    READY,
    REFUSAL,
    RESULT,
    SandboxConfig,
    WorkerConfig,
)

SPARE_FRAMES = 200


class Connection:
    """The worker's ends of the three streams: from the grader, to it, and for stack traces."""

    def __init__(self, streams: Sequence[int]) -> None:
        reader, self._writer, self.trace = streams
        self._read = open(reader, "rb", closefd=False).read  # noqa: SIM115

    def receive(self) -> Any:
        header = self._read(HEADER.size)
        if not header:
            where.exit_now(0)
        return pickle.loads(self._read(HEADER.unpack(header)[1]))

    def ask(self, question: object) -> Any:
        """Lifts the recursion limit, since a RecursionError here would leave the answer unread."""
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(min(limit + SPARE_FRAMES, 2**31 - 1))
        try:
            return self.exchange(QUESTION, question)
        finally:
            sys.setrecursionlimit(limit)

    def exchange(self, kind: int, value: object) -> Any:
        try:
            body = encode(value)
        except (TypeError, ValueError, OverflowError) as error:
            where.give_up(self.trace, "unsendable", error)
        if len(body) > MAX_MESSAGE_BYTES:
            where.give_up(self.trace, "oversize")
        data = HEADER.pack(kind, len(body)) + body
        while data:
            data = data[os.write(self._writer, data) :]
        return self.receive()


def work(
    config: SandboxConfig,
    handler: Callable[..., object],
    readable: Sequence[str],
    detours: Mapping[str, str],
    streams: Sequence[int],
    parent: int,
) -> NoReturn:
    grader = Connection(streams)
    try:
        nowhere = os.open(os.devnull, os.O_RDWR)  # unshared: workers could signal through its flags
        for standard in range(3):  # 0 is the zygote's connection to the grader
            os.dup2(nowhere, standard)
        os.close(nowhere)
        own: WorkerConfig = grader.receive()
        _move_into(own.folder)
        where.prepare(grader.trace, own.folder)
        _stand_in_for_the_desktop()
        try:
            guards.confine(config, own, readable, parent)
            needed = [own.folder, os.path.dirname(np.__file__)]
            fault = guards.self_test(config, own, needed, detours) if config.isolation else None
        except OSError as error:
            fault = f"a worker could not be confined ({error})"
        if fault:
            grader.exchange(REFUSAL, fault)
        else:
            sys.path.append(own.folder)  # last, so that a file named random.py hides nothing
            _serve(grader, handler, own.folder)
    except BaseException:
        os.write(grader.trace, traceback.format_exc().encode("utf-8", "replace"))
    finally:
        where.exit_now(1)


def _serve(grader: Connection, handler: Callable[..., object], folder: str) -> None:
    gc.enable()
    try:
        request = grader.exchange(READY, os.getpid())
        while True:
            request = grader.exchange(RESULT, handler(request, grader.ask, folder))
    except MemoryError as error:
        where.give_up(grader.trace, "memory", error)
    except BaseException as error:
        where.give_up(grader.trace, "exit" if isinstance(error, SystemExit) else "raised", error)


def _move_into(folder: str) -> None:
    os.umask(0o077)
    os.chdir(folder)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = folder
    sys.argv[:] = [""]
    sys.dont_write_bytecode = True
    signal.signal(signal.SIGINT, signal.default_int_handler)  # the grader may be ignoring it


def _stand_in_for_the_desktop() -> None:
    """There is neither a keyboard nor a screen."""
    builtins.input = refuse_input
    if pyplot := sys.modules.get("matplotlib.pyplot"):  # the course has preloaded it
        _draw_off_screen(pyplot)
    sys.meta_path.insert(0, OffScreenPyplot())


def refuse_breakpoint(*_: object, **__: object) -> NoReturn:
    raise RuntimeError("breakpoint() cannot be used during grading. Remove it and submit again.")


def refuse_input(*_: object) -> NoReturn:
    raise EOFError("input() has nobody to ask during grading. Remove it and submit again.")


def _draw_off_screen(pyplot: Any) -> None:
    """Ignores the choice of backend, since `matplotlib.use("TkAgg")` would fail here."""
    switch = pyplot.switch_backend
    pyplot.switch_backend = lambda newbackend: switch("agg")


class OffScreenPyplot:
    """An import hook that applies `_draw_off_screen` as soon as pyplot is imported."""

    def find_spec(self, name: str, path: Sequence[str] | None, _: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "matplotlib.pyplot" else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_off_screen(module: Any) -> None:
                execute(module)
                _draw_off_screen(module)

            spec.loader.exec_module = execute_off_screen  # type: ignore[method-assign]
        return spec
