"""Small tools for probes, which must go on observing code that is wrong in unknown ways."""

import math
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from bellmark.checks import Call, Failure, Student

from .random_hints import global_random_hints

T = TypeVar("T")


def unless_it_raises(experiment: Callable[..., T], *args: Any, **kwargs: Any) -> T | None:
    """The experiment's result, or None if the student's code raised an error."""
    try:
        return experiment(*args, **kwargs)
    except Failure as failure:
        if failure.kind != "raised":
            raise
        return None


def error_of(experiment: Callable[..., Any], *args: Any, **kwargs: Any) -> str:
    """What is said of the error that the student's code raised in the experiment, if any."""
    try:
        experiment(*args, **kwargs)
    except Failure as failure:
        if failure.kind != "raised":
            raise
        return failure.headline
    return ""


def last_answer(student: Student, *script: Call) -> Any:
    """What the script's last call returned, or None if any call raised an error."""
    answers = unless_it_raises(student.script, *script)
    return answers and answers[-1]


def near(got: float, want: float) -> bool:
    """Equal to three digits: enough to tell formulas apart, whatever the rounding."""
    return math.isclose(got, want, rel_tol=1e-3, abs_tol=1e-9)


def randomness_hints(
    student: Student, draws: Callable[[np.random.Generator], list[Any]]
) -> Iterator[str]:
    """`draws(rng)` makes one call of the student's code, and lists what came of its draws."""
    first = draws(np.random.default_rng(1))
    if student.global_draws:
        yield from global_random_hints(student)
    elif len(set(first)) > 1 and first == draws(np.random.default_rng(2)):
        yield "rng-makes-no-difference"
