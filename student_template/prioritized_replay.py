"""Prioritized experience replay: replay most often what surprised the agent most.

A *transition* is the tuple `(s, a, s_next, r, terminated)`. The rules at the top of
q_learning.py hold here too. Other sources have other conventions: follow the ones below.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from backups import monte_carlo_backup, td_update
from q_learning import epsilon_greedy
from rl_lab import Env, QTable
from rl_lab.experience import Transition


def td_error(q: QTable, transition: Transition, gamma: float) -> float:
    """Return the transition's target minus `q[s, a]`, with its sign, leaving `q` unchanged.

    The target is that of backups.py. With q = [[5, 0], [2, 4]], gamma 0.5 and the transition
    (0, 0, 1, 1, False) the result is 3 - 5 = -2.
    """
    raise NotImplementedError("td_error")


class PrioritizedBuffer:
    """Holds the latest `capacity` transitions, exactly as given, each with a priority.

    They go into *slots* 0, 1, ..., capacity - 1 and then round again from 0, replacing the
    oldest. One added twice has two slots. Only `add` and `set_error` change the buffer. Nobody
    names a slot that is not filled, or asks an empty buffer for anything but its length.

    With exponent 0.5 and floor 1, three transitions with the errors 0, -3 and 8 have the
    priorities 1, 4 and 9, and the probabilities 1/6, 2/6 and 3/6. With beta 1 their weights are
    1, 1/2 and 1/3. A fourth would arrive with priority 9.

    Priorities, probabilities and weights need only be as precise as float32.
    """

    def __init__(self, capacity: int, *, exponent: float, floor: float) -> None:
        """Start empty. `capacity` is at least 1, `exponent` from 0 to 1 and `floor` above 0.

        Two buffers share nothing.
        """
        raise NotImplementedError("PrioritizedBuffer.__init__")

    def add(self, s: int, a: int, s_next: int, r: float, terminated: bool) -> None:
        """Store a transition in the next slot, with the highest priority there has ever been.

        The very first has priority 1. The highest never falls: a priority still counts after it
        has been changed, or its transition replaced.
        """
        raise NotImplementedError("PrioritizedBuffer.add")

    def __len__(self) -> int:
        """Return the number of filled slots."""
        raise NotImplementedError("PrioritizedBuffer.__len__")

    def set_error(self, slot: int, error: float) -> None:
        """Set this slot's priority to `abs(error) + floor`, whether that is higher or lower.

        The old priority leaves no trace in the probabilities, however large it was.
        """
        raise NotImplementedError("PrioritizedBuffer.set_error")

    def probabilities(self) -> NDArray[np.float64]:
        """For each filled slot in order: `priority ** exponent`, divided by the sum of them all.

        A list is as good as an array.
        """
        raise NotImplementedError("PrioritizedBuffer.probabilities")

    def sample(self, rng: Generator) -> tuple[int, Transition]:
        """Draw one slot by those probabilities, and return `(slot, transition)`.

        Draws are independent. How you draw from `rng` is up to you.
        """
        raise NotImplementedError("PrioritizedBuffer.sample")

    def weight(self, slot: int, beta: float) -> float:
        """Return the slot's importance weight, `(lowest / its probability) ** beta`.

        `lowest` is the lowest probability of any filled slot now. `beta` is from 0 to 1.
        """
        raise NotImplementedError("PrioritizedBuffer.weight")


def prioritized_replay(
    env: Env,
    q: QTable,
    *,
    episodes: int,
    capacity: int,
    replay_steps: int,
    exponent: float,
    floor: float,
    beta: float,
    alpha: float,
    gamma: float,
    epsilon: float,
    rng: Generator,
) -> None:
    """Act epsilon-greedily, with a buffer that starts empty and is kept across episodes.

    After each real step, the first and an episode's last too: add its transition to the buffer,
    then do all of this `replay_steps` times, which may be 0:

    1. Draw one slot. Find its weight, and its transition's TD error.
    2. Add `alpha * weight * error` to that transition's entry of `q`.
    3. Set that slot's priority from the same error, the one from before the update.

    Each draw sees the table and priorities that the last one left. Nothing else changes either:
    the real step counts only when it is drawn. `beta` stays as given.

    If the very first step pays 2 and terminates, with q[s, a] = 0, alpha 0.5, floor 0.1 and two
    replay steps, q[s, a] goes to 1 and then 1.5, and the priority from 1 to 2.1 and then 1.1.
    """
    raise NotImplementedError("prioritized_replay")
