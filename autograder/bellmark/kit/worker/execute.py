"""The only code that calls a student's. It reports what happened in plain data.

When grading this runs in a worker, so nothing it returns is trusted.
"""

import importlib
import pickle
import sys
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bellmark.kit.checking.values import plain, same
from bellmark.kit.worker import draws, refusals
from bellmark.kit.worker.errors import describe_error, first_cause, students_file
from bellmark.kit.worker.importer import Importer, Setup
from bellmark.kit.worker.tracing import tracing

Send = Callable[[Any], Any]  # takes a message to the check, and brings back its answer
MOST_QUEUED_BYTES = 2**18
MESSAGE_BYTES = 2**9  # what each counts for, so that a loop without end is soon noticed

last_error: BaseException | None = None  # for `pytest --pdb`
_importer: Importer | None = None


class Call(NamedTuple):
    """Of a function or class in `module`, or of a method of an object made earlier."""

    name: str
    args: tuple[Any, ...] = ()
    kwargs: Mapping[str, Any] = {}
    module: str = ""
    makes: bool = False
    label: str = ""
    repeats: int | None = None

    def on(self, label: str) -> "Call":
        """Say which object is made or used, in a script with several."""
        return self._replace(label=label)

    def times(self, repeats: int) -> "Call":
        """Make the call `repeats` times. Its result is then the list of their results."""
        return self._replace(repeats=repeats)


class StandIn(NamedTuple):
    """An argument that stays with the check. `build(ask)` makes what the student's code gets."""

    number: int  # among the call's hosted arguments
    build: Callable[..., Any]


class Request(NamedTuple):
    calls: list[Call]
    arrays: list[Any]  # the arguments whose changes go back, with every message
    containers: list[Any]  # the lists and dicts among the arguments
    setup: Setup | None  # if given, the student's files are imported afresh
    seed: int | None  # if given, for the global generators
    watch_draws: bool
    trace: bool = False


class _Dismissed(BaseException):
    """The check has seen enough."""


class _Outbox:
    """Messages from stand-ins to the check. `HostedArguments` reads them at the other end.

    Several travel as one flat list. First comes, for each array argument, every state that it was
    in, end to end. Then each message: which object, its method, a bit for each array that had
    moved on to its next state, and the arguments.
    """

    def __init__(self, arrays: list[Any], send: Send) -> None:
        self._arrays, self._send = list(enumerate(arrays)), send
        self._as_sent = [array.tobytes() for array in arrays]
        self._states = [bytearray() for _ in arrays]
        self._items: list[Any] = []
        self._size = 0  # roughly, in bytes

    def add(self, index: int, method: str, *args: Any) -> None:
        if self._size > MOST_QUEUED_BYTES:
            self.flush()
        moved, size = 0, MESSAGE_BYTES
        for i, array in self._arrays:
            if (content := array.tobytes()) != self._as_sent[i]:
                self._as_sent[i] = content
                self._states[i] += content
                moved, size = moved | 1 << i, size + len(content)
        self._size += size
        items = self._items
        items += index, method, moved
        for arg in args:
            items.append(arg if type(arg) is int and 0 <= arg < 2**31 else plain(arg))

    def flush(self) -> Any:
        """The answer to the last message."""
        go_on, answer = self._send(self._take())
        if not go_on:
            raise _Dismissed
        return answer

    def finish(self) -> dict[str, Any]:
        """For the reply: the messages that are left, and each array that has changed since."""
        if self._size > MOST_QUEUED_BYTES:
            with suppress(_Dismissed):
                self.flush()
        changed = [None if a.tobytes() == self._as_sent[i] else a for i, a in self._arrays]
        return {"messages": self._take() if self._items else None, "arrays": changed}

    def _take(self) -> list[Any]:
        pairs = zip(self._states, self._arrays, strict=True)
        states = [np.frombuffer(held, array.dtype) if held else None for held, (_, array) in pairs]
        items, self._items, self._size = self._items, [], 0
        self._states = [bytearray() for _ in states]
        return states + items


class Ask:
    """A stand-in's way to the hosted object that it stands for."""

    def __init__(self, outbox: _Outbox, index: int) -> None:
        self._flush = outbox.flush
        # For a message that needs no answer: it travels with the next one that does.
        self.later = partial(outbox.add, index)

    def __call__(self, method: str, *args: Any) -> Any:
        self.later(method, *args)
        return self._flush()


def execute(request: Request, send: Send, folder: str) -> dict[str, Any]:
    global last_error
    importer = _importer_for(request.setup, folder)
    outbox = _Outbox(request.arrays, send)
    reply: dict[str, Any] = {"results": []}
    last_error = None
    sys.meta_path.insert(0, importer)
    refusals.enforce(importer.refusals)
    try:
        _make_calls(request, importer, outbox, reply)
    except _Dismissed:
        pass
    except BaseException as error:
        last_error = first_cause(error)
        reply["error"] = describe_error(last_error, folder, importer.setup.support)
    finally:
        refusals.enforce(None)
        sys.meta_path.remove(importer)
    if importer.skipped:
        reply["skipped"] = [[place, why] for place, why in importer.skipped.items()]
    return reply | outbox.finish()


def forget_student() -> None:
    """Leave this process as a new worker would be."""
    global _importer
    if _importer:
        _importer.forget()
        sys.modules.update(_importer.displaced)
    _importer = None
    draws.restore_entropy()


def _importer_for(setup: Setup | None, folder: str) -> Importer:
    global _importer
    if _importer and setup:
        _importer.forget()
    if setup and not (_importer and _importer.setup == setup):
        forget_student()
        _importer = Importer(folder, setup)
    assert _importer, "the first request has a setup"
    return _importer


def _make_calls(request: Request, importer: Importer, outbox: _Outbox, reply: Any) -> None:
    def build(arg: Any) -> Any:
        return arg.build(Ask(outbox, arg.number)) if isinstance(arg, StandIn) else arg

    pickles = [pickle.dumps(container) for container in request.containers]
    if request.seed is not None:
        draws.seed_all(request.seed)
    before = {}
    if request.watch_draws or request.trace:  # top-level code is not watched, so it runs first
        for module in filter(None, (call.module for call in request.calls)):
            importlib.import_module(module)
    if request.watch_draws:
        before = draws.states(importer.modules.values())
    objects: dict[str, Any] = {}
    whose = partial(students_file, folder=importer.folder, support=importer.setup.support)
    lines = reply.setdefault("trace", []) if request.trace else []
    try:
        with tracing(whose, request.arrays, lines) if request.trace else nullcontext():
            for call in request.calls:
                reply["results"].append(perform(call, objects, build))
    finally:
        if before:
            after = draws.states(importer.modules.values())
            reply["global_draws"] = [name for name in before if before[name] != after[name]]
    for container, pickled in zip(request.containers, pickles, strict=True):
        if pickle.dumps(container) != pickled:
            changed = plain(container)
            if not same(changed, plain(pickle.loads(pickled)), tolerance=0):
                reply.setdefault("changed", []).append(changed)


def perform(call: Call, objects: dict[str, Any], build: Callable[[Any], Any]) -> Any:
    owner = importlib.import_module(call.module) if call.module else objects[call.label]
    function = getattr(owner, call.name)
    args = [build(arg) for arg in call.args]
    kwargs = {name: build(arg) for name, arg in call.kwargs.items()}
    if call.makes:
        objects[call.label] = function(*args, **kwargs)
        return None
    if call.repeats is None:
        return plain(function(*args, **kwargs))
    return [plain(function(*args, **kwargs)) for _ in range(call.repeats)]
