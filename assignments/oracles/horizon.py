"""Exact values with a fixed number of steps left, by sweeps over every state and not by search."""

import numpy as np

from rl_lab import Model, QTable


def horizon_values(model: Model, depth: int, gamma: float) -> QTable:
    q = np.zeros((len(model), len(model[0])))
    for _ in range(depth):
        worth = (gamma * q.max(axis=1)).tolist()
        for s, a in np.ndindex(q.shape):
            q[s, a] = sum(p * (r + worth[x] * (not ended)) for p, x, r, ended in model[s][a])
    return q
