"""Samples the tree breadth first, one round of every node at a time, then backs up whole levels."""

import numpy as np
from numpy.typing import NDArray

from rl_lab import Simulator


def sparse_sampling(
    simulator: Simulator, s: int, *, depth: int, width: int, gamma: float
) -> NDArray[np.float64]:
    actions = range(simulator.n_actions)
    states = np.array([s])
    levels = []
    for _ in range(depth):
        samples = [simulator.sample(x, a) for _ in range(width) for x in states for a in actions]
        level = np.array(samples, dtype=float).reshape(width, len(states), len(actions), 3)
        goes_on = level[..., 2] == 0
        levels.append((level[..., 1], goes_on))
        states = level[..., 0][goes_on].astype(int)
    q = np.zeros((len(states), len(actions)))
    for targets, goes_on in reversed(levels):
        targets[goes_on] += gamma * q.max(axis=1)
        q = targets.mean(axis=0)
    return np.array(q[0])
