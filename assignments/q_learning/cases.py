"""What the public checks, the hidden checks and the probes of this part share."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from bellmark.kit.student import Student
from bellmark.kit.values import as_index

from ..shared.arena import Agent, Arena
from ..shared.worlds import Episode, Move, finish, scripted

Q_LEARNING = Agent(
    "q_learning", {"alpha": 0.5, "gamma": 0.9, "epsilon": 0.2}, remembers_steps=False
)


def picks(student: Student, row: Sequence[float], epsilon: float, times: int) -> Counter[int]:
    """How often epsilon_greedy picks each action."""
    actions = student.repeat(times, "epsilon_greedy", np.array(row, float), epsilon, student.rng())
    return Counter(as_index(a, len(row), "The result of epsilon_greedy") for a in actions)


def exploring_run(student: Student, next_row: Sequence[float], episodes: int) -> Arena:
    """Each episode has two new states: the first's values are all 1, the second's `next_row`."""
    q = np.array([[1.0] * len(next_row), next_row] * episodes + [[0.0] * len(next_row)])
    script: list[Episode] = [
        (2 * k, [Move(2 * k + 1, 2.0), finish(2 * episodes, 0.0)]) for k in range(episodes)
    ]
    return Q_LEARNING.play(student, scripted(q.shape, script), q, epsilon=1.0)
