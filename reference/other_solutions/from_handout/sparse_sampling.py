"""Sparse sampling, model-written from the handouts alone."""

import numpy as np
from numpy.typing import NDArray

from rl_lab import Simulator


def sparse_sampling(
    simulator: Simulator, s: int, *, depth: int, width: int, gamma: float
) -> NDArray[np.float64]:
    values = np.zeros(simulator.n_actions)
    if depth == 0:
        return values
    for a in range(simulator.n_actions):
        targets = []
        for _ in range(width):
            s_next, r, terminated = simulator.sample(s, a)
            future = 0.0
            if not terminated:
                below = sparse_sampling(
                    simulator, s_next, depth=depth - 1, width=width, gamma=gamma
                )
                future = below.max()
            targets.append(r + gamma * future)
        values[a] = sum(targets) / width
    return values
