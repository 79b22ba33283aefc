"""What the public checks, the hidden checks and the probes of this part share."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from bellmark.checks import Student, same
from rl_lab import Model, Outcome, QTable

from ..shared.arena import Agent

RTDP = Agent(
    "rtdp",
    {"gamma": 0.9, "epsilon": 0.2},
    takes_model=True,
    may_update_early=True,
    remembers_steps=False,
)


def loops(rewards: Sequence[float]) -> Model:
    """States that each loop to themselves, so that every order of sweeping does the same."""
    return {s: {0: [(1.0, s, r, False)]} for s, r in enumerate(rewards)}


def iterate_loops(
    student: Student, rewards: Sequence[float], start: float, gamma: float, tolerance: float
) -> QTable:
    q = np.full((len(rewards), 1), float(start))
    student.call("value_iteration", loops(rewards), q, gamma=gamma, tolerance=tolerance)
    return q


def weighting_hints(backup: Callable[[list[Outcome]], float], ends: list[int]) -> Iterator[str]:
    """Three outcomes that pay 4 on average should give what a sure 4 gives.

    The states in `ends` are worth 0, and state 0 is worth more.
    """

    def value(chances: list[float], states: list[int]) -> float:
        return backup([(*x, False) for x in zip(chances, states, [2.0, 3.0, 9.0], strict=True)])

    sure, chances = backup([(1.0, ends[0], 4.0, False)]), [0.5, 0.25, 0.25]
    if not sure:
        return
    if not same(value(chances, ends), sure):
        states = [0, *ends[1:]]
        ignored = value(chances, states) == value([0.4, 0.3, 0.3], states)
        yield "ignores-probabilities" if ignored else "wrong-weights"
    elif not same(value(chances, ends[:1] * 3), sure):
        yield "merges-next-states"
