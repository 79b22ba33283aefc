"""The only code that touches a student's: it imports it, calls it and reports in plain data.

When grading this runs in a worker, so nothing it returns is trusted.
"""

import importlib
import pickle
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from bellmark.kit.values import plain, same

Ask = Callable[[Any], Any]
NOT_THE_STUDENTS = {"bellmark", "checks", "conftest.py", "site-packages"}

last_error: BaseException | None = None  # for `pytest --pdb`
other_modules = set(sys.modules)  # those known not to be the student's


@dataclass(frozen=True)
class Step:
    """One call: of a function or class in `module`, or of a method of an object made earlier."""

    name: str
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    module: str = ""
    makes: bool = False
    label: str = ""
    repeats: int | None = None

    def on(self, label: str) -> "Step":
        """Say which object is made or used, in a script with several."""
        return replace(self, label=label)

    def times(self, repeats: int) -> "Step":
        """Make the call `repeats` times. Its result is then the list of their results."""
        return replace(self, repeats=repeats)


@dataclass(frozen=True)
class StandIn:
    """An argument that stays with the check. `build(ask)` makes what the student's code gets."""

    index: int
    build: Callable[..., Any]


@dataclass(frozen=True)
class Request:
    steps: list[Step]
    arrays: list[Any]  # the arguments whose changes go back, with every message
    containers: list[Any]  # the lists and dicts among the arguments
    reimport: bool
    support: list[str]  # the course's own packages, which are not the student's


class _Dismissed(BaseException):
    """The check has seen enough."""


def execute(request: Request, ask: Ask, folder: str) -> dict[str, Any]:
    global last_error
    foreign = NOT_THE_STUDENTS | set(request.support)
    if request.reimport:
        _forget_modules(folder, foreign)
    sent = [array.tobytes() for array in request.arrays]
    pickles = [pickle.dumps(container) for container in request.containers]

    def changed_arrays() -> list[Any]:
        """Each array, or None if it is as it was when last sent."""
        changed: list[Any] = [None] * len(sent)
        for i, array in enumerate(request.arrays):
            if (content := array.tobytes()) != sent[i]:
                sent[i], changed[i] = content, array
        return changed

    def ask_host(index: int, method: str, *args: Any) -> Any:
        go_on, answer = ask([index, method, *map(plain, args), *changed_arrays()])
        if not go_on:
            raise _Dismissed
        return answer

    def build(arg: Any) -> Any:
        return arg.build(partial(ask_host, arg.index)) if isinstance(arg, StandIn) else arg

    reply: dict[str, Any] = {"results": [], "changed": [], "error": None}
    objects: dict[str, Any] = {}
    last_error = None
    try:
        for step in request.steps:
            reply["results"].append(perform(step, objects, build))
        for container, before in zip(request.containers, pickles, strict=True):
            if pickle.dumps(container) != before:
                after = plain(container)
                if not same(after, plain(pickle.loads(before)), tolerance=0):
                    reply["changed"].append(after)
    except _Dismissed:
        pass
    except BaseException as error:
        last_error = error
        reply["error"] = _describe(error, folder, foreign)
    reply["arrays"] = changed_arrays()
    return reply


def perform(step: Step, objects: dict[str, Any], build: Callable[[Any], Any]) -> Any:
    owner = importlib.import_module(step.module) if step.module else objects[step.label]
    function = getattr(owner, step.name)
    args = [build(arg) for arg in step.args]
    kwargs = {name: build(arg) for name, arg in step.kwargs.items()}
    if step.makes:
        objects[step.label] = function(*args, **kwargs)
        return None
    if step.repeats is None:
        return plain(function(*args, **kwargs))
    return [plain(function(*args, **kwargs)) for _ in range(step.repeats)]


def _students_file(path: str | None, folder: str, foreign: set[str]) -> str | None:
    if path is None or not Path(path).is_relative_to(folder):
        return None
    relative = Path(path).relative_to(folder)
    return relative.as_posix() if foreign.isdisjoint(relative.parts) else None


def _forget_modules(folder: str, foreign: set[str]) -> None:
    for name in sys.modules.keys() - other_modules:
        if _students_file(getattr(sys.modules[name], "__file__", None), folder, foreign):
            del sys.modules[name]
        else:
            other_modules.add(name)


def _describe(error: BaseException, folder: str, foreign: set[str]) -> list[str]:
    """The error's type, text, file, line, function and code, then the file being imported."""
    # Dropping the frames' variables first gives back the memory of code that ran out of it.
    if isinstance(error, MemoryError):
        traceback.clear_frames(error.__traceback__)
    place, importing = ["", "", "", ""], ""
    for frame in traceback.extract_tb(error.__traceback__):
        if file := _students_file(frame.filename, folder, foreign):
            place = [file, str(frame.lineno), frame.name, frame.line or ""]
            importing = file if frame.name == "<module>" else importing
    text = "".join(traceback.format_exception_only(error)).partition(": ")[2].strip()
    if isinstance(error, SyntaxError) and (file := _students_file(error.filename, folder, foreign)):
        place, text = [file, str(error.lineno), "", (error.text or "").strip()], error.msg
    text = text[:1000].replace(str(Path(folder, "_"))[:-1], "")
    return [plain(item) for item in (type(error).__name__, text, *place, importing)]
