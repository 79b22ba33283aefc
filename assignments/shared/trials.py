"""Measuring a student's update, so that probes can work backwards to what is wrong with it.

An update's result is a weighted sum of the reward, the best next value and the old entry. Changing
one of them at a time gives the three weights. Those say what is wrong with the step size and the
discount, and they predict what this same code should give for any other input. So each further
trial shows one more mistake, whatever the others are.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rl_lab import QTable

# Sixteenths of these units are exact in float32, and the large ones are whole numbers too, so the
# weights are not disturbed by rounding. The small unit gets past code that clips.
ALPHA, GAMMA = 3 / 16, 11 / 16
LARGE, SMALL = 4096.0, 1 / 64
ROUNDING = 1e-11  # as a share of the unit: more than float64 loses, and less than any check allows


@dataclass(frozen=True)
class Trial:
    """One transition from state 0 to state 1."""

    old: float
    r: float
    next_row: list[float]
    elsewhere: float = 0.0  # the values of state 2
    terminated: Any = False
    exploring: bool = False  # the action is to be a random one, or at least another
    gamma: float = GAMMA

    def table(self) -> QTable:
        width = len(self.next_row)
        return np.array([[self.old] * width, self.next_row, [self.elsewhere] * width], float)


Update = Callable[[Trial], tuple[float, int]]  # the student's result, and the action it was for


def close(x: float, y: float, scale: float = 1) -> bool:
    return math.isclose(x, y, rel_tol=1e-5, abs_tol=1e-5 * scale)


class Weights:
    """What the student's result is made of, for a transition that does not terminate."""

    def __init__(self, update: Update, unit: float) -> None:
        self.update, self.unit = update, unit
        self.base = Trial(old=unit, r=7 * unit, next_row=[3 * unit])
        self.value = self.result()
        self.reward = (self.result(r=8 * unit) - self.value) / unit
        self.future = (self.result(next_row=[4 * unit]) - self.value) / unit
        self.old = (self.result(old=2 * unit) - self.value) / unit
        self.constant = self.value - unit * (7 * self.reward + 3 * self.future + self.old)

    def result(self, **changes: Any) -> float:
        return self.update(replace(self.base, **changes))[0]

    def predict(self, **changes: Any) -> float:
        """What these weights make of a trial."""
        trial = replace(self.base, **changes)
        parts = (trial.r, 0 if trial.terminated else max(trial.next_row), trial.old)
        return float(np.dot([self.reward, self.future, self.old], parts)) + self.constant

    def without_constant(self) -> "Weights":
        self.constant = 0.0
        return self

    def agree(self, x: float, y: float) -> bool:
        return close(x, y, self.unit)

    def holds(self, **changes: Any) -> bool:
        return self.agree(self.result(**changes), self.predict(**changes))


def weigh(update: Update) -> Weights | None:
    """None if the result is no weighted sum, or if the update does nothing."""
    large = Weights(update, LARGE)
    if large.value == large.base.old:
        return None
    if abs(large.constant) > ROUNDING * LARGE:
        small = Weights(update, SMALL)
        if (
            small.constant
            and close(small.constant, large.constant, 0)
            and close(small.old, large.old)
        ):
            return large  # the code adds a constant of its own
        if not large.agree(large.constant, 0):
            return small.without_constant() if small.agree(small.constant, 0) else None
    return large.without_constant()


def reward_is_discounted(w: Weights, alpha: float | None) -> bool:
    steps = (1 - w.old, alpha or 1)
    alike = close(w.future, w.reward) or close(w.future, 0)
    return alike and any(close(abs(w.reward), GAMMA * abs(x)) for x in steps)


def reward_is_subtracted(w: Weights) -> bool:
    """The reward's sign is the odd one out."""
    if close(w.future, 0):  # only the old entry shows the right sign, with any future of its own
        return w.reward < 0 and any(close(w.old - 1, w.reward * x) for x in (1, 1 - GAMMA))
    return w.reward < 0 < w.future and w.old <= 1
