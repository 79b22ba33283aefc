"""The life of a worker. Student code shares this process, so only what `confine` does binds it.

After a fork, every page of memory that is touched must be copied, and that is most of what a
worker costs. So whatever is the same for all workers is done beforehand, in `Embryo`.
"""

import builtins
import gc
import os
import pickle
import random
import socket
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

import numpy as np

from bellmark.sandbox import intake, where
from bellmark.sandbox.codec import encode
from bellmark.sandbox.confine import Guards, begin
from bellmark.sandbox.interpreter import Interpreter
from bellmark.sandbox.limits import MAX_MESSAGE_BYTES
from bellmark.sandbox.plan import ASK, HEADER, READY, RESULT, Setup

SEED = 0
# The kernel refuses these anyway, but says only "Operation not permitted".
EXPLAINED = {
    "start other processes": [(os, "fork"), (os, "system"), (subprocess.Popen, "_execute_child")],
    "use the network": [(socket, "getaddrinfo"), (socket.socket, "__init__")],
}


def refuse_breakpoint(*_: object, **__: object) -> NoReturn:
    raise RuntimeError("breakpoint() cannot be used during grading. Remove it and submit again.")


def refuse_input(*_: object) -> NoReturn:
    raise EOFError("input() has nobody to ask during grading. Remove it and submit again.")


class Link:
    """The worker's end of the connection. Its descriptors lead nowhere until `connect`."""

    def __init__(self) -> None:
        self._reader, self._writer, self.trace = (os.open(os.devnull, os.O_RDWR) for _ in range(3))
        self._read = open(self._reader, "rb", closefd=False).read  # noqa: SIM115

    def connect(self, streams: Sequence[int]) -> None:
        for stream, place in zip(streams, (self._reader, self._writer, self.trace), strict=True):
            os.dup2(stream, place)
            os.close(stream)
        nowhere = os.open(os.devnull, os.O_RDWR)  # anew: an open file's flags could carry a message
        for place in range(3):  # 0 is the zygote's connection to the grader
            os.dup2(nowhere, place)
        os.close(nowhere)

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


class Embryo:
    """A worker, as far as it can be made before the fork."""

    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._guards = Guards(interpreter.plan)
        self._link = Link()
        where.prepare(self._link.trace)
        sys.argv[:] = [""]
        builtins.input = refuse_input
        self._admitted = False
        if interpreter.plan.isolation:
            for deed, functions in EXPLAINED.items():
                for owner, name in functions:
                    setattr(owner, name, self._refusing(getattr(owner, name), deed))
        self.refresh()

    def _refusing(self, function: Callable[..., object], deed: str) -> Callable[..., object]:
        def unless_admitted(*args: object, **kwargs: object) -> object:
            if self._admitted:
                raise PermissionError(f"Your code may not {deed} during grading.")
            return function(*args, **kwargs)

        return unless_admitted

    def refresh(self) -> None:
        """The steps that a later import would outdate."""
        # There is no screen, so `matplotlib.use("TkAgg")` would fail a file that works at home.
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            switch = vars(pyplot).setdefault("_switch_backend", pyplot.switch_backend)
            pyplot.switch_backend = lambda newbackend: switch("agg")  # type: ignore[attr-defined]
        np.random.seed(SEED)
        entropy = random.Random(SEED + 1)  # what default_rng() draws on when it is given no seed
        np.random.bit_generator.randbits = entropy.getrandbits  # type: ignore[attr-defined]
        self._guards.measure()
        gc.freeze()  # a collection in a worker would copy every page that it walks

    def live(self, descriptors: Sequence[int], parent: int) -> NoReturn:
        """`descriptors` are three streams and then, if there is one, the Landlock ruleset."""
        link = self._link
        try:
            link.connect(descriptors[:3])
            setup: Setup = link.receive()
            folder = self._move_in(setup)
            try:
                self._guards.put_up(descriptors[3:], parent)
            except OSError as error:
                link.exchange(RESULT, f"a worker could not be confined ({error})")
                raise
            handler = self._admit(setup, folder)
            begin(link.exchange(READY, [os.getpid(), time.process_time()]))
            _serve(link, handler, folder)
        except BaseException:
            os.write(link.trace, traceback.format_exc().encode("utf-8", "replace"))
        finally:
            where.exit_now(1)

    def _move_in(self, setup: Setup) -> str:
        os.umask(0o077)
        os.chdir(setup.scratch)
        home = tempfile.tempdir = self._interpreter.reachable(setup.scratch)
        os.environ["HOME"] = os.environ["TMPDIR"] = home
        sys.dont_write_bytecode = True
        random.seed(SEED)  # not before: `random` may seed itself anew at a fork
        gc.enable()
        where.submission = self._interpreter.reachable(setup.folder)
        return where.submission

    def _admit(self, setup: Setup, folder: str) -> Callable[..., object]:
        """Makes ready for student code, unless this is the intake worker. Returns the handler."""
        if setup.intake:
            return partial(intake.handle, self._interpreter)
        sys.path.insert(0, folder)
        # What the zygote imported for an earlier submission must not hide a file of this one.
        for name in setup.modules:
            if name not in self._interpreter.preloaded:
                sys.modules.pop(name, None)
        self._admitted = True
        return self._interpreter.handler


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
