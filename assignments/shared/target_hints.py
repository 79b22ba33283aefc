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

FLOAT32 = 1e-6  # more than float32 loses, as a share of the unit
# A row whose entries differ from each other and from their mean.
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
    # Two trials with everything awkward in them spare sound code the trials that follow.
    unit = min(w.unit, 1)
    awkward = {
        "old": unit / 3,
        "r": -2 if unit == 1 else -2 * unit,
        "next_row": [-unit * math.pi * (1 + x) / 8 for x in MIXED_ROW],
        "elsewhere": unit,
        "terminated": np.False_,
        "exploring": True,
    }
    trials = awkward, {"r": unit * math.pi}
    if not all(math.isclose(w.result(**x), w.predict(**x), rel_tol=ROUNDING) for x in trials):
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
    swapped = alpha and close(discount, alpha) and close(abs(w.reward), GAMMA)
    if reward_is_discounted(w, alpha):
        yield "discounts-the-reward"
    elif close(discount, 1):
        yield "no-discount"
    elif not close(discount, GAMMA) and not swapped:
        yield "wrong-discount"


def terminal_hints(w: Weights) -> Iterator[str]:
    """The next state is worth 0 here, so that a future after termination does not disturb this."""
    ended: dict[str, Any] = {"terminated": True, "next_row": [0.0]}
    got = w.result(**ended)
    if got == w.base.old:
        return
    unpaid = ended | {"r": 0.0, "old": 0.0}
    if w.result(**unpaid) and not w.holds(**unpaid):  # as with a penalty for losing
        yield "wrong-reward"
    elif w.agree(got, w.predict(**ended)):
        return
    elif w.agree(got, w.predict(**ended, r=0.0)) or got == 0:
        yield "terminal-reward-lost"
    elif w.agree(got, w.base.r) and w.old > 0:
        yield "terminal-skips-alpha"


def next_value_hints(w: Weights) -> Iterator[str]:
    """Which number stands in the target where the best next value should."""

    if w.holds(next_row=[w.unit], elsewhere=0.0) and not w.holds(
        next_row=[w.unit], elsewhere=5 * w.unit
    ):
        yield "max-of-whole-table"
        return

    def used(exploring: bool) -> tuple[float, int]:
        """Measured against level rows, so that a step size which depends on the action cancels."""
        rows = [0.0] * len(MIXED_ROW), [8.0] * len(MIXED_ROW), MIXED_ROW
        trials = (
            replace(w.base, next_row=[x * w.unit / 8 for x in row], exploring=exploring)
            for row in rows
        )
        (low, _), (high, _), (mixed, a) = map(w.update, trials)
        return (8 * (mixed - low) / (high - low) if high != low else math.nan), a

    found = [used(exploring=False), used(exploring=True)]
    is_best = [close(value, max(MIXED_ROW)) for value, _ in found]
    if all(is_best) or any(math.isnan(value) for value, _ in found):
        return
    if all(close(value, float(np.mean(MIXED_ROW))) for value, _ in found):
        yield "mean-of-next-row"
    elif all(close(value, MIXED_ROW[a]) for value, a in found) and any(a for _, a in found):
        yield "same-action-next"
    else:
        yield "sarsa-target" if any(is_best) else "wrong-next-value"


def sign_hints(w: Weights) -> Iterator[str]:
    low = -9 * w.unit
    losing = {"old": low, "next_row": [-3 * w.unit], "elsewhere": low}
    if w.agree(w.result(**losing), w.predict(old=low, next_row=[0.0])):
        yield "max-starts-at-zero"
    got, predicted = w.result(r=low), w.predict(r=low)
    if w.agree(got, predicted) or close(w.reward, 0):  # the error is steered by the reward here
        return
    if w.agree(got, w.predict(r=0.0)) or w.agree(got, w.predict(r=-low)):
        yield "wrong-reward"
    elif (got - w.base.old) * w.reward >= 0:
        yield "absolute-error"


def number_hints(w: Weights, exact: bool) -> Iterator[str]:
    def with_many_digits(unit: float, **changes: Any) -> tuple[float, float]:
        """The result, and how far that is from the predicted one."""
        trial = {"old": unit / 3, "r": unit * math.pi, "next_row": [unit * math.e]} | changes
        got = float(w.result(**trial))
        return got, abs(got - w.predict(**trial)) / unit

    if not w.holds(terminated=np.False_):
        yield "numpy-flags"
    if w.unit == SMALL:
        return
    (got, error), (_, error_if_huge) = with_many_digits(1.0), with_many_digits(2.0**50)
    if error > ROUNDING >= error_if_huge:
        yield "drops-the-fraction" if got.is_integer() else "rounds-values"
    elif exact and ROUNDING < error_if_huge < FLOAT32:
        yield "float32"
    if error < FLOAT32 < with_many_digits(1.0, r=3)[1]:
        yield "integer-rewards"
