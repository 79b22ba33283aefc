"""`student`, the one argument of every check: its only way to the student's code."""

import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from random import Random
from typing import Any

import numpy as np

from bellmark.kit.checking.failure import Failure
from bellmark.kit.checking.hosting import Hosted, HostedArguments, copy_back
from bellmark.kit.checking.values import same, shaped_like, show, storable
from bellmark.kit.worker.draws import Packed
from bellmark.kit.worker.errors import error_failure, garbled
from bellmark.kit.worker.execute import Call, Request, Send, StandIn
from bellmark.kit.worker.importer import Setup

Run = Callable[[Request, Send], Any]  # takes a request to `execute`, here or in a worker
MOST_SKIPPED = 20


def new(name: str, /, *args: Any, **kwargs: Any) -> Call:
    """In a script: make an object of the student's class."""
    return Call(name, args, kwargs, makes=True)


def do(method: str, /, *args: Any, **kwargs: Any) -> Call:
    """In a script: call a method of that object."""
    return Call(method, args, kwargs)


@dataclass(repr=False)
class Student:
    run: Run
    modules: Mapping[str, str]  # the module of each function and class
    setup: Setup
    seed: str
    answers: dict[str, Any] = field(default_factory=dict)  # the reference's, for this check
    recording: bool = False
    reimport: bool = False  # before every call, so that no state is left from the last
    probing: bool = False  # the global generators follow the `rng` argument, and are watched
    traced_call: int = 0  # the call, counted from 1, whose lines go into `trace`
    trace: Any = None
    scores: dict[str, float] = field(default_factory=dict)  # for the leaderboard
    note: str = ""  # shown to the student if the check passes
    student_id: str = ""  # as the student gave it, for staff to compare with the submitter's
    changed: list[Any] = field(default_factory=list)  # the last call's altered lists and dicts
    global_draws: list[str] = field(default_factory=list)  # in a probe, what the last call used
    skipped: dict[str, str] = field(default_factory=dict)  # why, by file and top-level line
    printed: list[str] = field(default_factory=list)  # at home, by each call that printed
    called: set[str] = field(default_factory=set)
    calls: int = 0
    drew_inputs: bool = False
    _random: Random | None = None
    _in_property: bool = False
    _last_calls: list[Call] = field(default_factory=list)
    _arrays_before: dict[int, Any] = field(default_factory=dict)  # copies, by id

    def __repr__(self) -> str:
        return "student"

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(repr(self))  # Hypothesis would otherwise print every field, for each @example

    @property
    def random(self) -> Random:
        """The source of a check's inputs. Unlike NumPy's, its streams outlast new versions."""
        if self._random is None:
            self._random = Random(self.seed)
        self.drew_inputs = True
        return self._random

    def reseed(self, example: str) -> None:
        self._random, self._in_property = Random(self.seed + example), True

    def rng(self) -> np.random.Generator:
        """A new generator to pass as an argument. The call advances only its own copy."""
        return np.random.default_rng(self.random.getrandbits(63))

    def call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        """Call a function. Array arguments change in place, as they would in a direct call."""
        return self._run([Call(name, args, kwargs, self.modules[name])])[0]

    def repeat(self, times: int, name: str, /, *args: Any, **kwargs: Any) -> list[Any]:
        """Call a function many times with the same arguments, and list the results."""
        results: list[Any] = self._run([Call(name, args, kwargs, self.modules[name]).times(times)])
        return [None] * times if results[0] is None else list(results[0])  # None after Enough

    def script(self, *calls: Call) -> list[Any]:
        """Run `new(...)` and `do(...)` calls in order, and list one result for each."""
        return self._run([c._replace(module=self.modules[c.name]) if c.makes else c for c in calls])

    def expected(self, label: str, got: Any) -> Any:
        """What the reference solution had as `got` when it ran this check at release."""
        if self._in_property:  # examples vary with the version of Hypothesis, and by shrinking
            raise RuntimeError("student.expected cannot be used under @given.")
        if self.recording:
            self.answers[label] = storable(got)
        return self.answers[label]

    def expect(self, got: Any, want: Any, headline: str) -> None:
        """Fail, showing the last call, unless the two are equal but for rounding."""
        if not same(got, want):
            raise self.failure(headline, Expected=show(want), Yours=show(shaped_like(got, want)))

    def failure(self, headline: str, **details: str) -> Failure:
        """A failure that begins with the last call and its arguments."""
        return Failure(headline, Call=describe(self._last), **details)

    @property
    def _last(self) -> list[Call]:
        """The last calls, with their arrays as they were beforehand."""
        return _substitute(self._last_calls, self._arrays_before)

    def _run(self, calls: list[Call]) -> list[Any]:
        given = {id(a): a for c in calls for a in (*c.args, *c.kwargs.values())}.values()
        arrays, containers = [], []
        hosted: list[Hosted] = []
        sent_as: dict[int, Any] = {}
        for argument in given:
            if isinstance(argument, np.ndarray):
                arrays.append(argument)
            elif isinstance(argument, (list, dict)):
                containers.append(argument)
            elif isinstance(argument, Hosted):
                sent_as[id(argument)] = StandIn(len(hosted), argument.stand_in())
                hosted.append(argument)
            elif type(argument) is np.random.Generator:
                sent_as[id(argument)] = Packed(argument)
        if self.recording or self.probing:  # every check has been recorded before it is used
            for argument in [*given][:20]:
                _require_sendable(sent_as.get(id(argument), argument))
        self._last_calls, self._arrays_before = calls, {id(a): a.copy() for a in arrays}
        request = Request(
            _substitute(calls, sent_as),
            arrays,
            containers,
            self.setup if self.reimport or not self.calls else None,
            _seed_from(given) if self.probing else None if self.calls else 0,
            self.probing,
            self.calls + 1 == self.traced_call,
        )
        self.calls += 1
        self.called.update(call.name for call in calls if call.module)
        host = HostedArguments(hosted, arrays)
        return self._read(self.run(request, host), host, calls)

    def _read(self, reply: Any, host: HostedArguments, calls: list[Call]) -> list[Any]:
        """Nothing in the reply is trusted."""
        if type(reply) is dict and reply.get("messages") is not None:
            host(reply["messages"])
        if host.broke:
            raise host.broke
        if type(reply) is not dict or type(results := reply.get("results")) is not list:
            raise garbled()
        self._note_side_effects(reply)
        if isinstance(host.ended, Failure):
            raise host.ended
        if host.ended:
            return [None] * len(calls)
        copy_back(reply.get("arrays"), host.arrays)
        if (error := reply.get("error")) is not None:
            raise error_failure(error, describe(self._last[: len(results) + 1]))
        if len(results) != len(calls) or any(
            call.repeats is not None and (type(result) is not list or len(result) != call.repeats)
            for call, result in zip(calls, results, strict=True)
        ):
            raise garbled()
        return results

    def _note_side_effects(self, reply: dict[str, Any]) -> None:
        def listed(key: str) -> list[Any]:
            return value if type(value := reply.get(key)) is list else []

        if self.calls == self.traced_call:
            self.trace = listed("trace")
        self.changed = listed("changed")
        self.global_draws = [name for name in listed("global_draws") if type(name) is str]
        for entry in listed("skipped")[:MOST_SKIPPED]:
            match entry:
                case [str(place), str(why)] if len(self.skipped) < MOST_SKIPPED:
                    self.skipped[place[:200]] = why[:300]
        if self.setup.at_home and reply.get("printed"):
            self.printed.append(f"--- {describe(self._last)[:300]}\n{reply['printed']}")


