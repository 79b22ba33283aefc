"""Naming what is wrong with an update: its step towards the target, and the target itself."""

from collections.abc import Iterator

from bellmark.checks import Hint

from .target_hints import target_hints
from .trials import GAMMA, Update, Weights, close, reward_is_discounted, reward_is_subtracted, weigh


def update_hints(update: Update, alpha: float | None, *, exact: bool = True) -> Iterator[Hint]:
    """`alpha` is the step size that `update` passes on, or None if it should take a whole step."""
    if w := weigh(update):
        yield from step_hints(w, alpha)
        yield from target_hints(w, alpha, exact=exact)


def step_hints(w: Weights, alpha: float | None) -> Iterator[Hint]:
    given_up = 1 - w.old  # the share of the old entry, which should equal the target's
    if close(w.reward, 0):
        return  # the step is measured by the reward
    step = w.reward / GAMMA if reward_is_discounted(w, alpha) else w.reward
    if reward_is_subtracted(w):
        step = -step
    if step < 0:
        yield Hint("moves-away", "Your update moves the entry away from the target.", "TD update")
    if alpha is not None:
        yield from step_size_hints(w, abs(step), alpha)
    elif 0 < step < 1 and close(step, given_up) and not close(step, 1):
        yield Hint(
            "uses-a-step-size",
            "Your backup moves the entry only part of the way. There is no step size here: the "
            "entry becomes the backup.",
            "Expected backup",
        )
    if close(given_up, step) or close(w.future, 0):  # a target from the wrong row blurs this
        return
    if close(given_up, 0):
        yield Hint(
            "old-value-not-subtracted",
            "Your update adds to the entry without subtracting the old value, as one slide does, "
            "so the entry never settles at the target.",
            "TD update",
        )
    elif close(given_up, 1 + step) or close(given_up, 1):
        yield Hint(
            "replaces-with-step",
            "Your update sets the entry to a share of the target or of the error. It should add "
            "its step to the entry.",
            "TD update",
        )
    else:
        yield Hint(
            "wrong-old-value",
            "Your update would not leave alone an entry that already equals its target. Check the "
            "sign of the old value, and the brackets around it.",
            "TD update",
        )


def step_size_hints(w: Weights, step: float, alpha: float) -> Iterator[Hint]:
    if close(step, alpha) or close(step, 0):
        return
    if close(step, 1):
        yield Hint(
            "alpha-ignored",
            "Your update gives the target its full weight, whatever alpha is.",
            "TD update",
        )
    elif close(step, 1 - alpha):
        yield Hint(
            "alpha-reversed",
            "Your update moves by 1 - alpha. Alpha is the share of the target, not of the old "
            "value.",
            "TD update",
        )
    elif close(step, GAMMA) and close(w.future, 0):
        return  # perhaps it is the reward that is discounted
    elif close(step, GAMMA) and close(abs(w.future), step * alpha):
        yield Hint(
            "alpha-and-gamma-swapped", "You use alpha as gamma, and gamma as alpha.", "TD update"
        )
    elif close(step, 1 - (1 - alpha) ** 2):
        yield Hint(
            "updates-twice", "The entry moves as far as two updates would take it.", "TD update"
        )
    else:
        yield Hint(
            "wrong-step-size",
            "Your update does not move the entry by the fraction alpha that it was given.",
            "TD update",
        )
