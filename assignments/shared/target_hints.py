"""Naming what is wrong with a target, from the weights that trials.py has measured."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from .trials import (
    GAMMA,
    ROUNDING,
    SMALL,
    Weights,
    close,
    reward_is_discounted,
    reward_is_subtracted,
)

# A row whose maximum, minimum, mean and sum all differ from each other and from every other entry.
MIXED_ROW = [float(2 + (7 * a + 3) % 23) for a in range(23)] + [1.0, 40.0, 25.0]


def target_hints(w: Weights, alpha: float | None = None, *, exact: bool = True) -> Iterator[str]:
    """Unless `exact`, float32 is allowed."""
    if w.unit == SMALL:
        yield "clips-values"
    if close(w.reward, 0) or w.constant or reward_is_subtracted(w):
        yield "wrong-reward"
    if close(w.future, 0):
        yield from missing_future_hints(w)
        return
    yield from discount_hints(w, alpha)
    yield from terminal_hints(w)
    # One trial with everything awkward in it spares sound code the trials that follow.
    unit = min(w.unit, 1)
    awkward = {
        "old": unit / 3,
        "r": -2 if unit == 1 else -2 * unit,
        "next_row": [-unit * math.pi * (1 + x) / 8 for x in MIXED_ROW],
        "elsewhere": unit,
        "terminated": np.False_,
        "exploring": True,
    }
    if not math.isclose(w.result(**awkward), w.predict(**awkward), rel_tol=ROUNDING):
        yield from next_value_hints(w)
        yield from sign_hints(w)
        yield from number_hints(w, exact)


def missing_future_hints(w: Weights) -> Iterator[str]:
    low, high = w.unit, 3 * w.unit
    first, second = (w.result(next_row=row) for row in ([high, low, low], [low, low, high]))
    ended = [w.result(next_row=[value], terminated=True) for value in (low, high)]
    if not w.agree(*ended):
        yield "terminated-reversed"
    elif first != second and w.result(next_row=[low, low, 2 * high]) == second:
        yield "argmax-for-max"
    elif first == second:
        yield "next-state-ignored"


def discount_hints(w: Weights, alpha: float | None) -> Iterator[str]:
    if close(w.reward, 0):
        return
    discount = w.future / w.reward
    if reward_is_subtracted(w):
        discount = -discount
    if reward_is_discounted(w, alpha):
        yield "discounts-the-reward"
    elif close(discount, 1):
        yield "no-discount"
    elif close(discount, GAMMA):
        if w.result(gamma=0.0) != w.result(gamma=0.0, next_row=[0.0]):
            yield "zero-gamma-replaced"
    elif not (alpha and close(discount, alpha) and close(abs(w.reward), GAMMA)):  # swapped
        yield "wrong-discount"


def terminal_hints(w: Weights) -> Iterator[str]:
    """The next state is worth 0 here, so that a future after termination does not disturb this."""
    ended = {"terminated": True, "next_row": [0.0]}
    got = w.result(**ended)
    if w.agree(got, w.predict(**ended)) or got == w.base.old:
        return
    if w.agree(got, w.predict(**ended, r=0.0)) or got == 0:
        yield "terminal-reward-lost"
    elif w.agree(got, w.base.r) and w.old > 0:
        yield "terminal-skips-alpha"


def next_value_hints(w: Weights) -> Iterator[str]:
    """Which number stands in the target where the best next value should."""

    def used(**changes: Any) -> tuple[float, int]:
        value, a = w.update(replace(w.base, **changes))
        return (value - w.predict(next_row=[0.0])) / w.future / w.unit, a

    if close(used(elsewhere=5 * w.unit)[0], 5):
        yield "max-of-whole-table"
    row = [x * w.unit / 8 for x in MIXED_ROW]
    found = [used(next_row=row, exploring=exploring) for exploring in (False, True)]
    greedy, exploring = (8 * value for value, _ in found)

    def both(number: Any) -> bool:
        return close(greedy, number) and close(exploring, number)

    if both(max(MIXED_ROW)):
        return
    if both(np.mean(MIXED_ROW)):
        yield "mean-of-next-row"
    elif both(sum(MIXED_ROW)):
        yield "sum-of-next-row"
    elif both(min(MIXED_ROW)):
        yield "min-of-next-row"
    elif all(close(8 * value, MIXED_ROW[a]) for value, a in found) and any(a for _, a in found):
        yield "same-action-next"
    elif any(close(x, max(MIXED_ROW)) for x in (greedy, exploring)):
        yield "sarsa-target"
    else:
        yield "wrong-next-value"


def sign_hints(w: Weights) -> Iterator[str]:
    low = -9 * w.unit
    losing = {"old": low, "next_row": [-3 * w.unit], "elsewhere": low}
    if w.agree(w.result(**losing), w.predict(old=low, next_row=[0.0])):
        yield "max-starts-at-zero"
    got, predicted = w.result(r=low), w.predict(r=low)
    if w.agree(got, predicted):
        return
    if w.agree(got, w.predict(r=0.0)):
        yield "wrong-reward"
    elif (got - w.base.old) * w.reward >= 0:
        yield "absolute-error"


def number_hints(w: Weights, exact: bool) -> Iterator[str]:
    def error(unit: float, **changes: Any) -> float:
        digits = {"old": unit / 3, "r": unit * math.pi, "next_row": [unit * math.e]} | changes
        return abs(w.result(**digits) - w.predict(**digits)) / unit

    if not w.holds(terminated=np.False_):
        yield "numpy-flags"
    if w.unit == SMALL:
        return
    usual, huge = error(1.0), error(2.0**50)
    if usual > ROUNDING >= huge:
        yield "rounds-values"
    elif exact and ROUNDING < huge < 1e-6:
        yield "float32"
    if usual < 1e-6 < error(1.0, r=3):
        yield "integer-rewards"
