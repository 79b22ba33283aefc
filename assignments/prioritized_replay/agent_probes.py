"""Experiments on how `prioritized_replay` sets priorities and uses weights."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, islice, pairwise
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student

from ..shared import counting
from ..shared.counting import STILL, TOO_MANY
from ..shared.observing import near, unless_it_raises
from ..shared.replay_probing import WAITS, patient, warm_up
from .cases import PRIORITIZED, UNIFORM

VARIED = (1.0, 3.0, 9.0, 2.0, 7.0, 4.0)  # TD errors
MANY = 8  # steps: too many for all of them to go one way by chance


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

    real = unless_it_raises(second_step, 0, 0) or 0.0  # an empty batch may raise an error
    found = (second_step(seed, 1) - real for seed in range(12))
    return next((weight for weight in found if weight > 1e-4), math.nan)


def draws_a_batch(student: Student) -> bool:
    """Every step is dull. So a new one outweighs all the others, but only until its first draw."""
    length = 2 * capacity_for(student) + 20  # an agent that waits has time to catch up

    def older_ones_drawn(exponent: float) -> Any:
        """By step, how many different ones."""
        settings = {"replay_steps": 4, "exponent": exponent, "floor": 1e-6}
        found = counting.updates(student, PRIORITIZED, [range(length)], [1e-5] * length, **settings)
        return (np.tril(found, -1) > STILL).sum(axis=1)[-8:]

    return bool(older_ones_drawn(0.0).max() > 1 and not older_ones_drawn(1.0).any())


def capacity_for(student: Student) -> int:
    """One that the agent replays from. The longest wait would make these experiments slow."""
    return min(warm_up(student, PRIORITIZED), WAITS[1]) or WAITS[0]


def varied_run(student: Student, errors: Sequence[float] = VARIED, **settings: Any) -> Any:
    """The weighted updates by step and state, along a corridor whose steps have these errors."""
    capacity = capacity_for(student)
    rewards = list(islice(cycle(errors), capacity + 20))
    chosen = {"exponent": 1.0, "capacity": capacity} | settings
    return counting.updates(student, PRIORITIZED, [range(len(rewards))], rewards, **chosen)


def heeds_errors(student: Student, errors: Sequence[float] = VARIED) -> bool | None:
    """Do the errors decide which steps are replayed? None if too few are, to tell."""
    varied, even = (varied_run(student, each, replay_steps=3) for each in (errors, [1.0]))
    steps, states = (np.tril(even, -1).any(axis=axis).sum() for axis in (1, 0))
    if min(steps, states) < MANY or not even.max() < TOO_MANY:
        return None
    return not np.array_equal(varied > STILL, even > STILL)


def never_draws_dull_steps(student: Student) -> bool:
    """Every other step is dull. The priority that it arrives with should get it drawn."""
    run = partial(varied_run, student, [1.0, 1e-6], floor=1e-8)
    real = unless_it_raises(run, replay_steps=0)  # an empty batch may raise an error
    drawn = (run(replay_steps=3) - (0 if real is None else real)).sum(axis=0) > 1 / 2
    return bool(drawn[::2].sum() >= MANY and not drawn[1::2].any())


def rounds_rewards(student: Student) -> bool:
    """A first step is the only one to draw, so a tiny reward should teach as a large one does."""
    large, tiny = (counting.updates(student, UNIFORM, [[0, 1]], [r, r])[0, 0] for r in (1.0, 1e-6))
    return bool(large > STILL > tiny)


def has_weights(student: Student, replay_steps: int) -> bool:
    found = varied_run(student, beta=1.0, replay_steps=replay_steps)
    return not np.allclose(found, found.round(), atol=STILL)


@tags("prioritized_replay", "priorities")
def refreshing(student: Student) -> Iterator[str]:
    small = [1 / error for error in VARIED]  # these differ even if rewards are clipped
    ignores_errors = heeds_errors(student) is False and not heeds_errors(student, small)
    # With one draw a step, a weight below 1 shows that a priority was set after all.
    if ignores_errors and not weight_seen(student) < 1 - STILL:
        yield "never-refreshes"
    elif draws_a_batch(student):
        yield "draws-a-batch"

    if never_draws_dull_steps(student):
        yield "new-priority-from-error"
    unweighted, weighted = (varied_run(student, beta=beta) for beta in (0.0, 1.0))
    if unweighted.max() < TOO_MANY and ((unweighted > 0) != (weighted > 0)).any():
        yield "weight-in-priority"


@tags("prioritized_replay", "weights")
def weighting(student: Student) -> Iterator[str]:
    error, floor = 0.0625, 0.03125
    priority, usual = error + floor, weight_seen(student)
    waits = math.isnan(usual) and warm_up(student, PRIORITIZED) in WAITS[:2]
    if waits or near(usual, 1):
        if near(weight_seen(student, exponent=floor, floor=1.0), priority):
            yield "setting-not-passed"
        elif not heeds_errors(student) or has_weights(student, replay_steps=1):
            return  # no priority had been set, by the second step or at all
        elif waits or near(weight_seen(student, later=error), 1):
            yield "weights-scaled-by-batch" if has_weights(student, 4) else "weight-unused"
        return
    if not usual < TOO_MANY or not near(weight_seen(student, exponent=0.0, beta=0.0), 1):
        return  # something other than the weight changes the update
    if not near(weight_seen(student, later=4.0), usual):
        # Without a weight, the update must be in proportion to the error, as a clipped one is not.
        unweighted = (weight_seen(student, later=later, beta=0.0) for later in (1.0, 4.0))
        if weight_seen(student, later=1e-3, floor=1e-6) > 0 and all(near(w, 1) for w in unweighted):
            yield "weight-after-refresh"
    elif near(weight_seen(student, error=2 * error), usual) or near(usual, error**2 + floor):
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
    """With equal errors, a step has one weight when it is first drawn, and weight 1 afterwards."""
    agent = patient(student, PRIORITIZED)
    paths = [range(3)] * (20 + agent.warm_up // 2)
    settings = {"capacity": agent.settings["capacity"] if agent.warm_up else 2}
    settings |= {"exponent": 1.0, "floor": 0.125}

    def keeps_falling(**chosen: Any) -> bool:
        found = counting.updates(student, agent, paths, [0.125] * 3, **settings | chosen)
        weights = [w for w in (found.sum(axis=1) % 1).round(5).tolist() if STILL < w < 1 - STILL]
        return len(set(weights)) > 2 and all(new <= old for old, new in pairwise(weights))

    # At exponent 0 every weight is 1, so there the updates shrink only if alpha does.
    if keeps_falling(beta=0.5) and not keeps_falling(beta=0.5, exponent=0.0):
        yield "beta-rises"


PROBES = [refreshing, weighting, constant_beta]
