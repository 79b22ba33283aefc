import numpy as np
from numpy.random import Generator

from backups import expected_backup
from q_learning import epsilon_greedy
from rl_lab import Env, Model, QTable


def value_iteration(model: Model, q: QTable, *, gamma: float, tolerance: float) -> None:
    while True:
        largest_change = 0.0
        for s, a in np.ndindex(q.shape):
            new_value = expected_backup(q, model[s][a], gamma)
            largest_change = max(largest_change, abs(new_value - float(q[s, a])))
            q[s, a] = new_value
        if largest_change <= tolerance:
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
        s, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            a = epsilon_greedy(q[s], epsilon, rng)
            s_next, _, terminated, truncated, _ = env.step(a)
            q[s, a] = expected_backup(q, model[s][a], gamma)
            s = s_next
