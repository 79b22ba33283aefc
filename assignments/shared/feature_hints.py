"""Naming the mistakes in a linear update that one-hot features hide.

Most trials start from weights of zero. The error is then the reward, however wrong the target is,
and the change in the weights shows only what the code does with the features.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from rl_lab.features import Vector, Weights

from .trials import close

# Given the weights, x, x_next and r: the student's change to the weights, and the action taken.
Learn = Callable[[Weights, Vector, Vector, float], tuple[Weights, int]]

REWARD = 0.5  # small enough for code that clips


def change(
    learn: Learn, x: Sequence[float], x_next: Sequence[float] = (), weights: Sequence[float] = ()
) -> Vector:
    """How the weights of a single action change. What is not given is all zeros."""
    zeros = [0.0] * len(x)
    start = np.array([weights or zeros], float)
    moved, _ = learn(start, np.array(x, float), np.array(x_next or zeros, float), REWARD)
    return np.array(moved[0])


def row_hints(learn: Learn) -> Iterator[str]:
    """The best action at x, the best at x_next and most others are different rows."""
    weights = np.zeros((11, 2))
    weights[1, 0] = weights[2, 1] = 0.125
    moved, a = learn(weights, np.array([1.0, 0]), np.array([0.0, 1]), REWARD)
    rows = np.flatnonzero(moved[:, 0] if moved[:, 0].any() else moved[:, 1]).tolist()
    if len(rows) == len(weights):
        yield "updates-every-action"
    elif rows and a not in rows:
        yield "updates-wrong-action"


def feature_hints(learn: Learn) -> Iterator[str]:
    own, following, neither = change(learn, [1, 0, 0], [0, 1, 0])
    if neither:
        yield "no-features-factor"
    elif own and following:
        yield "full-gradient"
    elif following:
        yield "next-features"
    decays = not neither and change(learn, [1, 0], weights=[0, 0.25])[1] != 0
    if decays:
        yield "decays-weights"
    if own:
        yield from step_hints(learn, own, uses_features=not neither)
        yield from error_hints(learn, follows_target=bool(following), decays=decays)


def step_hints(learn: Learn, alone: float, uses_features: bool) -> Iterator[str]:
    """`alone` is the step of a weight whose feature is 1, when no other is active."""
    together = np.abs(change(learn, [1, 1, 1, 1, 0])).max()
    if together < abs(alone) and not close(together, abs(alone)):
        yield "divides-alpha"
    # Two ways to measure it: dividing alpha spoils the first, and a changing error the second.
    sizes = [0.5, 3, -2]
    one_by_one = all(close(change(learn, [size, 0, 0])[0], size * alone) for size in sizes)
    first, *others = change(learn, [1, *sizes])
    at_once = all(close(step, size * first) for step, size in zip(others, sizes, strict=True))
    if uses_features and not one_by_one and not at_once:
        yield "step-ignores-size"


def error_hints(learn: Learn, follows_target: bool, decays: bool) -> Iterator[str]:
    def error(x: Sequence[float], x_next: Sequence[float], weights: Sequence[float]) -> float:
        """As a share of the reward, read from the first weight. The step size cancels out."""
        step = float(change(learn, x, x_next)[0])
        return float(change(learn, x, x_next, weights)[0]) / step if step else np.nan

    def differ(*errors: float) -> bool:
        return not np.isnan(errors).any() and not all(close(each, errors[0]) for each in errors)

    first, second = change(learn, [1, 1])
    # The next state is worth the same in both trials, but only one shares the first weight.
    shared, apart = (error([1, 0], x_next, [0.25, 0.25]) for x_next in ([1, 0], [0, 1]))
    if (first and second and differ(first, second)) or (
        differ(shared, apart) and not follows_target
    ):
        yield "error-changes-midway"
    through_other, through_own = (error([1, 1], (), w) for w in ([0, 0.25], [0.25, 0]))
    if close(through_other, 1) and differ(through_own, 1) and not decays:
        yield "error-for-each-weight"
    # Each of these weights times its feature is the same number.
    pairs = [(size, [0, 0.125 / size]) for size in (1, 0.5, -0.25)]
    if differ(*(error([1, size], (), weights) for size, weights in pairs)) or differ(
        *(error([1, 0], [0, size], weights) for size, weights in pairs)
    ):
        yield "error-ignores-size"
