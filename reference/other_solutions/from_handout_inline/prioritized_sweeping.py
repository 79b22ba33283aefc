"""Self-contained prioritized sweeping on a sorted list. Ties go to the highest pair."""

import bisect

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from rl_lab import Env, Pair, QTable, Sample


def choose(q_values: NDArray[np.float64], epsilon: float, rng: Generator) -> int:
    if rng.random() < epsilon:
        return int(rng.integers(len(q_values)))
    top = max(q_values)
    ties = [a for a, value in enumerate(q_values) if value == top]
    return ties[int(rng.random() * len(ties))]


def backup(q: QTable, seen: list[Sample], gamma: float) -> float:
    total = 0.0
    for s_next, r, terminated in seen:
        total += r + (0 if terminated else gamma * max(q[s_next]))
    return total / len(seen)


class PairQueue:
    def __init__(self) -> None:
        self.items: list[tuple[float, Pair]] = []

    def push(self, pair: Pair, priority: float) -> None:
        for i, (old, waiting) in enumerate(self.items):
            if waiting == pair:
                priority = max(priority, old)
                del self.items[i]
                break
        bisect.insort(self.items, (priority, pair))

    def pop(self) -> Pair:
        return self.items.pop()[1]

    def __len__(self) -> int:
        return len(self.items)


def prioritized_sweeping(
    env: Env,
    q: QTable,
    *,
    episodes: int,
    planning_steps: int,
    theta: float,
    gamma: float,
    epsilon: float,
    rng: Generator,
) -> None:
    history: dict[Pair, list[Sample]] = {}
    queue = PairQueue()
    for _ in range(episodes):
        s = env.reset()[0]
        while True:
            a = choose(q[s], epsilon, rng)
            s_next, r, terminated, truncated, _info = env.step(a)
            history.setdefault((s, a), []).append((s_next, float(r), terminated))
            gap = abs(backup(q, history[s, a], gamma) - q[s, a])
            if gap > theta:
                queue.push((s, a), gap)
            pops = 0
            while pops < planning_steps and len(queue) > 0:
                ps, pa = queue.pop()
                pops += 1
                q[ps, pa] = backup(q, history[ps, pa], gamma)
                for pair, seen in history.items():
                    if any(x[0] == ps for x in seen):
                        gap = abs(backup(q, seen, gamma) - q[pair])
                        if gap > theta:
                            queue.push(pair, gap)
            if terminated or truncated:
                break
            s = s_next
    print("still queued:", len(queue))
