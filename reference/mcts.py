import math

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from rl_lab import Simulator


def ucb_action(
    values: NDArray[np.float64], counts: NDArray[np.int64], c: float, rng: Generator
) -> int:
    if not counts.all():
        return int(counts.argmin())
    scores = values + c * np.sqrt(math.log(counts.sum()) / counts)
    return int(scores.argmax())


def rollout(simulator: Simulator, s: int, *, depth: int, gamma: float, rng: Generator) -> float:
    total = 0.0
    for t in range(depth):
        a = int(rng.integers(simulator.n_actions))
        s, r, terminated = simulator.sample(s, a)
        total += gamma**t * r
        if terminated:
            break
    return total


def mcts(
    simulator: Simulator,
    s: int,
    *,
    simulations: int,
    depth: int,
    gamma: float,
    c: float,
    rng: Generator,
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    def new_node() -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        return np.zeros(simulator.n_actions), np.zeros(simulator.n_actions, dtype=np.int64)

    def simulate(s: int, left: int) -> float:
        if left == 0:
            return 0.0
        if (s, left) not in tree:
            tree[s, left] = new_node()
            return rollout(simulator, s, depth=left, gamma=gamma, rng=rng)
        values, counts = tree[s, left]
        a = ucb_action(values, counts, c, rng)
        s_next, r, terminated = simulator.sample(s, a)
        result = r if terminated else r + gamma * simulate(s_next, left - 1)
        counts[a] += 1
        values[a] += (result - values[a]) / counts[a]
        return result

    tree = {(s, depth): new_node()}
    for _ in range(simulations):
        simulate(s, depth)
    return tree[s, depth]
