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
        for _ in range(width):
            s_next, r, terminated = simulator.sample(s, a)
            future = 0.0
            if not terminated:
                row = sparse_sampling(simulator, s_next, depth=depth - 1, width=width, gamma=gamma)
                future = max(row)
            values[a] += (r + gamma * future) / width
    return values
