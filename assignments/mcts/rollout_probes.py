"""Experiments that name mistakes in rollout."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Student, plausible
from rl_lab import Sample

from ..shared.discounts import (
    BIG,
    HIGH_GAMMA,
    LOW_GAMMA,
    discount_faults,
    near,
    only,
    rounding_faults,
    worded,
)
from ..shared.simulator import Call, HostedSimulator

HINTS = [
    "rollout-reward-left-out",
    "rollout-wrong-sign",
    "rollout-no-discount",
    "rollout-first-reward-discounted",
    "rollout-discounted-backwards",
    "rollout-wrong-discount",
    "rollout-scaled",
    "rollout-unequal-factors",
    "rollout-integer-values",
    "rollout-rounded",
]


def roll(
    student: Student, rewards: Sequence[float], depth: int, gamma: float = 1.0, ends: int = -1
) -> tuple[Any, list[Call]]:
    """One rollout with one action. Call k leads to state k + 1, and call `ends` terminates."""

    def draw(s: int, a: int) -> Sample:
        k = len(simulator.calls)
        return k + 1, rewards[k] if k < len(rewards) else 0, k == ends

    simulator = HostedSimulator((40, 1), draw, budget=30)
    got = student.call("rollout", simulator, 0, depth=depth, gamma=gamma, rng=student.rng())
    return got, simulator.calls


def action_lists(student: Student, seed: int, times: int) -> list[list[int]]:
    """The actions of several rollouts, among three."""
    simulator = HostedSimulator((3, 3), lambda s, a: (1, float(a), False), budget=20 * times)
    rng = np.random.default_rng(seed)
    student.repeat(times, "rollout", simulator, 0, depth=4, gamma=0.5, rng=rng)
    if any(call.s == 2 for call in simulator.calls):
        return []  # it passes the action as the state
    actions, length = [call.a for call in simulator.calls], len(simulator.calls) // times
    return [actions[i : i + length] for i in range(0, len(actions), length)]


def stopped_by(experiment: Callable[[], object], words: str) -> bool:
    try:
        experiment()
    except Failure as failure:
        if words not in failure.headline:
            raise
        return True
    return False


@tags("rollout", "path", "actions")
def rollout_calls(student: Student) -> Iterator[str]:
    simulator = HostedSimulator((9, 9), lambda s, a: (8, 0.0, False), budget=500)
    student.repeat(8, "rollout", simulator, 8, depth=2, gamma=1.0, rng=student.rng())
    if {call.a for call in simulator.calls} == {8} and any(c.s != 8 for c in simulator.calls):
        yield "rollout-arguments-swapped"
    elif stopped_by(lambda: roll(student, [], depth=12), "The action given"):
        yield "rollout-no-such-action"


@tags("rollout", "path")
def rollout_path(student: Student) -> Iterator[str]:
    if stopped_by(lambda: roll(student, [], depth=4), "too often"):
        yield "rollout-ignores-depth"
        return
    _, calls = roll(student, [], depth=4)
    ended = roll(student, [], depth=4, ends=0)[1]
    if len(calls) == 1 < len(ended):
        yield "rollout-flag-reversed"
        return
    if len(calls) > 4:
        yield "rollout-too-long"
    elif len(calls) < 4:
        yield "rollout-too-short"
    elif roll(student, [], depth=0) != (0, []):
        yield "rollout-depth-zero"
    if len(calls) > 1 and all(call.s == 0 for call in calls):
        yield "rollout-stays-put"
    if len(ended) > 1 and len(calls) < 8:
        yield "rollout-past-termination"


@tags("rollout", "return")
def rollout_return(student: Student) -> Iterator[str]:
    got, calls = roll(student, [], depth=4)
    if type(got) not in (int, float):
        yield "rollout-not-a-number"
        return
    if not 2 < len(calls) < 6:
        return
    steps = range(len(calls))
    low, high = (
        [roll(student, only(t, len(steps)), 4, gamma)[0] / BIG for t in steps]
        for gamma in (LOW_GAMMA, HIGH_GAMMA)
    )
    yield from worded(discount_faults(low, high), HINTS, "rollout-")
    if not near(high[1], 0) and near(roll(student, only(1, 2), 4, ends=1)[0] / BIG, 0):
        yield "rollout-terminal-reward-dropped"
    faults = rounding_faults(lambda r: roll(student, [2 * r, 3 * r, 5 * r], 4, 0.371234567)[0])
    yield from worded(faults, HINTS, "rollout-")


@tags("rollout", "actions")
def rollout_actions(student: Student) -> Iterator[str]:
    lists = action_lists(student, seed=1, times=60)
    if not lists:
        return
    taken = [a for actions in lists for a in actions]
    stays = sum(actions[0] == actions[1] for actions in lists)
    if student.global_draws:
        yield "rollout-global-randomness"
    if len(set(taken)) == 1:
        yield "rollout-not-random"
        return
    if all(actions == lists[0] for actions in lists):
        yield "rollout-own-seed"
        return
    if stays == len(lists):
        yield "rollout-repeats-one-action"
    elif not stays:
        yield "rollout-without-replacement"
    if set(taken) == {0, 1}:
        yield "rollout-skips-the-last-action"
    elif stays < len(lists) and not all(
        plausible(taken.count(a), len(taken), 1 / 3) for a in range(3)
    ):
        yield "rollout-not-uniform"


PROBES = [rollout_calls, rollout_path, rollout_return, rollout_actions]
