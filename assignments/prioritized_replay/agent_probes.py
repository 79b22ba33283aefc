"""Experiments on how `prioritized_replay` sets priorities and uses weights."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student

from ..shared import counting
from ..shared.counting import STILL, TOO_MANY
from ..shared.observing import near
from .cases import PRIORITIZED, UNIFORM


def weight_seen(student: Student, error: float = 0.0625, later: float = 1.0, **given: Any) -> float:
    """The weight that the agent gives its second step, if that is the one drawn.

    The step arrives with priority 1. So at exponent 1 and beta 1, its weight is the priority that
    the first step was left with, after a TD error of `error`.
    """
    settings = {"exponent": 1.0, "beta": 1.0, "floor": 0.03125} | given

    def second_step(seed: int, replay_steps: int) -> float:
        chosen = settings | {"replay_steps": replay_steps, "rng": np.random.default_rng(seed)}
        return float(
            counting.updates(student, PRIORITIZED, [[0, 1]], [error, later], **chosen)[1, 1]
        )

    real = second_step(0, 0)
    found = (second_step(seed, 1) - real for seed in range(12))
    return next((weight for weight in found if weight > 1e-4), math.nan)


def replays_dull_step(student: Student, **settings: Any) -> list[bool]:
    """After the second step and the third: is the first replayed as if it were as surprising?"""

    def replays(later: float) -> Any:
        chosen = {"replay_steps": 60, "exponent": 1.0, "floor": 1.0} | settings
        return counting.updates(student, PRIORITIZED, [[0, 1, 2]], [1.0, later, later], **chosen)

    pairs = zip(replays(1e3)[1:, 0], replays(1.0)[1:, 0], strict=True)
    return [dull > alike / 2 > 1 for dull, alike in pairs]


@tags("prioritized_replay", "priorities")
def refreshing(student: Student) -> Iterator[str]:
    second, third = replays_dull_step(student)
    # With one draw a step, a weight below 1 shows that a priority was set after all.
    if second and third and not weight_seen(student) < 1 - STILL:
        yield "never-refreshes"
    elif second and not third:
        yield "draws-a-batch"

    def replays_of_second(error: float) -> float:
        settings = {"replay_steps": 40, "exponent": 1.0, "floor": 1e-6}
        return float(
            counting.updates(student, PRIORITIZED, [[0, 1]], [1.0, error], **settings)[1, 1]
        )

    if replays_of_second(1e-4) < STILL and replays_of_second(1.0) > 1:
        yield "new-priority-from-error"

    def drawn(beta: float) -> Any:
        rewards = [1.0, 3.0, 9.0, 2.0, 7.0, 4.0] * 4
        settings = {"exponent": 1.0, "beta": beta, "capacity": 5}
        return counting.updates(student, PRIORITIZED, [range(24)], rewards, **settings)

    unweighted = drawn(0.0)
    if unweighted.max() < TOO_MANY and ((unweighted > 0) != (drawn(1.0) > 0)).any():
        yield "weight-in-priority"


@tags("prioritized_replay", "weights")
def weighting(student: Student) -> Iterator[str]:
    error, floor = 0.0625, 0.03125
    priority, usual = error + floor, weight_seen(student)
    if near(usual, 1):
        if near(weight_seen(student, exponent=floor, floor=1.0), priority):
            yield "setting-not-passed"
        elif not replays_dull_step(student)[1] and near(weight_seen(student, later=error), 1):
            yield "weight-unused"
        return
    if not usual < TOO_MANY or not near(weight_seen(student, exponent=0.0, beta=0.0), 1):
        return  # something other than the weight changes the update
    if not near(weight_seen(student, later=4.0), usual):
        if weight_seen(student, later=1e-3, floor=1e-6) > 0 and near(
            weight_seen(student, beta=0.0), 1
        ):
            yield "weight-after-refresh"
    elif near(weight_seen(student, error=2 * error), usual):
        yield "priority-not-from-error"
    elif not near(weight_seen(student, alpha=0.5), usual) and counts_once(student):
        yield "error-after-update"
    others = [{"beta": 0.5}, {"exponent": 0.5}, {"floor": 2 * floor}]
    if any(near(weight_seen(student, **other), usual) for other in others):
        yield "setting-not-passed"
    elif near(usual, priority + floor):
        yield "floor-twice"
    elif near(usual, 1 / priority) or near(usual, priority**2):
        yield "weight-misapplied"


def counts_once(student: Student) -> bool:
    """Is a lone step followed by exactly one update, so that nothing else changes its error?"""
    return near(counting.updates(student, UNIFORM, [[0, 1]])[0, 0], 1)


@tags("prioritized_replay", "weights")
def constant_beta(student: Student) -> Iterator[str]:
    """With two slots and equal errors, a new step is drawn with weight 1 or with one other."""
    paths = [[s, s + 1, s + 2] for s in range(0, 60, 3)]
    settings = {"capacity": 2, "exponent": 1.0, "floor": 0.125}

    def keeps_falling(**chosen: Any) -> bool:
        found = counting.updates(student, PRIORITIZED, paths, [0.125] * 60, **settings | chosen)
        weights = [w for w in (found.diagonal() % 1).round(5).tolist() if 0 < w < 1]
        return len(set(weights)) > 2 and all(new <= old for old, new in pairwise(weights))

    # At exponent 0 every weight is 1, so there the updates shrink only if alpha does.
    if keeps_falling(beta=0.5) and not keeps_falling(beta=0.5, exponent=0.0):
        yield "beta-rises"


PROBES = [refreshing, weighting, constant_beta]
