"""Experiments on which slot a `PrioritizedBuffer` gives a new transition, and which priority."""

import math
from collections.abc import Iterator

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Call, Student, do

from ..shared import buffer_probing
from ..shared.buffer_probing import GIVEN
from ..shared.buffers import adding
from ..shared.observing import near
from .cases import HUGE, NO_FLOOR, filled
from .priority_probes import floor
from .readings import (
    LARGE,
    follows_errors,
    forgets_old_priority,
    odds,
    power,
    probabilities,
    with_errors,
)

FLOOR_OF_THEIR_OWN = 0.2  # the most that a constant in place of the floor is likely to add


@tags("PrioritizedBuffer", "newcomers")
def new_priority(student: Student) -> Iterator[str]:
    def newcomer(script: list[Call], other: int = 0) -> float:
        """The odds of a third transition, added after the script, against an older one."""
        return odds(student, [*script, *adding([GIVEN[2]])], 2, other)

    small = with_errors([0.25, 0.5])
    if not follows_errors(student):  # large errors may be clipped, so small ones must do
        lowered = [*small, do("set_error", 1, 0.75), do("set_error", 1, 0.5)]
        if near(newcomer(lowered, 1), 1) and odds(student, lowered) == odds(student, small) > 1:
            yield "current-highest"
        return
    # The errors must be above even a first priority that is far too high.
    error = HUGE if newcomer(with_errors([4 * LARGE, LARGE])) > 2 else LARGE
    usual = with_errors([4 * error, error])
    if not near(newcomer(usual), 1):
        yield "new-priority-not-highest"
        return
    for settings in ({"floor": error}, {"exponent": 0.5}):
        if not near(newcomer(with_errors([4 * error, error], **settings)), 1):
            yield "highest-converted-wrongly"
    if near(newcomer([*usual, do("set_error", 0, 2 * error)]), 1) and forgets_old_priority(student):
        yield "current-highest"
    elif near(newcomer(small, 1), 1) and near(odds(student, small), 2):
        yield "highest-does-not-start-at-one"


@tags("PrioritizedBuffer", "newcomers", "priorities")
def first_priority(student: Student) -> Iterator[str]:
    """A first transition should be as likely as one whose error is 1."""
    first = odds(student, [*filled(GIVEN[:2], floor=NO_FLOOR), do("set_error", 1, LARGE)])
    ratio = first / odds(student, with_errors([1.0, LARGE]))
    if not near(power(student), 1) or "new-priority-not-highest" in new_priority(student):
        return
    # With a floor of 1, an error of 0 has priority 1 too, unless the floor is what is wrong.
    floored = odds(student, [*filled(GIVEN[:2], floor=1.0), do("set_error", 1, 0.0)])
    gets_floor = near(floored, 1 / 2) and not any(floor(student))
    if gets_floor or not math.isclose(ratio, 1, rel_tol=FLOOR_OF_THEIR_OWN):
        yield "highest-does-not-start-at-one"


@tags("PrioritizedBuffer", "slots")
def replacement(student: Student) -> Iterator[str]:
    if hints := list(buffer_probing.length_hints(student, lambda n: filled([], capacity=n))):
        yield from hints
        return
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
        if "new-priority-not-highest" not in new_priority(student):  # one cause explains both
            yield "full-buffer-keeps-priorities"
    elif len(first) > 1:
        yield "slots-shift"
    elif [first, second] != [[0], [1]]:
        yield "drops-the-wrong-one"


PROBES = [new_priority, first_priority, replacement]
