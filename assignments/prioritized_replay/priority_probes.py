"""Experiments on how a `PrioritizedBuffer` turns errors into probabilities."""

from collections.abc import Iterator

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Hint, Student, do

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
def form_of_probabilities(student: Student) -> Iterator[Hint]:
    def found(exponent: float) -> list[float]:
        return probabilities(student, with_errors([2.0, 5.0, 9.0], exponent=exponent, floor=1.0))

    plain, rooted, flat = found(1.0), found(0.5), found(0.0)
    if len(plain) == 9:
        yield Hint(
            "lists-unfilled-slots",
            "probabilities has an entry for every slot. It should list only the filled ones.",
            "Priorities",
        )
    if not near(sum(plain), 1):
        yield Hint(
            "not-normalised",
            "Your probabilities do not add up to 1. Divide by the sum over the filled slots.",
            "Priorities",
        )
    elif not near(sum(rooted), 1):
        yield Hint(
            "normalised-before-exponent",
            "Your probabilities add up to 1 only when the exponent is 1. Apply the exponent "
            "first, and divide by the sum of the results.",
            "Priorities",
        )
    elif near(sum(flat[:3]), 3 / 9):
        yield Hint(
            "unfilled-slots-at-exponent-zero",
            "At exponent 0 your unfilled slots get a share, because 0 to the power 0 is 1. Leave "
            "them out before you apply the exponent.",
            "Priorities",
        )
    wrapped = unless_it_raises(probabilities, student, filled(GIVEN[:5], capacity=4))
    if wrapped is not None and len(wrapped) < 3 == len(plain):
        yield Hint(
            "lists-too-few",
            "After your buffer has filled, probabilities leaves slots out. Those beyond the next "
            "slot to be written are still filled.",
            "Priorities",
        )
    script = with_errors([2.0, 5.0], exponent=0.5)
    first, again = student.script(*script, do("probabilities").times(2))[-1]
    if not np.allclose(first, again, equal_nan=True):
        yield Hint(
            "asking-changes-priorities",
            "Calling probabilities changes your priorities. A slice of an array is a view, so an "
            "operator such as /= on it changes the original.",
            "Priorities",
        )
    other = [call.on("other") for call in with_errors([LARGE, 2.0, 3.0])]
    script = filled(GIVEN[:2])
    alone, beside = (probabilities(student, script + more) for more in ([], other))
    if repr(alone) != repr(beside):
        yield Hint(
            "shared-between-buffers",
            "Using one of your buffers changes another. Keep everything on the instance, not on "
            "the class or in a default argument.",
            "Priorities",
        )


@tags("PrioritizedBuffer", "priorities")
def exponent(student: Student) -> Iterator[Hint]:
    whole = power(student)
    if abs(whole) < 0.01:
        if near(power(student, exponent=NO_FLOOR, floor=1.0), 1):
            yield Hint(
                "exponent-and-floor-swapped",
                "Your buffer uses the floor as its exponent.",
                "Priorities",
            )
        elif not near(odds(student, with_errors([0.25, 0.5])), 1):
            yield Hint(
                "clips-errors",
                "Large errors all get the same priority from you. There is no upper limit.",
                "Priorities",
            )
        else:
            yield Hint(
                "errors-ignored",
                "Slots with different errors get the same probability from you, at exponent 1.",
                "Priorities",
            )
        return
    if near(abs(whole), 2):
        yield Hint(
            "squares-the-error",
            "Your priorities grow with the square of the error. They should follow its size.",
            "Priorities",
        )
    elif not near(whole, 1):
        yield Hint(
            "not-proportional",
            "At exponent 1, your probabilities are not proportional to the sizes of large errors. "
            "Look for a constant in place of the exponent, a rank, or a division.",
            "Priorities",
        )
        return
    applied = power(student, exponent=0.5) / whole
    if near(applied, 1):
        yield Hint(
            "exponent-ignored",
            "The exponent makes no difference to your probabilities. Each priority is raised to "
            "that power, not multiplied by it.",
            "Priorities",
        )
    elif near(applied, 0.5**2):
        yield Hint(
            "exponent-twice",
            "You apply the exponent twice, as when it is used both to store a priority and again "
            "in the probabilities.",
            "Priorities",
        )
    elif not near(applied, 0.5):
        yield Hint(
            "wrong-exponent",
            "You raise the priorities to some other power than the exponent.",
            "Priorities",
        )


@tags("PrioritizedBuffer", "priorities")
def new_error(student: Student) -> Iterator[Hint]:
    if not follows_errors(student):
        return
    signed = unless_it_raises(odds, student, with_errors([-3.0, 3.0], floor=2.0))
    if signed is None or not near(signed, odds(student, with_errors([3.0, 3.0], floor=2.0))):
        yield Hint(
            "error-keeps-its-sign",
            "The errors -3 and 3 get different priorities from you. Take the error's size first, "
            "and then add the floor.",
            "Priorities",
        )
    if near(odds(student, with_errors([2.125, 2.25], floor=0.125)), 1):
        yield Hint(
            "integer-priorities",
            "Your priorities are rounded to whole numbers, as in an integer array.",
            "Priorities",
        )
    if not forgets_old_priority(student):
        yield Hint(
            "old-priority-counts",
            "A slot's old priority still counts after set_error. The new one replaces it, even "
            "when it is lower.",
            "Priorities",
        )


@tags("PrioritizedBuffer", "priorities")
def floor(student: Student) -> Iterator[Hint]:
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
            yield Hint(
                "floor-ignored",
                "The floor makes no difference to your priorities. It is added to the size of "
                "every error.",
                "Priorities",
            )
        else:
            yield Hint(
                "floor-as-minimum",
                "You use the floor as a lower limit. It is added to the size of every error.",
                "Priorities",
            )
    elif abs(floor_seen([256.0, 1024.0]) - 64) > 2:
        yield Hint(
            "wrong-floor",
            "Your priorities depend on the floor, but are not the size of the error plus the "
            "floor. Add it once.",
            "Priorities",
        )
    elif near(power(student, exponent=0.5), 0.5) and floor_seen([256.0, 1024.0], 0.5) > 128:
        yield Hint(
            "floor-after-exponent",
            "You add the floor after applying the exponent. The exponent applies to the whole "
            "priority, floor included.",
            "Priorities",
        )


PROBES = [form_of_probabilities, exponent, new_error, floor]
