"""Experiments on which slot a `PrioritizedBuffer` gives a new transition, and which priority."""

from collections.abc import Iterator

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Call, Hint, Student, do

from ..shared import buffer_probing
from ..shared.buffer_probing import GIVEN
from ..shared.buffers import adding
from ..shared.observing import near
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


@tags("PrioritizedBuffer", "slots")
def length(student: Student) -> Iterator[Hint]:
    yield from buffer_probing.overflow_hints(student, lambda n: filled([], capacity=n))
    yield from buffer_probing.length_hints(student, lambda n: filled([], capacity=n))


@tags("PrioritizedBuffer", "newcomers")
def new_priority(student: Student) -> Iterator[Hint]:
    if not follows_errors(student):
        return

    def newcomer(script: list[Call], other: int = 0) -> float:
        """The odds of a third transition, added after the script, against an older one."""
        return odds(student, [*script, *adding([GIVEN[2]])], 2, other)

    usual = with_errors([4 * LARGE, LARGE])
    if not near(against_highest := newcomer(usual), 1):
        if against_highest < 0.01:
            yield Hint(
                "new-priority-constant",
                "However high the priorities have been, a new transition does not get more from "
                "you. It gets the highest priority there has ever been.",
                "New transitions",
            )
        else:
            yield Hint(
                "new-priority-not-highest",
                "A new transition's priority is not the highest so far, but one such as the "
                "latest, the mean or the lowest.",
                "New transitions",
            )
        return
    lowered = [*usual, do("set_error", 0, 2 * LARGE)]
    if near(newcomer(lowered), 1) and forgets_old_priority(student):
        yield Hint(
            "current-highest",
            "You give a new transition the highest priority now in the buffer. Ours is the "
            "highest there has ever been.",
            "New transitions",
        )
    elif near(newcomer(with_errors([0.5, 0.25])), 1) and near(
        odds(student, with_errors([0.25, 0.5])), 2
    ):
        yield Hint(
            "highest-below-one",
            "After small errors, a new transition gets less than 1 from you. The highest priority "
            "starts at 1, and never falls.",
            "New transitions",
        )
    if not near(newcomer(with_errors([4 * LARGE, LARGE], floor=LARGE)), 1):
        yield Hint(
            "highest-and-floor",
            "With a large floor, a new transition does not get the highest priority. That "
            "priority includes the floor already, exactly once.",
            "New transitions",
        )
    if not near(newcomer(with_errors([4 * LARGE, LARGE], exponent=0.5)), 1):
        yield Hint(
            "highest-and-exponent",
            "Unless the exponent is 1, a new transition is not as likely as the one with the "
            "highest priority. The exponent applies to both, exactly once.",
            "New transitions",
        )


@tags("PrioritizedBuffer", "newcomers", "priorities")
def first_priority(student: Student) -> Iterator[Hint]:
    script = [*filled(GIVEN[:2], floor=NO_FLOOR), do("set_error", 1, 1000.0)]
    if near(power(student), 1) and not 700 < odds(student, script) < 1400:
        yield Hint(
            "first-priority-not-one",
            "Before any error is known, your transitions do not have priority 1.",
            "New transitions",
        )


@tags("PrioritizedBuffer", "slots")
def replacement(student: Student) -> Iterator[Hint]:
    errors = [4 * LARGE, 2 * LARGE, 3 * LARGE, 5 * LARGE, 9 * LARGE]
    script = with_errors(errors, capacity=5)
    full, once, twice = (probabilities(student, script + adding(GIVEN[5:n])) for n in (5, 6, 7))

    def changed(before: list[float], after: list[float]) -> list[int]:
        """The slots whose priority changed. The others' probabilities all change alike."""
        ratios = np.divide(after, before)
        return [k for k, ratio in enumerate(ratios) if not near(ratio, float(np.median(ratios)))]

    def rotated() -> list[list[float]]:
        """The same with the highest priority first, in case it is the last slot that is reused."""
        start = with_errors(errors[::-1], capacity=5)
        return [probabilities(student, start + adding(GIVEN[5:n])) for n in (5, 7)]

    if not follows_errors(student) or len(once) != 5 or len(full) != 5:
        return
    first, second = changed(full, once), changed(once, twice)
    if not first and not second and not changed(*rotated()):
        yield Hint(
            "full-buffer-keeps-priorities",
            "Adding to your full buffer changes no priority. The new transition takes the oldest "
            "slot, and does not inherit its priority.",
            "New transitions",
        )
    elif len(first) > 1:
        yield Hint(
            "slots-shift",
            "When your full buffer drops a transition, the others move to new slots, as in a "
            "deque. A transition keeps its slot, and slot 0 is reused first.",
            "Priorities",
        )
    elif first == [0] and not second:
        yield Hint(
            "overwrites-one-slot",
            "Your full buffer keeps overwriting slot 0. The next slot to be replaced moves on "
            "with every add.",
            "Priorities",
        )
    elif [first, second] != [[0], [1]]:
        yield Hint(
            "replaces-the-wrong-slot",
            "Your full buffer does not give the new priority to the oldest slot: first slot 0, "
            "then slot 1, and so on.",
            "Priorities",
        )


PROBES = [length, new_priority, first_priority, replacement]
