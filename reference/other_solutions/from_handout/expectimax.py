"""Expectimax, model-written from the handouts alone."""

import numpy as np
from numpy.typing import NDArray

from rl_lab import Model


def expectimax(model: Model, s: int, *, depth: int, gamma: float) -> NDArray[np.float64]:
    values = np.zeros(len(model[s]))
    if depth == 0:
        return values
    for a in range(len(values)):
        for p, s_next, r, terminated in model[s][a]:
            future = 0.0
            if not terminated and depth > 1:
                future = expectimax(model, s_next, depth=depth - 1, gamma=gamma).max()
            values[a] += p * (r + gamma * future)
    return values
