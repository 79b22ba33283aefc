"""Q-learning that draws each action once, from its whole distribution."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from backups import td_update
from rl_lab import Env, QTable


def epsilon_greedy(q_values: NDArray[np.float64], epsilon: float, rng: Generator) -> int:
    best = q_values == q_values.max()
    chances = epsilon / len(q_values) + (1 - epsilon) * best / best.sum()
    return int(rng.choice(len(q_values), p=chances))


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
        s, _info = env.reset()
        done = False
        while not done:
            a = epsilon_greedy(q[s], epsilon, rng)
            s_next, r, terminated, truncated, _info = env.step(a)
            td_update(q, s, a, s_next, float(r), terminated, alpha=alpha, gamma=gamma)
            s, done = s_next, terminated or truncated
