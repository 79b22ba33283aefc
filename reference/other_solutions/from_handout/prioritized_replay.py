"""Prioritized replay, model-written from the handouts alone."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from backups import monte_carlo_backup
from q_learning import epsilon_greedy
from rl_lab import Env, QTable
from rl_lab.experience import Transition


def td_error(q: QTable, transition: Transition, gamma: float) -> float:
    s, a, s_next, r, terminated = transition
    return float(monte_carlo_backup(q, [(s_next, r, terminated)], gamma) - q[s, a])


class PrioritizedBuffer:
    def __init__(self, capacity: int, *, exponent: float, floor: float) -> None:
        self.capacity = capacity
        self.exponent = exponent
        self.floor = floor
        self.items: list[Transition] = []
        self.priorities = np.zeros(capacity)
        self.position = 0
        self.highest = 1.0

    def add(self, s: int, a: int, s_next: int, r: float, terminated: bool) -> None:
        item = (s, a, s_next, r, terminated)
        if len(self.items) < self.capacity:
            self.items.append(item)
        else:
            self.items[self.position] = item
        self.priorities[self.position] = self.highest
        self.position = (self.position + 1) % self.capacity

    def __len__(self) -> int:
        return len(self.items)

    def set_error(self, slot: int, error: float) -> None:
        priority = abs(error) + self.floor
        self.priorities[slot] = priority
        self.highest = max(self.highest, priority)

    def probabilities(self) -> NDArray[np.float64]:
        powers = self.priorities[: len(self.items)] ** self.exponent
        return np.asarray(powers / powers.sum())

    def sample(self, rng: Generator) -> tuple[int, Transition]:
        slot = int(rng.choice(len(self.items), p=self.probabilities()))
        return slot, self.items[slot]

    def weight(self, slot: int, beta: float) -> float:
        chances = self.probabilities()
        return float((chances.min() / chances[slot]) ** beta)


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
    buffer = PrioritizedBuffer(capacity, exponent=exponent, floor=floor)
    for _ in range(episodes):
        s, _info = env.reset()
        done = False
        while not done:
            a = epsilon_greedy(q[s], epsilon, rng)
            s_next, r, terminated, truncated, _info = env.step(a)
            buffer.add(s, a, s_next, float(r), terminated)
            for _ in range(replay_steps):
                slot, drawn = buffer.sample(rng)
                weight = buffer.weight(slot, beta)
                error = td_error(q, drawn, gamma)
                q[drawn[0], drawn[1]] += alpha * weight * error
                buffer.set_error(slot, error)
            s = s_next
            done = terminated or truncated
