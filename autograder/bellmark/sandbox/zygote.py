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
from contextlib import suppress
from pathlib import Path

from bellmark.errors import UserError
from bellmark.sandbox import scratch, where
from bellmark.sandbox.interpreter import Interpreter
from bellmark.sandbox.plan import COMMAND_BYTES, REFUSED, Plan

_GRADER = os.getppid()


def _read_plan() -> Plan:
    plan: Plan = pickle.loads(Path("plan").read_bytes())
    return plan


def serve() -> None:
    """Takes commands on standard input until the grader hangs up or dies, then cleans up."""
    plan = _read_plan()
    os.unlink("plan")
    workers: dict[str, int] = {}
    status = 0
    try:
        _obey(plan, workers)
    except UserError as error:
        print(error, file=sys.stderr)
        status = REFUSED
    except BaseException:
        sys.excepthook(*sys.exc_info())
        status = 1
    for name in list(workers):
        _end(plan, name, workers.pop(name))
    if not status or os.getppid() != _GRADER:  # after a failure, a living grader does it
        scratch.remove(plan.home)
    sys.stderr.flush()
    where.exit_now(status)


def _obey(plan: Plan, workers: dict[str, int]) -> None:
    gc.disable()
    interpreter = Interpreter(plan)
    from bellmark.sandbox.child import Embryo

    scratch.sweep(plan.stray_uid)
    embryo = Embryo(interpreter)
    control = socket.socket(fileno=0)
    # A process forked from the grader may hold its end open, so a hang-up is not enough.
    while os.getppid() == _GRADER:
        if not select.select([control], [], [], 1)[0]:
            continue
        try:
            data, descriptors, _, _ = socket.recv_fds(control, COMMAND_BYTES, 4)
        except ConnectionError:
            return
        if not data:
            return
        command, name = data.decode("ascii").split()
        if command == "fork":
            parent = os.getpid()
            workers[name] = os.fork()
            if not workers[name]:
                embryo.live(descriptors, parent)
            for descriptor in descriptors:
                os.close(descriptor)
        elif command == "import":
            with suppress(Exception):  # the student's own import will report it
                importlib.import_module(name)
            gc.collect()
            embryo.refresh()
        elif command == "list":
            _reply(control, interpreter.readable)
        else:
            status = _end(plan, name, workers.pop(name))
            if command == "wait":
                _reply(control, status)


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
