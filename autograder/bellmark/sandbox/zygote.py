"""A clean interpreter that imports the libraries once, and forks a worker when told to."""

import gc
import importlib
import json
import os
import pickle
import select
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from bellmark.errors import UserError
from bellmark.sandbox import scratch, where
from bellmark.sandbox.interpreter import Interpreter
from bellmark.sandbox.plan import COMMAND_BYTES, REFUSED, Plan

if TYPE_CHECKING:
    from bellmark.sandbox.child import Embryo

_GRADER = os.getppid()


def _read_plan() -> Plan:
    plan: Plan = pickle.loads(Path("plan").read_bytes())
    return plan


def serve() -> None:
    """Takes commands on standard input until the grader hangs up or dies, then cleans up."""
    plan = _read_plan()
    os.unlink("plan")
    status = 0
    try:
        gc.disable()
        interpreter = Interpreter(plan)
        from bellmark.sandbox.child import Embryo

        scratch.sweep(plan.stray_uid)
        _obey(interpreter, Embryo(interpreter), _GRADER)
    except UserError as error:
        print(error, file=sys.stderr)
        status = REFUSED
    except BaseException:
        sys.excepthook(*sys.exc_info())
        status = 1
    if not status or os.getppid() != _GRADER:  # after a failure, a living grader does it
        scratch.remove(plan.home)
    sys.stderr.flush()
    where.exit_now(status)


def _commands(control: socket.socket, parent: int) -> Iterator[tuple[str, str, list[int]]]:
    """Each command, what it is about, and the descriptors that came with it."""
    # A process forked from the grader may hold its end open, so a hang-up is not enough.
    while os.getppid() == parent:
        if not select.select([control], [], [], 1)[0]:
            continue
        try:
            data, descriptors, _, _ = socket.recv_fds(control, COMMAND_BYTES, 4)
        except ConnectionError:
            return
        if not data:
            return
        command, name = data.decode("ascii").split()
        yield command, name, descriptors
        for descriptor in descriptors:
            os.close(descriptor)


def _obey(interpreter: Interpreter, embryo: "Embryo", parent: int) -> None:
    control, own_pid = socket.socket(fileno=0), os.getpid()
    children: dict[str, int] = {}
    try:
        for command, name, descriptors in _commands(control, parent):
            if command == "fork":
                children[name] = os.fork()
                if not children[name]:
                    embryo.live(descriptors, own_pid)
            elif command == "copy":
                children[name] = os.fork()
                if not children[name]:
                    _be_copy(interpreter, embryo, descriptors[0], own_pid)
            elif command == "import":
                with suppress(Exception):  # the student's own import will report it
                    importlib.import_module(name)
                gc.collect()
                embryo.refresh()
            elif command == "list":
                _reply(control, interpreter.readable)
            else:  # end or wait
                status = _end(interpreter.plan, name, children.pop(name))
                if command == "wait":
                    _reply(control, status)
    finally:
        for name, pid in children.items():
            _end(interpreter.plan, name, pid)


def _be_copy(interpreter: Interpreter, embryo: "Embryo", control: int, parent: int) -> NoReturn:
    """A second zygote, with a connection of its own."""
    try:
        os.dup2(control, 0)
        os.close(control)
        _obey(interpreter, embryo, parent)
    finally:
        where.exit_now(0)


def _reply(control: socket.socket, value: object) -> None:
    with suppress(ConnectionError):
        control.sendall(json.dumps(value).encode("ascii") + b"\n")


def _end(plan: Plan, name: str, pid: int) -> int:
    for kill in os.kill, os.killpg:  # without isolation, a worker may have children
        with suppress(OSError):
            kill(pid, signal.SIGKILL)
    _, status = os.waitpid(pid, 0)
    scratch.remove(os.path.join(plan.home, name))
    scratch.sweep(plan.stray_uid)
    return os.waitstatus_to_exitcode(status)


def serve_once() -> None:
    """Where there is no fork, this interpreter is the worker, on its standard streams."""
    streams = [os.dup(stream) for stream in range(3)]
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    interpreter = Interpreter(_read_plan())
    from bellmark.sandbox.child import Embryo

    Embryo(interpreter).live(streams, os.getppid())
