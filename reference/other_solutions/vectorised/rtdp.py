"""Model-written: whole sweeps as one matrix product, and the backup before the step."""

import numpy as np
from numpy.random import Generator

from backups import expected_backup
from q_learning import epsilon_greedy
from rl_lab import Env, Model, QTable


def value_iteration(model: Model, q: QTable, *, gamma: float, tolerance: float) -> None:
    rewards, goes_on = np.zeros_like(q), np.zeros((*q.shape, len(model)))
    for s, row in model.items():
        for a, outcomes in row.items():
            for p, s_next, r, terminated in outcomes:
                rewards[s, a] += p * r
                goes_on[s, a, s_next] += 0 if terminated else p
    change = np.inf
    while change > tolerance:
        swept = rewards + gamma * goes_on @ q.max(axis=1)
        change = np.abs(swept - q).max()
        np.copyto(q, swept)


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
        result = [env.reset()[0], 0, False, False]
        while not any(result[2:4]):
            s = result[0]
            a = epsilon_greedy(q[s], epsilon, rng)
            q[s][a] = expected_backup(q, model[s][a], gamma)
            result = list(env.step(a))  # type: ignore[arg-type]
