"""A ring of NumPy columns, drawn from by scaling uniform numbers."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from q_learning import epsilon_greedy
from rl_lab import Env, QTable
from rl_lab.experience import Transition

FIELDS = [("s", "i8"), ("a", "i8"), ("s_next", "i8"), ("r", "f8"), ("terminated", "?")]


class ReplayBuffer:
    def __init__(self, capacity: int) -> None:
        self.ring = np.zeros(capacity, dtype=FIELDS)
        self.added = 0

    def add(self, s: int, a: int, s_next: int, r: float, terminated: bool) -> None:
        self.ring[self.added % len(self.ring)] = s, a, s_next, r, terminated
        self.added += 1

    def __len__(self) -> int:
        return min(self.added, len(self.ring))

    def transitions(self) -> list[Transition]:
        return self._rows(np.arange(len(self)))

    def sample(self, count: int, rng: Generator) -> list[Transition]:
        return self._rows((rng.random(count) * len(self)).astype(np.int64))

    def _rows(self, places: NDArray[np.int64]) -> list[Transition]:
        return [tuple(row) for row in self.ring[places]]  # of NumPy scalars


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
    acting, replaying = rng.spawn(2)
    buffer = ReplayBuffer(capacity)
    for _ in range(episodes):
        state, done = env.reset()[0], False
        while not done:
            action = epsilon_greedy(q[state], epsilon, acting)
            following, reward, terminated, truncated, _ = env.step(action)
            buffer.add(state, action, following, float(reward), terminated)
            for s, a, s_next, r, end in buffer.sample(replay_steps, replaying):
                target = r + gamma * np.where(end, 0, q[s_next].max())
                q[s, a] = (1 - alpha) * q[s, a] + alpha * target
            state, done = following, terminated or truncated
