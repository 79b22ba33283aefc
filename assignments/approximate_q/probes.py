"""Experiments that name mistakes in approximate_q.py. They run only when a check has failed.

One-hot features make an update tabular, so the shared probes judge its target and its step size.
Those in shared/feature_hints.py find what one-hot features hide.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Student, same
from rl_lab.features import Vector, Weights
from rl_lab.remote import observation_of

from ..shared import layouts, probing
from ..shared.arena import Arena
from ..shared.backup_hints import termination_hints
from ..shared.feature_hints import Learn, feature_hints, row_hints
from ..shared.target_hints import FLOAT32
from ..shared.trials import ALPHA, GAMMA, ROUNDING, Trial, close
from ..shared.update_hints import update_hints
from ..shared.update_probes import first_update
from ..shared.worlds import Move, finish, scripted
from .cases import AGENT, updated, weights_after

# With one-hot features, the mistake on the right looks like the one on the left.
LOOK_ALIKES = {"wrong-old-value": "decays-weights", "wrong-step-size": "divides-alpha"}


def root_causes(hints: Iterator[str], learn: Learn) -> Iterator[str]:
    for hint in hints:
        looks_alike = hint in LOOK_ALIKES and LOOK_ALIKES[hint] in feature_hints(learn)
        if not looks_alike and not (hint == "wrong-reward" and adds_a_constant(learn)):
            yield hint


def adds_a_constant(learn: Learn) -> bool:
    """A weight whose feature is 0 moves, and by the same amount whatever the reward is."""
    unpaid, paid = (
        learn(np.zeros((1, 2)), np.array([1.0, 0]), np.zeros(2), r)[0][0, 1] for r in (0.0, 1.0)
    )
    return bool(unpaid == paid != 0)


def values(student: Student, weights: Any, x: Any) -> Any:
    return student.call("action_values", np.array(weights, float), np.array(x, float))


@tags("action_values", "values", "arguments")
def sum_of_products(student: Student) -> Iterator[str]:
    """With as many actions as features, code that confuses the two still runs."""

    def total(weights: Any, x: Any) -> float:
        """Adding up whatever is returned keeps a wrong shape from hiding other mistakes."""
        return float(np.sum(values(student, weights, x), dtype=float))

    ones = np.ones((3, 3))
    # Action 0 has a weight on feature 1, and no other weight is set.
    got = values(student, [[0, 1, 0], [0, 0, 0], [0, 0, 0]], [1, 1, 1])
    if got is None:
        yield "returns-nothing"
        return
    if np.ndim(got) != 1:
        yield "returns-a-matrix" if np.ndim(got) else "returns-one-number"
    elif len(got) == 3 and got[1] and not got[0]:
        yield "weights-transposed"
    unit = total(ones, [1, 0, 0])
    if not all(same(total(ones, [size, 0, 0]), size * unit) for size in (0.5, 3, -2)):
        yield "values-ignore-size"
    got = values(student, ones, [1, 1, 1])
    if np.ndim(got) == 1 and 0 < got[0] < 3 - 1e-6:
        yield "values-not-summed"
    if unit:
        # Rounding to some decimals leaves a huge value alone, and float32 does not.
        error, error_if_huge = (
            abs(total(ones * weight, [1, 0, 0]) / (unit * weight) - 1)
            for weight in (4 / 3, 1e15 / 3)
        )
        if ROUNDING < error_if_huge < FLOAT32:
            yield "values-in-float32"
        elif error > ROUNDING >= error_if_huge and not total(ones * 0, [1, 0, 0]):
            yield "rounds-values"


@tags("action_values", "arguments")
def values_side_effects(student: Student) -> Iterator[str]:
    weights, x = np.full((2, 2), 3.0), np.array([2.0, 0.5])
    student.call("action_values", weights, x)
    if not same([weights, x], [[[3, 3], [3, 3]], [2, 0.5]]):
        yield "values-change-arguments"


def by_update(
    student: Student, weights: Weights, x: Vector, x_next: Vector, r: float
) -> tuple[Weights, int]:
    a = len(weights) // 2
    after = updated(student, weights, x, a, x_next, r, False, alpha=ALPHA, gamma=GAMMA)
    return after - weights, a


def one_hot_update(student: Student, trial: Trial) -> tuple[float, int]:
    weights, (x, x_next, _) = trial.table().T, np.eye(3)
    a = min(1 + trial.exploring, len(weights) - 1)
    step = (x.copy(), a, x_next.copy(), trial.r, trial.terminated)
    learned = updated(student, weights, *step, alpha=ALPHA, gamma=trial.gamma)[:, 0]
    # Code that updates the wrong action has a hint for that, and its target can still be judged.
    row = a if learned[a] != trial.old else np.abs(learned - trial.old).argmax()
    return float(learned[row]), a


@tags("semi_gradient_update", "rows", "update", "features", "endings")
def update_rows(student: Student) -> Iterator[str]:
    def learns(terminated: bool) -> bool:
        step = (np.array([1.0, 0]), 0, np.array([0.0, 1]), 5.0, terminated)
        return bool((updated(student, np.ones((1, 2)), *step, alpha=ALPHA, gamma=GAMMA) != 1).any())

    going_on, ended = learns(False), learns(True)
    if not going_on and not ended:
        yield "updates-a-copy"
    elif not ended:
        yield "terminal-step-skipped"
    yield from row_hints(partial(by_update, student))


@tags("semi_gradient_update", "features")
def update_features(student: Student) -> Iterator[str]:
    yield from feature_hints(partial(by_update, student))


@tags("semi_gradient_update", "update", "endings")
def update_target(student: Student) -> Iterator[str]:
    hints = update_hints(partial(one_hot_update, student), ALPHA)
    yield from root_causes(hints, partial(by_update, student))
    yield from termination_hints(partial(one_hot_update, student))


@tags("semi_gradient_update", "arguments")
def update_side_effects(student: Student) -> Iterator[str]:
    x, x_next = np.array([2.0, 0.5]), np.array([0.25, 3.0])
    updated(student, np.ones((1, 2)), x, 0, x_next, 9.0, False, alpha=ALPHA, gamma=GAMMA)
    if not same([x, x_next], [[2, 0.5], [0.25, 3]]):
        yield "changes-the-features"


def attempt(
    student: Student, vectors: Any, weights: Weights, moves: list[Move], **settings: float
) -> Arena:
    """One episode from state 0. `vectors` holds each state's features."""
    start: dict[str, Any] = {
        "features": layouts.features(np.array(vectors, float)),
        "weights": weights.copy(),
    }
    world = scripted((len(vectors), len(weights)), [(0, moves)])
    run = Arena(world, AGENT.layout.table(**start), arguments=start)
    probing.attempt(student, AGENT, run, **settings)
    if len(run.steps) < len(moves) or not np.array_equal(run.steps[0].arrays["weights"], weights):
        raise Failure("The episode was not played from these weights, so it says nothing.")
    return run


