"""Takes the actions backwards, and draws all of an action's samples before searching any."""

from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from rl_lab import Simulator


def sparse_sampling(
    simulator: Simulator, s: int, *, depth: int, width: int, gamma: float
) -> NDArray[np.float64]:
    backwards = range(simulator.n_actions)[::-1]

    def estimate(x: int, a: int, left: int) -> float:
        if left < 1:
            return 0.0
        samples = [simulator.sample(s=x, a=a) for _ in range(width)]
        return fmean(
            r if terminated else r + gamma * max(estimate(y, b, left - 1) for b in backwards)
            for y, r, terminated in sorted(samples)
        )

    return np.array([estimate(s, a, depth) for a in backwards][::-1])
