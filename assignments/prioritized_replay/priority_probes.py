"""Experiments on how a `PrioritizedBuffer` turns errors into probabilities."""

from collections.abc import Iterator

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student, do

from ..shared.buffer_probing import GIVEN
from ..shared.observing import near, unless_it_raises
from .cases import filled
from .readings import (
    FLAT,
    LARGE,
    drifts,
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

    plain, rooted, flat = found(1.0), found(0.5), unless_it_raises(found, 0.0)
    if flat is None:
        yield "refuses-zero"
    if not near(sum(plain), 1) or not near(sum(rooted), 1):
        yield "not-normalised"
    if len(plain) > 3 or (flat and near(sum(rooted), 1) and near(sum(flat), 3 / 9)):
        yield "counts-unfilled-slots"
    script = with_errors([2.0, 5.0], exponent=0.5)
    first, again = student.script(*script, do("probabilities").times(2))[-1]
    if not np.allclose(first, again, equal_nan=True):
        yield "asking-changes-priorities"
    other = [call.on("other") for call in with_errors([LARGE, 2.0, 3.0])]
    script = filled(GIVEN[:2])
    alone, beside = (probabilities(student, script + more) for more in ([], other))
    if repr(alone) != repr(beside):
        yield "keeps-state"


@tags("PrioritizedBuffer", "priorities")
def exponent(student: Student) -> Iterator[str]:
    whole = power(student)
    if abs(whole) < FLAT:
        small_errors_count = not near(odds(student, with_errors([0.25, 0.5])), 1)
        yield "clips-errors" if small_errors_count else "errors-ignored"
    elif not near(whole, 1):
        yield "not-proportional"
    elif near(applied := power(student, exponent=0.5), 1):
        yield "exponent-ignored"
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
    elif drifts(lambda script: np.round(probabilities(student, script), 4).tolist()):
        yield "total-drifts"


@tags("PrioritizedBuffer", "priorities")
def floor(student: Student) -> Iterator[str]:
    if not near(power(student), 1):
        return

    def ratio(floor: float, exponent: float = 1.0) -> float:
        """Of the priorities that the errors 1024 and 16 get."""
        found = odds(student, with_errors([16.0, 1024.0], floor=floor, exponent=exponent))
        return float(found ** (1 / power(student, exponent=exponent)))

    if near(ratio(64.0), ratio(32.0)):
        yield "floor-ignored"
    elif not all(near(ratio(64.0, k), (1024 + 64) / (16 + 64)) for k in (1.0, 0.5)):
        yield "wrong-floor"


PROBES = [form_of_probabilities, exponent, new_error, floor]
