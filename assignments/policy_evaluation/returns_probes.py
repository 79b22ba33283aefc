"""Experiments that name mistakes in returns_to_go."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Student

from ..shared.answers import listed
from ..shared.discounts import (
    BIG,
    HIGH_GAMMA,
    LOW_GAMMA,
    UNEVEN_GAMMA,
    all_near,
    discount_faults,
    near,
    only,
    rounding_faults,
)

STEPS = 4


def returns_of(student: Student, rewards: Sequence[float], gamma: float) -> Any:
    return listed(student.call("returns_to_go", list(rewards), gamma))


def is_finite(student: Student, rewards: Sequence[float], gamma: float) -> bool:
    try:
        return all(map(math.isfinite, returns_of(student, rewards, gamma)))
    except Failure as failure:
        if failure.kind != "raised" or "RecursionError" in failure.headline:
            raise
        return False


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
    elif any(got) and near(sum(got) + 1, 1):
        yield "returns-centred"
        return
    low, high = weight_rows(student, LOW_GAMMA), weight_rows(student, HIGH_GAMMA)
    if all_near([high[0][1], high[1][0]], 0) and not near(high[-1][1], 0):
        yield "returns-backwards"
        low, high = low[::-1], high[::-1]
    if not near(high[1][0], 0) or not near(high[-1][0], 0):
        yield "earlier-rewards-counted"
        return
    faults = list(discount_faults(low[0], high[0]))
    yield from faults
    alone, followed = (
        returns_of(student, r, HIGH_GAMMA)[0] for r in (only(0, STEPS), [BIG] * STEPS)
    )
    if not faults and alone and near(alone, followed):
        yield "reward-left-out"  # each counts alone, but not behind another
    if not all_near(high[1][1:], high[0][:-1]) and all_near(high[1][1:], high[0][1:]):
        yield from ["discounted-from-the-start"] * ("discounted-backwards" not in faults)


@tags("returns_to_go", "returns", "edges")
def rounding(student: Student) -> Iterator[str]:
    def result(unit: float) -> float:
        return float(returns_of(student, [2 * unit, 3 * unit, 5 * unit], UNEVEN_GAMMA)[1])

    yield from rounding_faults(result)


@tags("returns_to_go", "edges")
def edges(student: Student) -> Iterator[str]:
    usual = is_finite(student, [1.0, 2.0, 4.0], 0.5)
    if student.changed:
        yield "overwrites-rewards"
    if usual and not (
        is_finite(student, [1.0, 2.0], 0.0) and is_finite(student, [1.0] * 1100, 0.5)
    ):
        yield "divides-by-the-discount"
    if usual and not is_finite(student, [], 0.5):
        yield "no-rewards"


PROBES = [weights, rounding, edges]
