"""Finds the reachable states level by level, then backs them up from the last level."""

import numpy as np
from numpy.typing import NDArray

from rl_lab import Model


def expectimax(model: Model, s: int, *, depth: int, gamma: float) -> NDArray[np.float64]:
    n_actions = len(model[s])
    levels = []
    states = {s}
    for _ in range(depth):
        rows = [(x, a, *o) for x in states for a, outcomes in model[x].items() for o in outcomes]
        levels.append(np.array(rows, dtype=float).reshape(-1, 6))
        states = {s_next for _, _, _, s_next, _, terminated in rows if not terminated}
    q = np.zeros((len(model), n_actions))
    for level in reversed(levels):
        x, a, probability, s_next, r, terminated = level.T
        targets = r + gamma * (1 - terminated) * q.max(axis=1)[s_next.astype(int)]
        q = np.zeros_like(q)
        np.add.at(q, (x.astype(int), a.astype(int)), probability * targets)
    return np.array(q[s])
