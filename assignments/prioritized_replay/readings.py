"""How the probes of this part read a buffer's priorities."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from bellmark.checks import Call, Student, do

from ..shared.buffer_probing import GIVEN
from ..shared.observing import near, unless_it_raises
from .cases import HUGE, NO_FLOOR, filled

# Errors this large hide a wrong floor, and rounding to whole numbers.
LARGE = 1e6
FLAT = 0.01  # a power this small is no dependence at all


def with_errors(errors: Sequence[float], **settings: Any) -> list[Call]:
    """A buffer with one transition for each error, and by default no floor to speak of."""
    settings.setdefault("floor", NO_FLOOR)
    return filled(GIVEN[: len(errors)], errors, **settings)


def probabilities(student: Student, script: list[Call]) -> list[float]:
    return [float(p) for p in student.script(*script, do("probabilities"))[-1]]


def odds(student: Student, script: list[Call], slot: int = 1, other: int = 0) -> float:
    """How many times as likely one slot is as another."""
    found = probabilities(student, script)
    return found[slot] / found[other] if found[other] else math.inf


def power(student: Student, **settings: Any) -> float:
    """The power of the error to which a slot's probability is proportional."""
    return math.log(odds(student, with_errors([LARGE, 16 * LARGE], **settings)), 16)


def follows_errors(student: Student) -> bool:
    """By their sizes, and not only by their order."""
    closer = odds(student, with_errors([LARGE, 4 * LARGE]))
    return FLAT < power(student) < math.inf and not near(closer, 16 ** power(student))


def forgets_old_priority(student: Student) -> bool:
    script = with_errors([64 * LARGE, 4 * LARGE])
    lowered = odds(student, [*script, do("set_error", 0, LARGE)])
    return near(lowered, odds(student, with_errors([LARGE, 4 * LARGE])))


def drifts(reading: Callable[[list[Call]], Any]) -> bool:
    """Does a priority that has been replaced leave a trace in the reading, but only if huge?"""
    usual, larger, huge = (
        unless_it_raises(reading, [*with_errors([1.0, error, 4.0]), do("set_error", 1, 2.0)])
        for error in (2.0, 64.0, HUGE)
    )
    return usual is not None and usual == larger != huge
