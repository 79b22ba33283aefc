"""Naming what is wrong with a target, from the weights that trials.py has measured."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from bellmark.checks import Hint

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


def target_hints(w: Weights, alpha: float | None = None, *, exact: bool = True) -> Iterator[Hint]:
    """Unless `exact`, float32 is allowed."""
    if w.unit == SMALL:
        yield Hint(
            "clips-values",
            "Large rewards or errors count for less in your code than they should. Do not clip.",
            "The target",
        )
    if close(w.reward, 0) or w.constant or reward_is_subtracted(w):
        yield Hint(
            "wrong-reward",
            "Your target does not add the reward as it was given.",
            "The target",
        )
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


def missing_future_hints(w: Weights) -> Iterator[Hint]:
    low, high = w.unit, 3 * w.unit
    first, second = (w.result(next_row=row) for row in ([high, low, low], [low, low, high]))
    ended = [w.result(next_row=[value], terminated=True) for value in (low, high)]
    if not w.agree(*ended):
        yield Hint(
            "terminated-reversed",
            "Your target counts the future only when the step terminated, which is the wrong way "
            "round.",
            "The target",
        )
    elif first != second and w.result(next_row=[low, low, 2 * high]) == second:
        yield Hint(
            "argmax-for-max",
            "Your target uses the number of the best next action in place of its value.",
            "The target",
        )
    elif first == second:
        yield Hint(
            "next-state-ignored",
            "Your target does not depend on the next state's values. The future is worth the best "
            "value of the state that the step led to.",
            "The target",
        )


def discount_hints(w: Weights, alpha: float | None) -> Iterator[Hint]:
    if close(w.reward, 0):
        return
    discount = w.future / w.reward
    if reward_is_subtracted(w):
        discount = -discount
    if reward_is_discounted(w, alpha):
        yield Hint(
            "discounts-the-reward",
            "Your target discounts the reward as well. Only the future is discounted.",
            "The target",
        )
    elif close(discount, 1):
        yield Hint("no-discount", "Your target does not discount the future.", "The target")
    elif close(discount, GAMMA):
        if w.result(gamma=0.0) != w.result(gamma=0.0, next_row=[0.0]):
            yield Hint(
                "zero-gamma-replaced",
                "With a gamma of 0 your target is wrong. Then only the reward counts.",
                "The target",
            )
    elif not (alpha and close(discount, alpha) and close(abs(w.reward), GAMMA)):  # swapped
        yield Hint(
            "wrong-discount",
            "Beside the reward, the future should count gamma times its value. In your target it "
            "has another factor or sign.",
            "The target",
        )


def terminal_hints(w: Weights) -> Iterator[Hint]:
    """The next state is worth 0 here, so that a future after termination does not disturb this."""
    ended = {"terminated": True, "next_row": [0.0]}
    got = w.result(**ended)
    if w.agree(got, w.predict(**ended)) or got == w.base.old:
        return
    if w.agree(got, w.predict(**ended, r=0.0)) or got == 0:
        yield Hint(
            "terminal-reward-lost",
            "You drop the reward of a step that terminated. Only its future is worth 0.",
            "The target",
        )
    elif w.agree(got, w.base.r) and w.old > 0:
        yield Hint(
            "terminal-skips-alpha",
            "When the step terminated, you set the entry to the reward. It should still move only "
            "by alpha.",
            "TD update",
        )


def next_value_hints(w: Weights) -> Iterator[Hint]:
    """Which number stands in the target where the best next value should."""

    def used(**changes: Any) -> tuple[float, int]:
        value, a = w.update(replace(w.base, **changes))
        return (value - w.predict(next_row=[0.0])) / w.future / w.unit, a

    if close(used(elsewhere=5 * w.unit)[0], 5):
        yield Hint(
            "max-of-whole-table",
            "Your target takes the best value of other states too. Use the next state's row alone.",
            "The target",
        )
    row = [x * w.unit / 8 for x in MIXED_ROW]
    found = [used(next_row=row, exploring=exploring) for exploring in (False, True)]
    greedy, exploring = (8 * value for value, _ in found)

    def both(number: Any) -> bool:
        return close(greedy, number) and close(exploring, number)

    if both(max(MIXED_ROW)):
        return
    if both(np.mean(MIXED_ROW)):
        yield Hint(
            "mean-of-next-row",
            "Your target averages the next state's values. It should take the best of them.",
            "The target",
        )
    elif both(sum(MIXED_ROW)):
        yield Hint(
            "sum-of-next-row",
            "Your target adds up the next state's values. It should take the best of them.",
            "The target",
        )
    elif both(min(MIXED_ROW)):
        yield Hint(
            "min-of-next-row",
            "Your target takes the worst of the next state's values, not the best.",
            "The target",
        )
    elif all(close(8 * value, MIXED_ROW[a]) for value, a in found) and any(a for _, a in found):
        yield Hint(
            "same-action-next",
            "Your target uses the next state's value for the action just taken, not its best "
            "value.",
            "The target",
        )
    elif any(close(x, max(MIXED_ROW)) for x in (greedy, exploring)):
        yield Hint(
            "sarsa-target",
            "The next value in your target depends on exploring, as in SARSA. It should be the "
            "best value, whatever the agent does next.",
            "The target",
        )
    else:
        yield Hint(
            "wrong-next-value",
            "When the next state has several actions, your target does not use the best value.",
            "The target",
        )


def sign_hints(w: Weights) -> Iterator[Hint]:
    low = -9 * w.unit
    losing = {"old": low, "next_row": [-3 * w.unit], "elsewhere": low}
    if w.agree(w.result(**losing), w.predict(old=low, next_row=[0.0])):
        yield Hint(
            "max-starts-at-zero",
            "Your best next value is never below 0, but a whole row can be negative.",
            "The target",
        )
    got, predicted = w.result(r=low), w.predict(r=low)
    if w.agree(got, predicted):
        return
    if w.agree(got, w.predict(r=0.0)):
        yield Hint("wrong-reward", "Your target ignores a negative reward.", "The target")
    elif (got - w.base.old) * w.reward >= 0:
        yield Hint(
            "absolute-error",
            "Your result does not follow a target that is lower. The error has a sign: keep it.",
            "TD update",
        )


def number_hints(w: Weights, exact: bool) -> Iterator[Hint]:
    def error(unit: float, **changes: Any) -> float:
        digits = {"old": unit / 3, "r": unit * math.pi, "next_row": [unit * math.e]} | changes
        return abs(w.result(**digits) - w.predict(**digits)) / unit

    if not w.holds(terminated=np.False_):
        yield Hint(
            "numpy-flags",
            "You treat NumPy's True or False differently from Python's. Test a flag's truth, not "
            "its identity.",
            "The target",
        )
    if w.unit == SMALL:
        return
    usual, huge = error(1.0), error(2.0**50)
    if usual > ROUNDING >= huge:
        yield Hint("rounds-values", "You round a value. Keep every digit.", "The target")
    elif exact and ROUNDING < huge < 1e-6:
        yield Hint(
            "float32",
            "Your result is right to only about seven digits, as float32 is. Keep float64.",
            "The target",
        )
    if usual < 1e-6 < error(1.0, r=3):
        yield Hint(
            "integer-rewards",
            "You lose the fraction of a target when the reward is an integer. An array made from "
            "integers holds only integers.",
            "The target",
        )
