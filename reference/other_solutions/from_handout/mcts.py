"""UCT, model-written from the handouts alone."""

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from rl_lab import Simulator

Node = tuple[NDArray[np.float64], NDArray[np.int64]]


def ucb_action(
    values: NDArray[np.float64], counts: NDArray[np.int64], c: float, rng: Generator
) -> int:
    untried = np.flatnonzero(counts == 0)
    if len(untried):
        return int(untried[0])
    scores = values + c * np.sqrt(math.log(counts.sum()) / counts)
    return int(np.argmax(scores))


def rollout(simulator: Simulator, s: int, *, depth: int, gamma: float, rng: Generator) -> float:
    total, discount = 0.0, 1.0
    for _ in range(depth):
        s, r, terminated = simulator.sample(s, int(rng.integers(simulator.n_actions)))
        total += discount * r
        discount *= gamma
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
) -> Node:
    def new_node() -> Node:
        return np.zeros(simulator.n_actions), np.zeros(simulator.n_actions, dtype=np.int64)

    tree = {(s, depth): new_node()}

    def simulate(x: int, left: int) -> float:
        if left == 0:
            return 0.0
        key = (x, left)
        if key not in tree:
            tree[key] = new_node()
            return rollout(simulator, x, depth=left, gamma=gamma, rng=rng)
        values, counts = tree[key]
        a = ucb_action(values, counts, c, rng)
        x_next, r, terminated = simulator.sample(x, a)
        g = r if terminated else r + gamma * simulate(x_next, left - 1)
        counts[a] += 1
        values[a] += (g - values[a]) / counts[a]
        return g

    for _ in range(simulations):
        simulate(s, depth)
    return tree[s, depth]
