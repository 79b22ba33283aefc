import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from backups import td_update
from rl_lab import Env, QTable


def epsilon_greedy(q_values: NDArray[np.float64], epsilon: float, rng: Generator) -> int:
    if rng.random() < epsilon:
        return int(rng.integers(len(q_values)))
    highest = max(q_values)
    best = [a for a, value in enumerate(q_values) if value == highest]
    return best[rng.integers(len(best))]


def q_learning(
    env: Env,
    q: QTable,
    *,
    episodes: int,
    alpha: float,
    gamma: float,
    epsilon: float,
    rng: Generator,
) -> None:
    for _ in range(episodes):
        s, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            a = epsilon_greedy(q[s], epsilon, rng)
            s_next, r, terminated, truncated, _ = env.step(a)
            td_update(q, s, a, s_next, float(r), terminated, alpha=alpha, gamma=gamma)
            s = s_next
