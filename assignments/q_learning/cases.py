"""What the public checks, the hidden checks and the probes of this part share."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from bellmark.checks import Student, as_index

from ..shared.arena import Agent

Q_LEARNING = Agent(
    "q_learning", {"alpha": 0.5, "gamma": 0.9, "epsilon": 0.2}, remembers_steps=False
)


def picks(student: Student, row: Sequence[float], epsilon: float, times: int) -> Counter[int]:
    """How often epsilon_greedy picks each action."""
    actions = student.repeat(times, "epsilon_greedy", np.array(row, float), epsilon, student.rng())
    return Counter(as_index(a, len(row), "The result of epsilon_greedy") for a in actions)
