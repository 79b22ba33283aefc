"""Running a check. If it is a property, Hypothesis gives it the same examples on every machine."""

import importlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from types import ModuleType
from typing import Any

import hypothesis
import hypothesis.strategies
from hypothesis import HealthCheck, Phase, Verbosity, settings

from bellmark.kit.failure import Failure
from bellmark.kit.student import Student

Example = dict[str, Any]

SHRINK_CALLS = 80
# By check and seed. Until one fails they are the same for everyone, so a class draws them once.
_examples: dict[tuple[Any, str], list[Example]] = {}

settings.register_profile(
    "bellmark",
    settings.get_profile("default"),
    database=None,
    deadline=None,
    derandomize=False,
    print_blob=False,
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.explicit, Phase.generate, Phase.shrink],
    verbosity=Verbosity.quiet,
)


def _set_if_there(module: str, name: str, value: Any) -> None:
    """Hypothesis has no setting for these. If a new version moves one, nothing is done."""
    if hasattr(sys.modules.get(module), name):
        setattr(sys.modules[module], name, value)


# It would mix in constants from whichever of the student's or staff's modules are imported.
_set_if_there(
    "hypothesis.internal.conjecture.providers", "is_local_module_file", lambda *_, **__: False
)
# It would also time every garbage collection, in a callback that swallows Ctrl-C.
_set_if_there("hypothesis.internal.conjecture.junkdrawer", "_gc_initialized", True)


def import_checks(name: str) -> ModuleType:
    """A property takes its settings when it is defined. A student's own tests keep theirs."""
    if name in sys.modules:
        return sys.modules[name]
    previous = settings.get_current_profile_name()
    settings.load_profile("bellmark")
    try:
        return importlib.import_module(name)
    finally:
        settings.load_profile(previous)


class _Halt(BaseException):
    """Leaves Hypothesis at once: it would retry an ordinary exception."""


class _Smaller(Exception):
    """Tells Hypothesis that this example fails too."""


def run_check(check: Callable[..., None], student: Student, *, shrink: bool) -> None:
    try:
        if hypothesis.is_hypothesis_test(check):
            _run_property(check, student, shrink)
        else:
            check(student)
    except AssertionError as error:
        raise student.failure(str(error) or "The result is not what the stub describes.") from None


def _run_property(check: Any, student: Student, shrink: bool) -> None:
    inner = check.hypothesis.inner_test
    smallest: Exception | None = None
    calls_left = SHRINK_CALLS if shrink else 0
    begun: list[Example] = []
    passed = 0  # of those. The others failed, or were turned down by `assume`.

    @wraps(inner)
    def attempt(*args: Any, **arguments: Any) -> None:
        nonlocal smallest, calls_left, passed
        calls_left -= smallest is not None
        if calls_left < 0:
            raise _Halt
        begun.append({name: value for name, value in arguments.items() if value is not student})
        student.reseed(repr([*begun[-1].values()]))
        try:
            inner(*args, **arguments)
        except (Failure, AssertionError) as failure:
            can_go_on = not isinstance(failure, Failure) or failure.kind in ("wrong", "raised")
            smallest = failure if can_go_on else smallest or failure
            raise (_Smaller if shrink and can_go_on else _Halt) from None
        passed += 1

    def repeat() -> None:
        for example in _examples[check, student.seed]:
            attempt(student=student, **example)

    student.drew_inputs = True
    check.hypothesis.inner_test = attempt
    try:
        if (check, student.seed) in _examples and not shrink:
            with suppress(hypothesis.errors.Unsatisfiable):  # `assume` passed over one this time
                return _as_one_example(repeat)
        hypothesis.seed(student.seed)(check)
        # There is no database. Without a key, Hypothesis would make one from the check's source.
        check._hypothesis_internal_database_key = None
        check(student=student)
    except (_Halt, _Smaller, hypothesis.errors.Flaky):
        if smallest is None:
            raise
        raise smallest from None
    finally:
        check.hypothesis.inner_test = inner
    if passed == len(begun) and all(_is_constant((*example.values(),)) for example in begun):
        _examples[check, student.seed] = begun


def _is_constant(value: Any) -> bool:
    """No check can have changed it, or drawn more from it."""
    if type(value) is tuple:
        return all(map(_is_constant, value))
    return value is None or type(value) in (bool, int, float, str)


@hypothesis.seed(0)
@settings(settings.get_profile("bellmark"), max_examples=1)
@hypothesis.given(_=hypothesis.strategies.none())
def _as_one_example(work: Callable[[], None], _: None) -> None:
    """So that `note`, `assume` and the like can be called."""
    work()
