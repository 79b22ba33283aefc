"""Experiments on how `prioritized_replay` sets priorities and uses weights."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student

from ..shared import counting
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


def replays_of_first(student: Student, **settings: Any) -> list[float]:
    """For the second and third step: of 60 draws, how many go to a far less surprising first."""
    chosen = {"replay_steps": 60, "exponent": 1.0, "floor": 1.0} | settings
    found = counting.updates(student, PRIORITIZED, [[0, 1, 2]], [1.0, 1e3, 1e3], **chosen)
    return [float(count) for count in found[1:, 0]]


@tags("prioritized_replay", "priorities")
def refreshing(student: Student) -> Iterator[str]:
    second, third = replays_of_first(student)
    as_if_uniform = 8 < second < 61 and 6 < third < 40
    # With one draw a step, the weight shows whether a priority was set, and from the error.
    weight = weight_seen(student) if as_if_uniform else math.nan
    if as_if_uniform and not weight < 0.5:
        weight = weight_seen(student, exponent=0.03125, floor=1.0)  # in case these are swapped
    if as_if_uniform and not weight < 0.5:
        yield "never-refreshes"
    elif 12 < second < 50 and not weight < 0.05:
        yield "draws-a-batch"

    def replays_of_second(error: float) -> float:
        settings = {"replay_steps": 40, "exponent": 1.0, "floor": 1e-6}
        return float(
            counting.updates(student, PRIORITIZED, [[0, 1]], [1.0, error], **settings)[1, 1]
        )

    if replays_of_second(1e-4) < 0.5 and replays_of_second(1.0) > 5:
        yield "new-priority-from-error"

    def drawn(beta: float) -> Any:
        rewards = [1.0, 3.0, 9.0, 2.0, 7.0, 4.0] * 4
        settings = {"exponent": 1.0, "beta": beta, "capacity": 5}
        return counting.updates(student, PRIORITIZED, [range(24)], rewards, **settings)

    unweighted = drawn(0.0)
    if unweighted.max() < 100 and ((unweighted > 0) != (drawn(1.0) > 0)).any():
        yield "weight-in-priority"


@tags("prioritized_replay", "weights")
def weighting(student: Student) -> Iterator[str]:
    error, floor = 0.0625, 0.03125
    priority, usual = error + floor, weight_seen(student)
    if near(usual, 1):
        if near(weight_seen(student, exponent=floor, floor=1.0), priority):
            yield "settings-swapped"
        elif replays_of_first(student, beta=1.0)[1] < 4 and near(
            weight_seen(student, later=error), 1
        ):
            yield "weight-unused"
        return
    if not usual < 100 or not near(weight_seen(student, exponent=0.0, beta=0.0), 1):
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
    if near(weight_seen(student, beta=0.5), usual):
        yield "beta-not-passed"
    elif near(weight_seen(student, exponent=0.5), usual):
        yield "exponent-not-passed"
    elif near(weight_seen(student, floor=2 * floor), usual):
        yield "floor-not-passed"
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

    def different_weights(beta: float) -> int:
        found = counting.updates(student, PRIORITIZED, paths, [0.125] * 60, **settings, beta=beta)
        return len({round(weight, 5) for weight in found.diagonal().tolist()} - {0, 1, 2})

    # A beta that rises stops at 1, so there the weights keep still unless something else is wrong.
    if different_weights(0.5) > 4 and different_weights(1.0) <= 2:
        yield "beta-rises"


PROBES = [refreshing, weighting, constant_beta]
