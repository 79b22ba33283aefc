"""A sum tree in a list, which stores priorities with the exponent already applied."""

from typing import Any

from numpy.random import Generator

from backups import expected_backup, td_update
from q_learning import epsilon_greedy
from rl_lab import Env, QTable
from rl_lab.experience import Transition


def td_error(q: QTable, transition: Transition, gamma: float) -> float:
    s, a, s_next, r, terminated = transition
    return expected_backup(q, [(1.0, s_next, r, terminated)], gamma) - float(q[s][a])


class PrioritizedBuffer:
    """Node n has the children 2n and 2n + 1, and slot i is the leaf `capacity + i`."""

    def __init__(self, capacity: int, *, exponent: float, floor: float) -> None:
        self.capacity, self.exponent, self.floor = capacity, exponent, floor
        self.tree = [0.0] * (2 * capacity)
        self.items: list[Transition] = []
        self.record, self.added = 1.0, 0

    def add(self, s: int, a: int, s_next: int, r: float, terminated: bool) -> None:
        slot = self.added % self.capacity
        self.items[slot : slot + 1] = [(s, a, s_next, r, terminated)]
        self._store(slot, self.record)
        self.added += 1

    def __len__(self) -> int:
        return len(self.items)

    def set_error(self, slot: int, error: float) -> None:
        self._store(slot, (abs(error) + self.floor) ** self.exponent)

    def probabilities(self) -> Any:
        return [leaf / self.tree[1] for leaf in self._leaves()]

    def sample(self, rng: Generator) -> tuple[int, Transition]:
        node = 1
        while node < self.capacity:
            node = 2 * node + (rng.random() * self.tree[node] < self.tree[2 * node + 1])
        return node - self.capacity, self.items[node - self.capacity]

    def weight(self, slot: int, beta: float) -> float:
        leaves = self._leaves()
        return float((leaves[slot] / min(leaves)) ** -beta)

    def _leaves(self) -> list[float]:
        return self.tree[self.capacity : self.capacity + len(self)]

    def _store(self, slot: int, share: float) -> None:
        self.record = max(self.record, share)
        node = self.capacity + slot
        self.tree[node] = share
        while node := node // 2:
            self.tree[node] = self.tree[2 * node] + self.tree[2 * node + 1]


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
    memory = PrioritizedBuffer(capacity, exponent=exponent, floor=floor)
    for _ in range(episodes):
        here, _ = env.reset()
        while True:
            action = epsilon_greedy(q[here], epsilon, rng)
            there, reward, terminated, truncated, _ = env.step(action)
            memory.add(here, action, there, float(reward), terminated)
            for _ in range(replay_steps):
                slot, drawn = memory.sample(rng)
                surprise = td_error(q, drawn, gamma)
                td_update(q, *drawn, alpha=alpha * memory.weight(slot, beta), gamma=gamma)
                memory.set_error(slot, surprise)
            if terminated or truncated:
                break
            here = there
