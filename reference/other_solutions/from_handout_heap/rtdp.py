"""Value iteration from a copy, and RTDP that backs up before it steps."""

import numpy as np
from numpy.random import Generator

from backups import expected_backup
from q_learning import epsilon_greedy
from rl_lab import Env, Model, QTable


def value_iteration(model: Model, q: QTable, *, gamma: float, tolerance: float) -> None:
    while True:
        old = q.copy()
        for s, a in np.ndindex(q.shape):
            q[s, a] = expected_backup(old, model[s][a], gamma)
        if np.abs(q - old).max() <= tolerance:
            return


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
        s, _info = env.reset()
        done = False
        while not done:
            a = epsilon_greedy(q[s], epsilon, rng)
            q[s, a] = expected_backup(q, model[s][a], gamma)
            s, _r, terminated, truncated, _info = env.step(a)
            done = terminated or truncated
