"""Naming what is wrong with an update: its step towards the target, and the target itself."""

from collections.abc import Iterator

from .target_hints import target_hints
from .trials import GAMMA, Update, Weights, close, reward_is_discounted, reward_is_subtracted, weigh


def update_hints(update: Update, alpha: float | None, *, exact: bool = True) -> Iterator[str]:
    """`alpha` is the step size that `update` passes on, or None if it should take a whole step."""
    if w := weigh(update):
        yield from step_hints(w, alpha)
        yield from target_hints(w, alpha, exact=exact)


def step_hints(w: Weights, alpha: float | None) -> Iterator[str]:
    given_up = 1 - w.old  # the share of the old entry, which should equal the target's
    if close(w.reward, 0):
        return  # the step is measured by the reward
    step = w.reward / GAMMA if reward_is_discounted(w, alpha) else w.reward
    if reward_is_subtracted(w):
        step = -step
    if step < 0:
        yield "moves-away"
    if alpha is not None:
        yield from step_size_hints(w, abs(step), alpha)
    elif 0 < step < 1 and close(step, given_up) and not close(step, 1):
        yield "uses-a-step-size"
    if close(given_up, step) or close(w.future, 0):  # a target from the wrong row blurs this
        return
    if close(given_up, 0):
        yield "old-value-not-subtracted"
    elif close(given_up, 1 + step) or close(given_up, 1):
        yield "replaces-with-step"
    else:
        yield "wrong-old-value"


def step_size_hints(w: Weights, step: float, alpha: float) -> Iterator[str]:
    if close(step, alpha):
        # With several actions, an importance ratio would scale the step. No future is involved.
        level = {"next_row": [0.0] * 4, "exploring": True}
        moved = w.result(**level) != w.base.old
        if moved and w.holds(next_row=[0.0]) and not w.holds(**level):
            yield "wrong-step-size"
    elif close(step, 1):
        yield "alpha-ignored"
    elif close(step, 1 - alpha):
        yield "alpha-reversed"
    elif close(step, 0) or (close(step, GAMMA) and close(w.future, 0)):
        return  # perhaps it is the reward that is discounted
    elif close(step, GAMMA) and close(abs(w.future), step * alpha):
        yield "alpha-and-gamma-swapped"
    elif close(step, 1 - (1 - alpha) ** 2):
        yield "updates-twice"
    else:
        yield "wrong-step-size"