def _seed_from(arguments: Iterable[Any]) -> int:
    states = [a.bit_generator.state for a in arguments if isinstance(a, np.random.Generator)]
    return zlib.crc32(repr(states).encode()) // 2


def _require_sendable(value: Any, depth: int = 3) -> None:
    """A worker has none of the checks' code, so it could not rebuild what they define."""
    if isinstance(value, (int, float, str, np.ndarray)):
        return
    if isinstance(value, StandIn):
        value = value.build
    if str(getattr(value, "__module__", "")).partition(".")[0] == "checks":
        name = getattr(value, "__name__", type(value).__name__)
        raise TypeError(
            f"{name} is defined in a check, so it cannot be passed to the student's code, which "
            "runs in another process. Define it in a support package such as rl_lab, or make it "
            'Hosted. See "Arguments" in docs/check-reference.md.'
        )
    inside: Any = value.values() if isinstance(value, dict) else value
    if isinstance(value, partial):
        inside = [value.func, *value.args, *value.keywords.values()]
    if depth and isinstance(value, (list, tuple, dict, partial)):
        for item in list(inside)[: None if isinstance(value, partial) else 1]:
            _require_sendable(item, depth - 1)


def _substitute(calls: list[Call], by_id: dict[int, Any]) -> list[Call]:
    if not by_id:
        return calls
    return [
        call._replace(
            args=tuple([by_id.get(id(a), a) for a in call.args]),
            kwargs={name: by_id.get(id(a), a) for name, a in call.kwargs.items()},
        )
        for call in calls
    ]


def describe(calls: list[Call], most: int = 12) -> str:
    """The calls as Python. Of a long script, the end."""
    texts = []
    for call in calls[-most:]:
        args = [*map(show, call.args), *(f"{k}={show(v)}" for k, v in call.kwargs.items())]
        owner = call.label and call.label + (" = " if call.makes else ".")
        times = f" {call.repeats} times" if (call.repeats or 0) > 1 else ""
        texts.append(f"{owner}{call.name}({', '.join(args)}){times}")
    return "; ".join(["..."] * (len(calls) > most) + texts)