def by_loop(
    student: Student, weights: Weights, x: Vector, x_next: Vector, r: float
) -> tuple[Weights, int]:
    """The first step of a run."""
    vectors, moves = [x, x_next, np.zeros_like(x)], [Move(1, r), finish(2, 0.0)]
    run = attempt(student, vectors, weights, moves, alpha=ALPHA, gamma=GAMMA, epsilon=1.0)
    return weights_after(run)[0] - weights, run.steps[0].a


@tags("approximate_q_learning", "features", "update", "greedy", "exploration", "episodes")
def raw_observations(student: Student) -> Iterator[str]:
    """The features are zeros, and as many as an observation has numbers, so that either runs."""
    moves = [Move(1, 1.0), Move(1, 1.0), finish(2, 1.0)]
    run = attempt(student, np.zeros((3, 2)), np.zeros((1, 2)), moves)
    for step, after in zip(run.steps, weights_after(run), strict=False):
        [moved], seen = after - step.arrays["weights"], observation_of(step.s)
        if moved.all() and close(moved[0] / seen[0], moved[1] / seen[1], 0):
            yield "observation-as-features"
            return


@tags("approximate_q_learning", "update")
def extra_weight(student: Student) -> Iterator[str]:
    """The first step has no active feature, so its reward should leave no trace in the second."""
    low, high = (
        weights_after(
            attempt(student, [[0], [1], [0]], np.zeros((1, 1)), [Move(1, r), finish(2, 1.0)])
        )
        for r in (0.0, 0.5)
    )
    if not low[0].any() and not high[0].any() and low[1].any() and not same(low[1], high[1]):
        yield "bias-weight"


@tags("approximate_q_learning", "rows")
def loop_rows(student: Student) -> Iterator[str]:
    yield from row_hints(partial(by_loop, student))


@tags("approximate_q_learning", "features")
def loop_features(student: Student) -> Iterator[str]:
    yield from feature_hints(partial(by_loop, student))


@tags("approximate_q_learning", "update")
def loop_target(student: Student) -> Iterator[str]:
    yield from root_causes(first_update(student, AGENT), partial(by_loop, student))


@tags("approximate_q_learning", "greedy")
def loop_choices(student: Student) -> Iterator[str]:
    """Every attempt has the same seed, so only the features can change the choice."""

    def choice(x: list[float]) -> int:
        run = attempt(student, [x, [0, 0]], np.diag([2.0, 3.0]), [finish(1, 0.0)], epsilon=0.0)
        return run.steps[0].a

    def follows(first: list[float], second: list[float]) -> bool:
        """Action 0 is the best for the first features, and action 1 for the second."""
        return (choice(first), choice(second)) == (0, 1)

    if follows([1, 0], [0, 1]) and not (
        follows([2, 0.5], [0.5, 2]) and follows([-0.5, -2], [-2, -0.5])
    ):
        yield "choice-ignores-size"


# The probes above stand in for these, in terms of weights.
LOOP_PROBES = probing.for_agent(
    AGENT, without=["first_update", "updates-whole-row", "updates-wrong-row"]
)
