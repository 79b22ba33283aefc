"""Running a check. If it is a property, Hypothesis gives it the same examples on every machine."""

import importlib
import random
import sys
import warnings
from collections.abc import Callable
from functools import wraps
from types import ModuleType
from typing import Any

import hypothesis
import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity, settings
from hypothesis.errors import Flaky, HypothesisException, HypothesisWarning

from bellmark.kit.checking.failure import RAN_TO_THE_END, Failure
from bellmark.kit.checking.student import Student

Example = dict[str, Any]

SHRINK_CALLS = 80
# Until one fails, a property's examples are the same for everyone. So they are drawn once, at
# release, and kept among the check's answers under this label.
EXAMPLES = "@given"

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
    if not hypothesis.is_hypothesis_test(check):
        return _call(check, student)
    student.drew_inputs = True
    if student.recording or EXAMPLES not in student.answers:
        return _draw_examples(check, student, shrink)
    try:
        _repeat_examples(check, student)
    except HypothesisException:  # it calls `assume`, `note` or the like, so Hypothesis must run it
        _draw_examples(check, student, shrink)
    except Failure as failure:
        if shrink and failure.kind in RAN_TO_THE_END:
            _draw_examples(check, student, shrink)  # raises a smaller one, if it finds one
        raise


def _call(body: Callable[[Student], None], student: Student) -> None:
    try:
        try:
            body(student)
        except AssertionError as error:
            headline = str(error) or "The result is not what the stub describes."
            raise student.failure(headline) from None
    except Failure as failure:
        failure.calls = student.calls
        raise


def _try_example(body: Callable[..., None], student: Student, example: Example) -> None:
    student.reseed(repr([*example.values()]))
    _call(lambda student: body(student=student, **example), student)


def _draw_examples(check: Any, student: Student, shrink: bool) -> None:
    body = check.hypothesis.inner_test
    smallest: Failure | None = None
    calls_left = SHRINK_CALLS if shrink else 0
    begun: list[Example] = []
    passed = 0  # of those. The others failed, or were turned down by `assume`.

    @wraps(body)
    def attempt(*_: Any, **arguments: Any) -> None:
        nonlocal smallest, calls_left, passed
        calls_left -= smallest is not None
        if calls_left < 0:
            raise _Halt
        begun.append({name: value for name, value in arguments.items() if value is not student})
        try:
            _try_example(body, student, begun[-1])
        except Failure as failure:
            can_go_on = failure.kind in RAN_TO_THE_END
            smallest = failure if can_go_on else smallest or failure
            raise (_Smaller if shrink and can_go_on else _Halt) from None
        passed += 1

    check.hypothesis.inner_test = attempt
    try:
        hypothesis.seed(student.seed)(check)
        # There is no database. Without a key, Hypothesis would make one from the check's source.
        check._hypothesis_internal_database_key = None
        check(student=student)
    except (_Halt, _Smaller, Flaky):
        if smallest is None:
            raise
        raise smallest from None
    finally:
        check.hypothesis.inner_test = body
    can_repeat = passed == len(begun) and all(_is_constant((*e.values(),)) for e in begun)
    if student.recording and can_repeat:
        student.answers[EXAMPLES] = begun


def _repeat_examples(check: Any, student: Student) -> None:
    random.seed(0)  # as Hypothesis does, for a check that draws from the global generators
    np.random.seed(0)
    with warnings.catch_warnings():
        warnings.simplefilter("error", HypothesisWarning)  # all that `assume` gives when misplaced
        for example in student.answers[EXAMPLES]:
            restored = {name: _with_tuples(value) for name, value in example.items()}
            _try_example(check.hypothesis.inner_test, student, restored)


def _with_tuples(value: Any) -> Any:
    """JSON has turned them into lists."""
    return tuple(map(_with_tuples, value)) if type(value) is list else value


def _is_constant(value: Any) -> bool:
    """No check can have changed it, or drawn more from it."""
    if type(value) is tuple:
        return all(map(_is_constant, value))
    return value is None or type(value) in (bool, int, float, str)
