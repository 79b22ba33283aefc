"""Self-contained: reversed sweeps in place, and RTDP that backs up after it steps."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from rl_lab import Env, Model, Outcome, QTable


def choose(q_values: NDArray[np.float64], epsilon: float, rng: Generator) -> int:
    if rng.random() < epsilon:
        return int(rng.integers(len(q_values)))
    top = max(q_values)
    ties = [a for a, value in enumerate(q_values) if value == top]
    return ties[int(rng.random() * len(ties))]


def backup(q: QTable, outcomes: Sequence[Outcome], gamma: float) -> float:
    total = 0.0
    for p, s_next, r, terminated in outcomes:
        total += p * (r + (0 if terminated else gamma * max(q[s_next])))
    return total


def value_iteration(model: Model, q: QTable, *, gamma: float, tolerance: float) -> None:
    sweeps, change = 0, math.inf
    while change > tolerance:
        change = 0.0
        for s in reversed(range(q.shape[0])):
            for a in reversed(range(q.shape[1])):
                new = backup(q, model[s][a], gamma)
                change = max(change, abs(new - q[s, a]))
                q[s, a] = new
        sweeps += 1
    print("sweeps:", sweeps)


def rtdp(
    env: Env,
    model: Model,
    q: QTable,
    *,
    episodes: int,
    gamma: float,
    epsilon: float,
    rng: Generator,
) -> None:
    for _ in range(episodes):
        s = env.reset()[0]
        while True:
            a = choose(q[s], epsilon, rng)
            s_next, _r, terminated, truncated, _info = env.step(a)
            q[s, a] = backup(q, model[s][a], gamma)
            if terminated or truncated:
                break
            s = s_next
