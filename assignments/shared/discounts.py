"""For probes: working backwards from what each reward adds to a result.

A return is a weighted sum of rewards. If one reward is BIG and the others are 0, the result
divided by BIG is that reward's *weight*. The functions here yield the names of what they find, and
each part puts those into its own words.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

BIG = 1e12  # so that a weight can be read even from a result that was rounded or cut short
LOW_GAMMA, HIGH_GAMMA = 0.4, 0.8  # gamma doubles, so a weight of gamma**k grows 2**k times


def near(x: float, y: float) -> bool:
    return math.isclose(x, y, rel_tol=1e-4, abs_tol=1e-9)


def all_near(xs: Sequence[float], ys: Sequence[float] | float) -> bool:
    wanted = ys if isinstance(ys, Sequence) else [ys] * len(xs)
    return len(xs) == len(wanted) and all(map(near, xs, wanted))


def only(position: int, length: int) -> list[float]:
    """Rewards of 0, but for a BIG one."""
    return [BIG * (t == position) for t in range(length)]


def worded(found: Iterable[str], hints: Iterable[str], prefix: str = "") -> Iterator[str]:
    """The hint whose id is `prefix` and the name of each finding, if the part has one."""
    by_id = {hint: hint for hint in hints}
    return (by_id[prefix + name] for name in found if prefix + name in by_id)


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
    powers = [math.log2(high[t] / low[t]) for t in counted]
    if not all(abs(power - round(power)) < 1e-3 for power in powers):
        yield "wrong-discount"
        return
    rises = {round(b - a) for a, b in pairwise(powers)}
    if rises == {-1}:
        yield "discounted-backwards"
    elif rises == {0}:
        yield "no-discount"
    elif rises - {1} or powers[0] < -0.5:
        yield "wrong-discount"
    if rises != {-1} and counted[0] == 0 and powers[0] > 0.5:
        yield "first-reward-discounted"
    factors = [abs(high[t]) / HIGH_GAMMA**power for t, power in zip(counted, powers, strict=True)]
    # A discount of the code's own would show as factors too, but as unequal ones.
    if all_near(factors, factors[0]) and not near(factors[0], 1):
        yield "scaled"
    elif rises == {1} and not all_near(factors, 1):
        yield "unequal-factors"


def rounding_faults(result: Callable[[float], float]) -> Iterator[str]:
    """`result(unit)` is for rewards that are whole multiples of `unit`, and has many digits."""
    exact = result(BIG) / BIG
    of_integers, of_floats = result(1), result(1.0)
    if not math.isfinite(exact) or (near(of_integers, exact) and abs(of_floats - exact) < 1e-10):
        return
    if result(0.0) != 0:
        return
    was_cut = of_floats % 1 == 0 and 1e-4 < abs(of_floats - exact) < 4  # not merely whole
    if was_cut or not near(of_integers, of_floats):
        yield "integer-values"
    elif abs(of_floats - exact) < 0.1:
        yield "rounded"
