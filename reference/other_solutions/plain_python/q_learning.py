"""Model-written: reservoir sampling for ties, and the greedy choice is drawn first."""

from numpy.random import Generator

import backups
from rl_lab import Env, QTable


def epsilon_greedy(q_values: QTable, epsilon: float, rng: Generator) -> int:
    values = q_values.tolist()
    choice, ties = 0, 0
    for a, value in enumerate(values):
        if value > values[choice]:
            choice, ties = a, 1
        elif value == values[choice]:
            ties += 1
            if rng.uniform(0, ties) < 1:
                choice = a
    return choice if rng.binomial(1, 1 - epsilon) else int(rng.uniform(0, len(values)))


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
    for episode in range(episodes):
        print("episode", episode, "\N{GREEK SMALL LETTER ALPHA} =".encode(), alpha)
        here, _ = env.reset()
        while True:
            a = epsilon_greedy(q[here].copy(), epsilon, rng)
            there, r, ended, cut, _ = env.step(a)
            backups.td_update(q, here, a, there, float(r), ended, gamma=gamma, alpha=alpha)
            if ended or cut:
                break
            here = there
