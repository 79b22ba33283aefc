"""Experiments that name mistakes in returns_to_go."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Hint, Student, same

from ..shared.answers import listed
from ..shared.discounts import (
    BIG,
    HIGH_GAMMA,
    LOW_GAMMA,
    all_near,
    discount_faults,
    near,
    only,
    rounding_faults,
    worded,
)

HINTS = [
    Hint(
        "returns-reward-left-out",
        "Some rewards do not count in the first step's return. It adds up that step's own reward "
        "and all the later ones.",
        "Returns",
    ),
    Hint(
        "returns-wrong-sign",
        "A higher reward lowers a return. Every reward is added.",
        "Returns",
    ),
    Hint(
        "returns-no-discount",
        "Your returns do not discount each reward by gamma once more than the one before.",
        "Returns",
    ),
    Hint(
        "returns-first-reward-discounted",
        "You discount a step's own reward. Only the later ones are discounted.",
        "Returns",
    ),
    Hint(
        "returns-discounted-backwards",
        "You discount the early rewards most. It is the later ones that count less.",
        "Returns",
    ),
    Hint(
        "returns-wrong-discount",
        "In your returns, a reward k steps later does not count gamma to the power k.",
        "Returns",
    ),
    Hint(
        "returns-scaled",
        "Your returns are off by a factor. A return is a sum, not a mean over the steps.",
        "Returns",
    ),
    Hint(
        "returns-unequal-factors",
        "Your returns multiply some rewards by something besides gamma, or count them more than "
        "once.",
        "Returns",
    ),
    Hint(
        "returns-integer-values",
        "Your returns are cut to whole numbers. An array made from integer rewards cannot hold "
        "fractions.",
        "Returns",
    ),
    Hint(
        "returns-rounded",
        "Your returns are right to only a few digits. Do not round them, or keep them as float32.",
        "Returns",
    ),
]
STEPS = 4


def returns_of(student: Student, rewards: Sequence[float], gamma: float) -> Any:
    return listed(student.call("returns_to_go", list(rewards), gamma))


def or_error(student: Student, rewards: Sequence[float], gamma: float) -> Any:
    """The returns, or the headline of the error that they raise."""
    try:
        return returns_of(student, rewards, gamma)
    except Failure as failure:
        if failure.kind != "raised":
            raise
        return failure.headline


def weight_rows(student: Student, gamma: float) -> list[list[float]]:
    """Row i has the weight of each reward in entry i of the result."""
    columns = [returns_of(student, only(t, STEPS), gamma) for t in range(STEPS)]
    return [[entry / BIG for entry in row] for row in zip(*columns, strict=True)]


@tags("returns_to_go", "returns", "edges")
def weights(student: Student) -> Iterator[Hint]:
    got = returns_of(student, [1.0, 2.0, 3.0, 5.0], HIGH_GAMMA)
    if not isinstance(got, list) or len(got) != STEPS:
        yield Hint(
            "not-one-return-each",
            "returns_to_go does not give a list with one return for each reward, and no more.",
            "Returns",
        )
        if not isinstance(got, list) or len(got) < 2:
            return
    elif any(got) and abs(sum(got)) < 1e-5:
        yield Hint(
            "returns-centred",
            "You subtract the mean from your returns, as policy-gradient code does. Give them as "
            "they are.",
            "Returns",
        )
        return
    low, high = weight_rows(student, LOW_GAMMA), weight_rows(student, HIGH_GAMMA)
    adds_up = near(returns_of(student, [BIG] * STEPS, HIGH_GAMMA)[0] / BIG, sum(high[0]))
    if all_near([high[0][1], high[1][0]], 0) and not near(high[-1][1], 0):
        yield Hint(
            "returns-backwards",
            "Your returns are listed from the last step to the first.",
            "Returns",
        )
        low, high = low[::-1], high[::-1]
    if not near(high[1][0], 0) or not near(high[-1][0], 0):
        yield Hint(
            "returns-of-earlier-rewards",
            "A step's return includes rewards from before it. It has only that step's reward and "
            "the later ones.",
            "Returns",
        )
        if high[0][0] and near(high[0][0], 2 * low[0][0]):
            yield from worded(["first-reward-discounted"], HINTS, "returns-")
        return
    faults = list(discount_faults(low[0], high[0]))
    yield from worded(faults, HINTS, "returns-")
    if not adds_up and not faults:
        yield Hint(
            "rewards-not-added",
            "Each reward counts rightly when the others are 0, but not together. No reward ends "
            "or replaces the sum.",
            "Returns",
        )
    if all_near(high[1][1:], high[0][:-1]) or {"scaled", "discounted-backwards"} & set(faults):
        return
    if all_near(high[1][1:], high[0][1:]):
        yield Hint(
            "discount-from-the-start",
            "You discount each reward by its distance from the episode's start, not from the step "
            "whose return it is.",
            "Returns",
        )
    elif not faults:
        yield Hint(
            "later-returns-wrong",
            "The first step's return is right, but the second's is not. Each is worked out in the "
            "same way, from its own step on.",
            "Returns",
        )


@tags("returns_to_go", "returns", "edges")
def rounding(student: Student) -> Iterator[Hint]:
    def result(unit: float) -> float:
        return float(returns_of(student, [2 * unit, 3 * unit, 5 * unit], 0.371234567)[1])

    yield from worded(rounding_faults(result), HINTS, "returns-")


@tags("returns_to_go", "edges")
def edges(student: Student) -> Iterator[Hint]:
    usual = returns_of(student, [1.0, 2.0, 4.0], 0.5)
    if student.changed:
        yield Hint(
            "overwrites-rewards",
            "You change the caller's list of rewards. Build a new one.",
            "Returns",
        )
    if not isinstance(usual, list) or len(usual) != 3:
        return
    if not same(or_error(student, [], 0.5), []):
        yield Hint(
            "no-rewards",
            "For no rewards, returns_to_go does not give an empty list.",
            "Returns",
        )
    at_zero, long = or_error(student, [1.0, 2.0, 4.0], 0.0), or_error(student, [1.0] * 1100, 0.5)
    if "RecursionError" in str(long)[:200]:
        yield Hint(
            "recursion-too-deep",
            "Your recursion is too deep for an episode of a thousand steps. Use a loop.",
            "Returns",
        )
    elif any(isinstance(x, str) or not all(map(math.isfinite, x)) for x in (at_zero, long)):
        yield Hint(
            "divides-by-the-discount",
            "Your returns break when gamma is 0 or the episode is long, as they do if you divide "
            "by a power of gamma.",
            "Returns",
        )


PROBES = [weights, rounding, edges]
