"""Remembers each node's value, takes the actions backwards and looks a pair up repeatedly."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from rl_lab import Model


def expectimax(model: Model, s: int, *, depth: int, gamma: float) -> NDArray[np.float64]:
    actions = list(model[s].keys())

    @cache
    def state_value(x: int, left: int) -> float:
        return max(action_value(x, a, left) for a in reversed(actions))

    def action_value(x: int, a: int, left: int) -> float:
        terms = []
        for i in range(len(model[x][a]) if left else 0):
            probability, s_next, r, terminated = model[x][a][i]
            terms.append(probability * r)
            if not terminated:
                terms.append(probability * gamma * state_value(s_next, left - 1))
        return math.fsum(terms)

    return np.array([action_value(s, a, depth) for a in actions])
