"""Experience replay: keep the latest steps, and learn from random ones among them.

A *transition* is the tuple `(s, a, s_next, r, terminated)`. The rules at the top of
q_learning.py hold here too.
"""

import numpy as np
from numpy.random import Generator

from backups import td_update
from q_learning import epsilon_greedy
from rl_lab import Env, QTable
from rl_lab.experience import Transition


class ReplayBuffer:
    """Holds the latest `capacity` transitions, exactly as given. One added twice is held twice.

    With capacity 3, after adding A, B, C and B it holds B, C and B, and a draw gives B with
    probability 2/3.
    """

    def __init__(self, capacity: int) -> None:
        """Start empty. `capacity` is at least 1. Two buffers share nothing."""
        raise NotImplementedError("ReplayBuffer.__init__")

    def add(self, s: int, a: int, s_next: int, r: float, terminated: bool) -> None:
        """Store one transition. If the buffer is full, it takes the place of the oldest."""
        raise NotImplementedError("ReplayBuffer.add")

    def __len__(self) -> int:
        """Return the number of transitions held."""
        raise NotImplementedError("ReplayBuffer.__len__")

    def transitions(self) -> list[Transition]:
        """List the transitions held, in any order."""
        raise NotImplementedError("ReplayBuffer.transitions")

    def sample(self, count: int, rng: Generator) -> list[Transition]:
        """List `count` independent, uniform draws from the transitions held, with replacement.

        `count` may be 0, or more than the buffer holds. The buffer does not change, and is never
        empty when this is called. How you draw from `rng` is up to you.
        """
        raise NotImplementedError("ReplayBuffer.sample")


def experience_replay(
    env: Env,
    q: QTable,
    *,
    episodes: int,
    capacity: int,
    replay_steps: int,
    alpha: float,
    gamma: float,
    epsilon: float,
    rng: Generator,
) -> None:
    """Act epsilon-greedily, with a buffer that starts empty and is kept across episodes.

    After each real step, the first and an episode's last too: add its transition to the buffer,
    then make a TD update from each of `replay_steps` independent, uniform draws from the buffer.
    Each update sees the ones before it. There is no other update: the real step counts only when
    it is drawn, and with `replay_steps` 0 nothing is learned.

    If the very first step pays 1 and terminates, with q[s, a] = 0, alpha 0.5 and two replay
    steps, q[s, a] goes to 0.5 and then 0.75.
    """
    raise NotImplementedError("experience_replay")
