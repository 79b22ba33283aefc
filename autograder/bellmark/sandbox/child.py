"""The life of a worker. Student code shares this process, so nothing here is a guard."""

import builtins
import gc
import os
import pickle
import random
import socket
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

import numpy as np

from bellmark.sandbox import confine, intake, where
from bellmark.sandbox.codec import encode
from bellmark.sandbox.interpreter import Interpreter
from bellmark.sandbox.limits import MAX_MESSAGE_BYTES
from bellmark.sandbox.plan import ASK, HEADER, READY, RESULT, Setup, Start


def refuse_breakpoint(*_: object, **__: object) -> NoReturn:
    raise RuntimeError("breakpoint() cannot be used during grading. Remove it and submit again.")


def refuse_input(*_: object) -> NoReturn:
    raise EOFError("input() has nobody to ask during grading. Remove it and submit again.")


def refuse_process(*_: object, **__: object) -> NoReturn:
    raise PermissionError("Your code may not start other processes during grading.")


def refuse_network(*_: object, **__: object) -> NoReturn:
    raise PermissionError("Your code may not use the network during grading.")


# The kernel refuses these anyway, but says only "Operation not permitted".
EXPLAINED = (
    (os, "fork", refuse_process),
    (os, "system", refuse_process),
    (subprocess.Popen, "_execute_child", refuse_process),
    (socket, "getaddrinfo", refuse_network),
    (socket.socket, "__init__", refuse_network),
)


class Link:
    """The worker's end of the connection."""

    def __init__(self, streams: Sequence[int]) -> None:
        reader, self._writer, self.trace = streams
        self._read = open(reader, "rb", closefd=False).read  # noqa: SIM115

    def receive(self) -> Any:
        header = self._read(HEADER.size)
        if not header:
            where.exit_now(0)
        return pickle.loads(self._read(HEADER.unpack(header)[1]))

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


def live(interpreter: Interpreter, streams: Sequence[int], parent: int) -> NoReturn:
    try:
        link = Link(streams)
        setup: Setup = link.receive()
        folder = _move_in(interpreter, setup)
        where.prepare(link.trace, folder)
        try:
            confine.confine(interpreter, setup, parent)
        except OSError as error:
            link.exchange(RESULT, f"a worker could not be confined ({error})")
            raise
        start: Start = link.exchange(READY, [os.getpid(), sum(os.times()[:2])])
        confine.begin(start)
        _seed(start.seed)
        handler = partial(intake.handle, interpreter) if setup.intake else interpreter.handler
        if not setup.intake:
            _admit(interpreter, setup, folder)
        _serve(link, handler, folder)
    except BaseException:
        os.write(streams[2], traceback.format_exc().encode("utf-8", "replace"))
    finally:
        where.exit_now(1)


def _move_in(interpreter: Interpreter, setup: Setup) -> str:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):  # 0 is the zygote's connection to the grader
        os.dup2(nowhere, stream)
    os.close(nowhere)
    os.umask(0o077)
    os.mkdir(setup.scratch)
    os.chdir(setup.scratch)
    tempfile.tempdir = interpreter.reachable(setup.scratch)
    os.environ.update(HOME=tempfile.tempdir, TMPDIR=tempfile.tempdir)
    sys.dont_write_bytecode = True
    sys.argv[:] = [""]
    builtins.input = refuse_input
    gc.enable()
    return interpreter.reachable(setup.folder)


def _admit(interpreter: Interpreter, setup: Setup, folder: str) -> None:
    """Makes ready for student code."""
    sys.path.insert(0, folder)
    if interpreter.plan.isolation:
        for owner, attribute, refusal in EXPLAINED:
            setattr(owner, attribute, refusal)
    # There is no screen, so `matplotlib.use("TkAgg")` would fail a file that works at home.
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        switch = pyplot.switch_backend
        pyplot.switch_backend = lambda newbackend: switch("agg")  # type: ignore[attr-defined]
    # What the zygote imported for an earlier submission must not hide a file of this one.
    for name in setup.modules:
        if name not in interpreter.preloaded:
            sys.modules.pop(name, None)


def _seed(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    entropy = random.Random(seed + 1)  # what default_rng() draws on when it is given no seed
    np.random.bit_generator.randbits = entropy.getrandbits  # type: ignore[attr-defined]


def _serve(link: Link, handler: Callable[..., object], folder: str) -> None:
    ask = partial(link.exchange, ASK)
    try:
        request = link.receive()
        while True:
            request = link.exchange(RESULT, handler(request, ask, folder))
    except MemoryError as error:
        where.give_up(link.trace, "memory", error)
    except BaseException as error:
        where.give_up(link.trace, "exit" if isinstance(error, SystemExit) else "raised", error)
