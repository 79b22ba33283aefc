"""How the probes of this part read a buffer's priorities."""

import math
from collections.abc import Sequence
from typing import Any

from bellmark.checks import Call, Student, do

from ..shared.buffer_probing import GIVEN
from ..shared.observing import near
from .cases import NO_FLOOR, filled

# Errors this large hide a wrong floor, and rounding to whole numbers.
LARGE = 1e6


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
    return 0.1 < power(student) < 3


def forgets_old_priority(student: Student) -> bool:
    script = with_errors([64 * LARGE, 4 * LARGE])
    lowered = odds(student, [*script, do("set_error", 0, LARGE)])
    return near(lowered, odds(student, with_errors([LARGE, 4 * LARGE])))
