"""Experiments that name mistakes in rollout."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Hint, Student, plausible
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
    Hint(
        "rollout-reward-left-out",
        "Some of the rewards that your rollout is paid do not count in its result. The return "
        "adds up all of them.",
        "Rollouts",
    ),
    Hint(
        "rollout-wrong-sign",
        "A higher reward lowers your rollout's result. Every reward is added.",
        "Rollouts",
    ),
    Hint(
        "rollout-no-discount",
        "Your rollout does not discount each reward by gamma once more than the one before.",
        "Rollouts",
    ),
    Hint(
        "rollout-first-reward-discounted",
        "Your rollout discounts its first reward. Only the later ones are discounted.",
        "Rollouts",
    ),
    Hint(
        "rollout-discounted-backwards",
        "Your rollout discounts the early rewards most. It is the later ones that count less.",
        "Rollouts",
    ),
    Hint(
        "rollout-wrong-discount",
        "In your rollout, a reward k steps after the first does not count gamma to the power k.",
        "Rollouts",
    ),
    Hint(
        "rollout-scaled",
        "Your rollout's result is off by a factor. A return is a sum, not a mean over the steps.",
        "Rollouts",
    ),
    Hint(
        "rollout-unequal-factors",
        "Your rollout multiplies some rewards by something besides gamma, or counts them more "
        "than once.",
        "Rollouts",
    ),
    Hint(
        "rollout-integer-values",
        "Your rollout's return is cut to whole numbers. An array made from integer rewards cannot "
        "hold fractions.",
        "Rollouts",
    ),
    Hint(
        "rollout-rounded",
        "Your rollout's return is right to only a few digits. Do not round it, or keep it as "
        "float32.",
        "Rollouts",
    ),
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
def rollout_calls(student: Student) -> Iterator[Hint]:
    simulator = HostedSimulator((9, 9), lambda s, a: (8, 0.0, False), budget=500)
    student.repeat(8, "rollout", simulator, 8, depth=2, gamma=1.0, rng=student.rng())
    if {call.a for call in simulator.calls} == {8} and any(c.s != 8 for c in simulator.calls):
        yield Hint(
            "rollout-arguments-swapped",
            "Your rollout gives simulator.sample the action first. It takes the state, and then "
            "the action.",
            "Rollouts",
        )
    elif stopped_by(lambda: roll(student, [], depth=12), "The action given"):
        yield Hint(
            "rollout-no-such-action",
            "Your rollout draws actions that do not exist. They are 0 to simulator.n_actions - 1.",
            "Rollouts",
        )


@tags("rollout", "path")
def rollout_path(student: Student) -> Iterator[Hint]:
    if stopped_by(lambda: roll(student, [], depth=4), "too often"):
        yield Hint(
            "rollout-ignores-depth",
            "Your rollout goes on far beyond its depth, if nothing terminates.",
            "Rollouts",
        )
        return
    _, calls = roll(student, [], depth=4)
    ended = roll(student, [], depth=4, ends=0)[1]
    if len(calls) == 1 < len(ended):
        yield Hint(
            "rollout-flag-reversed",
            "Your rollout stops after a step that did not terminate, and goes on after one that "
            "did.",
            "Rollouts",
        )
        return
    if len(calls) > 4:
        yield Hint(
            "rollout-too-long",
            "Your rollout calls the simulator more often than its depth. It makes one call for "
            "each step, and none at depth 0.",
            "Rollouts",
        )
    elif len(calls) < 4:
        yield Hint(
            "rollout-too-short",
            "Your rollout takes fewer steps than its depth, although nothing terminates.",
            "Rollouts",
        )
    elif roll(student, [], depth=0) != (0, []):
        yield Hint(
            "rollout-depth-zero",
            "At depth 0 your rollout takes a step, or does not return 0.",
            "Rollouts",
        )
    if len(calls) > 1 and all(call.s == 0 for call in calls):
        yield Hint(
            "rollout-stays-put",
            "Your rollout takes every step from its first state. It should move on to the next.",
            "Rollouts",
        )
    if len(ended) > 1 and len(calls) < 8:
        yield Hint(
            "rollout-past-termination",
            "Your rollout goes on after a step that terminated.",
            "Rollouts",
        )


@tags("rollout", "return")
def rollout_return(student: Student) -> Iterator[Hint]:
    got, calls = roll(student, [], depth=4)
    if type(got) not in (int, float):
        yield Hint(
            "rollout-not-a-number",
            "Your rollout does not return one number, the return from its first step.",
            "Rollouts",
        )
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
        yield Hint(
            "rollout-terminal-reward-dropped",
            "Your rollout leaves out the reward of the step that terminates. It still counts.",
            "Rollouts",
        )
    faults = rounding_faults(lambda r: roll(student, [2 * r, 3 * r, 5 * r], 4, 0.371234567)[0])
    yield from worded(faults, HINTS, "rollout-")


@tags("rollout", "actions")
def rollout_actions(student: Student) -> Iterator[Hint]:
    lists = action_lists(student, seed=1, times=60)
    if not lists:
        return
    taken = [a for actions in lists for a in actions]
    stays = sum(actions[0] == actions[1] for actions in lists)
    if student.global_draws:
        yield Hint(
            "rollout-global-randomness",
            "Your rollout draws its actions from a generator other than rng.",
            "Rollouts",
        )
    if len(set(taken)) == 1:
        yield Hint(
            "rollout-not-random",
            "Your rollout always takes the same action. Each step draws one uniformly.",
            "Rollouts",
        )
        return
    if all(actions == lists[0] for actions in lists):
        yield Hint(
            "rollout-own-seed",
            "Every one of your rollouts takes the same actions. Draw them from rng, and seed no "
            "generator of your own.",
            "Rollouts",
        )
        return
    if stays == len(lists):
        yield Hint(
            "rollout-repeats-one-action",
            "Your rollout draws one action and repeats it. Each step draws its own.",
            "Rollouts",
        )
    elif not stays:
        yield Hint(
            "rollout-without-replacement",
            "Your rollout never takes an action twice running. Each step draws among all of them, "
            "whatever came before.",
            "Rollouts",
        )
    if set(taken) == {0, 1}:
        yield Hint(
            "rollout-skips-the-last-action",
            "Your rollout never takes the last action. The upper end of rng.integers is already "
            "excluded.",
            "Rollouts",
        )
    elif stays < len(lists) and not all(
        plausible(taken.count(a), len(taken), 1 / 3) for a in range(3)
    ):
        yield Hint(
            "rollout-not-uniform",
            "Your rollout takes some actions more often than others. Each is equally likely, "
            "whatever it pays.",
            "Rollouts",
        )


PROBES = [rollout_calls, rollout_path, rollout_return, rollout_actions]
