"""For probes: working backwards from what each reward adds to a result.

A return is a weighted sum of rewards. If one reward is BIG and the others are 0, the result
divided by BIG is that reward's *weight*.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

BIG = 1e12  # so that a weight can be read even from a result that was rounded or cut short
LOW_GAMMA, HIGH_GAMMA = 0.4, 0.8  # gamma doubles, so a weight of gamma**k grows 2**k times

UNEVEN_GAMMA = 0.371234567  # it gives returns many digits


def near(x: float, y: float) -> bool:
    return math.isclose(x, y, rel_tol=1e-4, abs_tol=1e-9)


def all_near(xs: Sequence[float], ys: Sequence[float] | float) -> bool:
    wanted = ys if isinstance(ys, Sequence) else [ys] * len(xs)
    return len(xs) == len(wanted) and all(map(near, xs, wanted))


def only(position: int, length: int) -> list[float]:
    """Rewards of 0, but for a BIG one."""
    return [BIG * (t == position) for t in range(length)]


def discount_faults(low: Sequence[float], high: Sequence[float]) -> Iterator[str]:
    """Given the weights of successive rewards at LOW_GAMMA and at HIGH_GAMMA."""
    if not all(map(math.isfinite, [*low, *high])):
        return
    counted = [t for t, weight in enumerate(high) if not near(weight, 0)]
    if len(counted) < len(high):
        yield "reward-left-out"
    if any(high[t] < 0 for t in counted):
        yield "wrong-sign"
    if not counted or any(low[t] * high[t] <= 0 for t in counted):
        yield from ["wrong-discount"] * bool(counted)
        return
    powers = [round(math.log2(high[t] / low[t]), 3) for t in counted]
    rises = {b - a for a, b in pairwise(powers)}
    if rises and not any(powers):
        yield "no-discount"
    elif rises == {-1}:
        yield "discounted-backwards"
    elif rises - {1} or powers[0] < 0 or powers[0] % 1:
        yield "wrong-discount"
        return
    elif counted[0] == 0 and powers[0]:
        yield "discounts-the-reward"
    factors = [abs(high[t]) / HIGH_GAMMA**power for t, power in zip(counted, powers, strict=True)]
    # Where gamma has no effect, unequal factors are a discount of the code's own.
    if not all_near(factors, 1) and (rises == {1} or all_near(factors, factors[0])):
        yield "scaled"


def rounding_faults(result: Callable[[float], float]) -> Iterator[str]:
    """`result(unit)` is for rewards that are whole multiples of `unit`, at UNEVEN_GAMMA."""
    exact, of_integers, of_floats = result(BIG) / BIG, result(1), result(1.0)
    if not math.isfinite(exact) or result(0.0) != 0:
        return
    if not near(of_integers, of_floats) or (of_floats % 1 == 0 and not near(of_floats, exact)):
        yield "whole-numbers"
    elif 1e-10 < abs(of_floats - exact) < 0.1:
        yield "few-digits"
