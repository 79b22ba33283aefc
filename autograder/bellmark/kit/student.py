"""`student`, the one argument of every check: its only way to the student's code."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

import numpy as np

from bellmark.kit.execute import Ask, Request, StandIn, Step
from bellmark.kit.failure import Failure
from bellmark.kit.replies import copy_back, error_failure, garbled
from bellmark.kit.values import same, shaped_like, show, storable

Runner = Callable[[Request, Ask], Any]  # takes a request to `execute`, here or in a worker


class Hosted:
    """An argument, such as an environment, that stays with the check while student code uses it.

    The student's code gets `stand_in()(ask)`. Its `ask("step", 1)` is answered here by
    `on_step(1)`, once the call's array arguments have been brought up to date. Its `repr`
    stands for it in messages, so keep that to a word.
    """

    def stand_in(self) -> Callable[..., Any]:
        """A class or `functools.partial` from the course's support package."""
        raise NotImplementedError


class Enough(Exception):
    """Raised by a hosted object to end the call early, without failing the check."""


def new(name: str, /, *args: Any, **kwargs: Any) -> Step:
    """In a script: make an object of the student's class."""
    return Step(name, args, kwargs, makes=True)


def do(method: str, /, *args: Any, **kwargs: Any) -> Step:
    """In a script: call a method of that object."""
    return Step(method, args, kwargs)


@dataclass(repr=False)
class Student:
    runner: Runner
    modules: Mapping[str, str]  # the module of each function and class
    support: list[str]
    seed: str
    answers: dict[str, Any] = field(default_factory=dict)  # the reference's, for this check
    recording: bool = False
    reimport: bool = False  # before every call, so that no state is left from the last
    scores: dict[str, float] = field(default_factory=dict)  # for the leaderboard
    note: str = ""  # shown to the student if the check passes
    changed: list[Any] = field(default_factory=list)  # the last call's altered lists and dicts
    calls: int = 0
    drew: bool = False
    _random: Random | None = None
    _in_property: bool = False
    _last: list[Step] = field(default_factory=list)

    def __repr__(self) -> str:
        return "student"

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(repr(self))  # Hypothesis would otherwise print every field, for each @example

    @property
    def random(self) -> Random:
        """The source of a check's inputs. Unlike NumPy's, its streams outlast new versions."""
        if self._random is None:
            self._random = Random(self.seed)
        self.drew = True
        return self._random

    def reseed(self, example: str) -> None:
        self._random, self._in_property = Random(self.seed + example), True

    def rng(self) -> np.random.Generator:
        """A new generator to pass as an argument. The call advances only its own copy."""
        return np.random.default_rng(self.random.getrandbits(63))

    def call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        """Call a function. Array arguments change in place, as they would in a direct call."""
        return self._run([Step(name, args, kwargs, self.modules[name])])[0]

    def repeat(self, times: int, name: str, /, *args: Any, **kwargs: Any) -> list[Any]:
        """Call a function many times with the same arguments, and list the results."""
        results: list[Any] = self._run([Step(name, args, kwargs, self.modules[name]).times(times)])
        return list(results[0])

    def script(self, *steps: Step) -> list[Any]:
        """Run `new(...)` and `do(...)` steps in order, and list one result for each."""
        return self._run([replace(s, module=self.modules[s.name]) if s.makes else s for s in steps])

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

    def _run(self, steps: list[Step]) -> list[Any]:
        given = {id(a): a for step in steps for a in (*step.args, *step.kwargs.values())}
        arrays = [a for a in given.values() if isinstance(a, np.ndarray)]
        containers = [a for a in given.values() if isinstance(a, (list, dict))]
        host = _Host([a for a in given.values() if isinstance(a, Hosted)], arrays)
        stand_ins = {id(a): StandIn(i, a.stand_in()) for i, a in enumerate(host.objects)}
        self._last = _substitute(steps, {id(array): array.copy() for array in arrays})
        self.calls += 1
        sent = _substitute(steps, stand_ins)
        reply = self.runner(Request(sent, arrays, containers, self.reimport, self.support), host)
        if isinstance(host.ended, Failure):
            raise host.ended
        match reply:
            case {"results": list(results), "changed": list(changed), "error": error}:
                self.changed = changed
                copy_back(reply.get("arrays"), arrays)
            case _:
                raise garbled()
        if host.ended:
            return [None] * len(steps)
        if error is not None:
            raise error_failure(error, describe(self._last[: len(results) + 1]))
        if len(results) != len(steps) or any(
            step.repeats is not None and (type(result) is not list or len(result) != step.repeats)
            for step, result in zip(steps, results, strict=True)
        ):
            raise garbled()
        return results


@dataclass
class _Host:
    """Answers the stand-ins of one call."""

    objects: list[Hosted]
    arrays: list[Any]
    ended: Failure | Enough | None = None

    def __call__(self, message: Any) -> tuple[bool, Any]:
        if self.ended:  # the student's code swallowed the request to stop
            raise self.ended if isinstance(self.ended, Failure) else garbled()
        try:
            match message:  # which object, its method, the arguments and then the arrays
                case [int(i), str(name), *rest] if 0 <= i < len(self.objects):
                    if method := getattr(self.objects[i], "on_" + name, None):
                        count = method.__code__.co_argcount - 1
                        if len(rest) == count + len(self.arrays):
                            copy_back(rest[count:], self.arrays)
                            return True, method(*rest[:count])
            raise garbled()
        except (Failure, Enough) as ended:
            self.ended = ended
            return False, None


def _substitute(steps: list[Step], by_id: dict[int, Any]) -> list[Step]:
    if not by_id:
        return steps
    return [
        replace(
            step,
            args=tuple(by_id.get(id(a), a) for a in step.args),
            kwargs={name: by_id.get(id(a), a) for name, a in step.kwargs.items()},
        )
        for step in steps
    ]


def describe(steps: list[Step], most: int = 12) -> str:
    """The calls as Python. Of a long script, the end."""
    texts = []
    for step in steps[-most:]:
        args = [*map(show, step.args), *(f"{k}={show(v)}" for k, v in step.kwargs.items())]
        owner = step.label and step.label + (" = " if step.makes else ".")
        times = f" {step.repeats} times" if (step.repeats or 0) > 1 else ""
        texts.append(f"{owner}{step.name}({', '.join(args)}){times}")
    return "; ".join(["..."] * (len(steps) > most) + texts)
