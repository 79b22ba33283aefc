"""Experiments on how a `PrioritizedBuffer` turns errors into probabilities."""

from collections.abc import Iterator

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student, do

from ..shared.buffer_probing import GIVEN
from ..shared.observing import near, unless_it_raises
from .cases import NO_FLOOR, filled
from .readings import (
    LARGE,
    follows_errors,
    forgets_old_priority,
    odds,
    power,
    probabilities,
    with_errors,
)


@tags("PrioritizedBuffer", "priorities", "slots")
def form_of_probabilities(student: Student) -> Iterator[str]:
    def found(exponent: float) -> list[float]:
        return probabilities(student, with_errors([2.0, 5.0, 9.0], exponent=exponent, floor=1.0))

    plain, rooted, flat = found(1.0), found(0.5), found(0.0)
    if len(plain) == 9:
        yield "lists-unfilled-slots"
    if not near(sum(plain), 1):
        yield "not-normalised"
    elif not near(sum(rooted), 1):
        yield "normalised-before-exponent"
    elif near(sum(flat[:3]), 3 / 9):
        yield "unfilled-slots-at-exponent-zero"
    wrapped = unless_it_raises(probabilities, student, filled(GIVEN[:5], capacity=4))
    if wrapped is not None and len(wrapped) < 3 == len(plain):
        yield "lists-too-few"
    script = with_errors([2.0, 5.0], exponent=0.5)
    first, again = student.script(*script, do("probabilities").times(2))[-1]
    if not np.allclose(first, again, equal_nan=True):
        yield "asking-changes-priorities"
    other = [call.on("other") for call in with_errors([LARGE, 2.0, 3.0])]
    script = filled(GIVEN[:2])
    alone, beside = (probabilities(student, script + more) for more in ([], other))
    if repr(alone) != repr(beside):
        yield "shared-between-buffers"


@tags("PrioritizedBuffer", "priorities")
def exponent(student: Student) -> Iterator[str]:
    whole = power(student)
    if abs(whole) < 0.01:
        if near(power(student, exponent=NO_FLOOR, floor=1.0), 1):
            yield "exponent-and-floor-swapped"
        elif not near(odds(student, with_errors([0.25, 0.5])), 1):
            yield "clips-errors"
        else:
            yield "errors-ignored"
        return
    if near(abs(whole), 2):
        yield "squares-the-error"
    elif not near(whole, 1):
        yield "not-proportional"
        return
    applied = power(student, exponent=0.5) / whole
    if near(applied, 1):
        yield "exponent-ignored"
    elif near(applied, 0.5**2):
        yield "exponent-twice"
    elif not near(applied, 0.5):
        yield "wrong-exponent"


@tags("PrioritizedBuffer", "priorities")
def new_error(student: Student) -> Iterator[str]:
    if not follows_errors(student):
        return
    signed = unless_it_raises(odds, student, with_errors([-3.0, 3.0], floor=2.0))
    if signed is None or not near(signed, odds(student, with_errors([3.0, 3.0], floor=2.0))):
        yield "error-keeps-its-sign"
    if near(odds(student, with_errors([2.125, 2.25], floor=0.125)), 1):
        yield "integer-priorities"
    if not forgets_old_priority(student):
        yield "old-priority-counts"


@tags("PrioritizedBuffer", "priorities")
def floor(student: Student) -> Iterator[str]:
    if not near(power(student), 1):
        return

    def floor_seen(errors: list[float], exponent: float = 1.0) -> float:
        """The number that, added to both errors, would give the probabilities seen."""
        found = odds(student, with_errors(errors, floor=64.0, exponent=exponent))
        ratio: float = found ** (1 / power(student, exponent=exponent))
        return (errors[1] - ratio * errors[0]) / (ratio - 1)

    high, low = (odds(student, with_errors([256.0, 1024.0], floor=f)) for f in (64.0, 16.0))
    if near(high, low):
        small, smaller = (odds(student, with_errors([4.0, 1024.0], floor=f)) for f in (64.0, 16.0))
        if near(small, smaller):
            yield "floor-ignored"
        else:
            yield "floor-as-minimum"
    elif abs(floor_seen([256.0, 1024.0]) - 64) > 2:
        yield "wrong-floor"
    elif near(power(student, exponent=0.5), 0.5) and floor_seen([256.0, 1024.0], 0.5) > 128:
        yield "floor-after-exponent"


PROBES = [form_of_probabilities, exponent, new_error, floor]
