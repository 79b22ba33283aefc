"""What the public checks, the hidden checks and the probes of this part share."""

from collections.abc import Sequence

import numpy as np

from bellmark.checks import Student
from rl_lab import Model, QTable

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
