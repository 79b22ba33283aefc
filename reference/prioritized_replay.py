import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from backups import monte_carlo_backup
from q_learning import epsilon_greedy
from rl_lab import Env, QTable
from rl_lab.experience import Transition


def td_error(q: QTable, transition: Transition, gamma: float) -> float:
    s, a, s_next, r, terminated = transition
    target = monte_carlo_backup(q, [(s_next, r, terminated)], gamma)
    return target - float(q[s, a])


class PrioritizedBuffer:
    def __init__(self, capacity: int, *, exponent: float, floor: float) -> None:
        self.capacity, self.exponent, self.floor = capacity, exponent, floor
        self.held: dict[int, Transition] = {}
        self.priorities = np.zeros(capacity)
        self.highest = 1.0
        self.next_slot = 0

    def add(self, s: int, a: int, s_next: int, r: float, terminated: bool) -> None:
        self.held[self.next_slot] = (s, a, s_next, r, terminated)
        self.priorities[self.next_slot] = self.highest
        self.next_slot = (self.next_slot + 1) % self.capacity

    def __len__(self) -> int:
        return len(self.held)

    def set_error(self, slot: int, error: float) -> None:
        priority = abs(error) + self.floor
        self.priorities[slot] = priority
        self.highest = max(self.highest, priority)

    def probabilities(self) -> NDArray[np.float64]:
        shares = self.priorities[: len(self)] ** self.exponent
        return shares / float(shares.sum())

    def sample(self, rng: Generator) -> tuple[int, Transition]:
        slot = int(rng.choice(len(self), p=self.probabilities()))
        return slot, self.held[slot]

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
        s, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            a = epsilon_greedy(q[s], epsilon, rng)
            s_next, r, terminated, truncated, _ = env.step(a)
            buffer.add(s, a, s_next, float(r), terminated)
            for _ in range(replay_steps):
                slot, transition = buffer.sample(rng)
                weight = buffer.weight(slot, beta)
                error = td_error(q, transition, gamma)
                q[transition[:2]] += alpha * weight * error
                buffer.set_error(slot, error)
            s = s_next
