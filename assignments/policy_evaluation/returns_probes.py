"""Experiments that name mistakes in returns_to_go."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Student, same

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
    "returns-reward-left-out",
    "returns-wrong-sign",
    "returns-no-discount",
    "returns-first-reward-discounted",
    "returns-discounted-backwards",
    "returns-wrong-discount",
    "returns-scaled",
    "returns-unequal-factors",
    "returns-integer-values",
    "returns-rounded",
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
def weights(student: Student) -> Iterator[str]:
    got = returns_of(student, [1.0, 2.0, 3.0, 5.0], HIGH_GAMMA)
    if not isinstance(got, list) or len(got) != STEPS:
        yield "not-one-return-each"
        if not isinstance(got, list) or len(got) < 2:
            return
    elif any(got) and abs(sum(got)) < 1e-5:
        yield "returns-centred"
        return
    low, high = weight_rows(student, LOW_GAMMA), weight_rows(student, HIGH_GAMMA)
    adds_up = near(returns_of(student, [BIG] * STEPS, HIGH_GAMMA)[0] / BIG, sum(high[0]))
    if all_near([high[0][1], high[1][0]], 0) and not near(high[-1][1], 0):
        yield "returns-backwards"
        low, high = low[::-1], high[::-1]
    if not near(high[1][0], 0) or not near(high[-1][0], 0):
        yield "returns-of-earlier-rewards"
        if high[0][0] and near(high[0][0], 2 * low[0][0]):
            yield from worded(["first-reward-discounted"], HINTS, "returns-")
        return
    faults = list(discount_faults(low[0], high[0]))
    yield from worded(faults, HINTS, "returns-")
    if not adds_up and not faults:
        yield "rewards-not-added"
    if all_near(high[1][1:], high[0][:-1]) or {"scaled", "discounted-backwards"} & set(faults):
        return
    if all_near(high[1][1:], high[0][1:]):
        yield "discount-from-the-start"
    elif not faults:
        yield "later-returns-wrong"


@tags("returns_to_go", "returns", "edges")
def rounding(student: Student) -> Iterator[str]:
    def result(unit: float) -> float:
        return float(returns_of(student, [2 * unit, 3 * unit, 5 * unit], 0.371234567)[1])

    yield from worded(rounding_faults(result), HINTS, "returns-")


@tags("returns_to_go", "edges")
def edges(student: Student) -> Iterator[str]:
    usual = returns_of(student, [1.0, 2.0, 4.0], 0.5)
    if student.changed:
        yield "overwrites-rewards"
    if not isinstance(usual, list) or len(usual) != 3:
        return
    if not same(or_error(student, [], 0.5), []):
        yield "no-rewards"
    at_zero, long = or_error(student, [1.0, 2.0, 4.0], 0.0), or_error(student, [1.0] * 1100, 0.5)
    if "RecursionError" in str(long)[:200]:
        yield "recursion-too-deep"
    elif any(isinstance(x, str) or not all(map(math.isfinite, x)) for x in (at_zero, long)):
        yield "divides-by-the-discount"


PROBES = [weights, rounding, edges]
