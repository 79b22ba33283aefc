"""Q-learning over a stream of steps, with ties broken by a permutation."""

import numpy as np
from acting import choose, experience
from numpy.random import Generator
from numpy.typing import NDArray

from backups import td_update
from rl_lab import Env, QTable


def epsilon_greedy(q_values: NDArray[np.float64], epsilon: float, rng: Generator) -> int:
    return choose(q_values, epsilon, rng)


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
    for step in experience(env, q, episodes, epsilon, rng.spawn(1)[0]):
        td_update(q, step.pair[0], step.pair[1], *step.sample, alpha=alpha, gamma=gamma)
