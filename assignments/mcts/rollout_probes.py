"""Experiments that name mistakes in rollout."""

from collections.abc import Iterator, Sequence
from typing import Any

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student, plausible
from rl_lab import Sample
from rl_lab.remote_samples import Dealt

from ..shared.discounts import (
    BIG,
    HIGH_GAMMA,
    LOW_GAMMA,
    UNEVEN_GAMMA,
    discount_faults,
    near,
    only,
    rounding_faults,
)
from ..shared.simulator import Call, HostedSimulator

DEPTH = 4
LAST_CALL = 20  # it terminates, so that a rollout which ignores its depth ends too


def roll(
    student: Student,
    rewards: Sequence[float],
    depth: int = DEPTH,
    gamma: float = 1.0,
    ends: int = LAST_CALL,
) -> tuple[Any, list[Call]]:
    """One rollout. Whatever the action, call k leads to state k + 1, and call `ends` terminates."""

    def draw(s: int, a: int) -> Sample:
        k = len(simulator.calls)
        return k + 1, rewards[k] if k < len(rewards) else 0, k in (ends, LAST_CALL)

    simulator = HostedSimulator((300, 8), draw, budget=250)
    got = student.call("rollout", simulator, 0, depth=depth, gamma=gamma, rng=student.rng())
    return got, simulator.calls


def action_lists(student: Student, n_actions: int) -> list[list[int]]:
    """The actions of many rollouts."""
    times, pays_its_number = 100, Dealt({0: {a: [(1, 0, a, False)] for a in range(n_actions)}})
    simulator = HostedSimulator((1, n_actions), pays_its_number, budget=100 * times)
    student.repeat(times, "rollout", simulator, 0, depth=DEPTH, gamma=0.5, rng=student.rng())
    actions, length = [call.a for call in simulator.calls], len(simulator.calls) // times
    return [actions[i : i + length] for i in range(0, len(actions), length)]


@tags("rollout", "path")
def rollout_path(student: Student) -> Iterator[str]:
    calls, ended = roll(student, [])[1], roll(student, [], ends=0)[1]
    if len(calls) == 1 < len(ended):
        yield "flag-reversed"
        return
    if len(calls) > 1 and all(call.s == 0 for call in calls):
        yield "state-not-advanced"
    if len(ended) == len(calls) > 1:
        yield "termination-ignored"
    lengths = {len(calls), len(roll(student, [], gamma=0.0)[1])}
    if lengths != {DEPTH} or roll(student, [], depth=0)[1]:  # last, since depth 0 may raise
        yield "rollout-length"


@tags("rollout", "return")
def rollout_return(student: Student) -> Iterator[str]:
    steps = range(min(DEPTH, len(roll(student, [])[1])))
    if len(steps) < DEPTH - 1:
        return
    low, high = (
        [roll(student, only(t, DEPTH), gamma=gamma)[0] / BIG for t in steps]
        for gamma in (LOW_GAMMA, HIGH_GAMMA)
    )
    yield from discount_faults(low, high)
    if not near(high[1], 0) and near(roll(student, only(1, 2), ends=1)[0] / BIG, 0):
        yield "terminal-reward-lost"
    yield from rounding_faults(lambda r: roll(student, [2 * r, 3 * r], gamma=UNEVEN_GAMMA)[0])


@tags("rollout", "actions")
def rollout_actions(student: Student) -> Iterator[str]:
    n_actions = 6
    lists = action_lists(student, n_actions)
    taken = [a for actions in lists for a in actions]
    repeats = sum(actions[0] == actions[1] for actions in lists)
    if student.global_draws:
        yield "global-random"
    if len(set(taken)) == 1:
        yield "rollout-not-uniform"
    elif all(actions == lists[0] for actions in lists):
        yield "fixed-seed"
    elif repeats == len(lists):
        yield "rollout-repeats-one-action"
    elif set(taken) == {a for actions in action_lists(student, 2 * n_actions) for a in actions}:
        yield "fixed-actions"
    elif not all(plausible(taken.count(a), len(taken), 1 / n_actions) for a in range(n_actions)):
        yield "rollout-not-uniform"


PROBES = [rollout_path, rollout_return, rollout_actions]
