"""Keeps sums in whole-tree arrays, breaks ties at random and draws a rollout's actions at once."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from rl_lab import Simulator


def ucb_action(
    values: NDArray[np.float64], counts: NDArray[np.int64], c: float, rng: Generator
) -> int:
    bonus = c * np.sqrt(np.log(max(counts.sum(), 1))) / np.sqrt(np.maximum(counts, 1))
    scores = np.where(counts == 0, np.inf, values + bonus)
    best = np.flatnonzero(scores == scores.max())
    return int(best[rng.integers(len(best))])


def rollout(simulator: Simulator, s: int, *, depth: int, gamma: float, rng: Generator) -> float:
    rewards = np.zeros(depth)
    for t, a in enumerate(rng.integers(0, simulator.n_actions, size=depth)):
        s, rewards[t], terminated = simulator.sample(s, a)
        if terminated:
            break
    return float(rewards @ gamma ** np.arange(depth))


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
    sums = np.zeros((depth, simulator.n_states, simulator.n_actions))
    counts = np.zeros(sums.shape, dtype=np.int64)
    in_tree = np.zeros(sums.shape[:2], dtype=bool)
    in_tree[0, s] = True
    for _ in range(simulations):
        path = []
        x, future = s, 0.0
        for t in range(depth):
            if not in_tree[t, x]:
                in_tree[t, x] = True
                future = rollout(simulator, x, depth=depth - t, gamma=gamma, rng=rng)
                break
            a = ucb_action(sums[t, x] / np.maximum(counts[t, x], 1), counts[t, x], c, rng)
            x_next, r, terminated = simulator.sample(x, a)
            path.append(((t, x, a), r))
            if terminated:
                break
            x = x_next
        for entry, r in reversed(path):
            future = r + gamma * future
            sums[entry] += future
            counts[entry] += 1
    return sums[0, s] / np.maximum(counts[0, s], 1), counts[0, s]
