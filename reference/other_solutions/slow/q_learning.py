"""Model-written, and slow on purpose: exact chances, worked out afresh for every choice."""

from fractions import Fraction

from numpy.random import Generator

from backups import td_update
from rl_lab import Env, QTable


def epsilon_greedy(q_values: QTable, epsilon: float, rng: Generator) -> int:
    values = [Fraction(value) for value in q_values]
    best = [value == max(q_values) for value in values]
    explore, exploit = Fraction(epsilon) / len(values), (1 - Fraction(epsilon)) / sum(best)
    return int(rng.choice(len(values), p=[float(explore + exploit * b) for b in best]))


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
    def episode(s: int) -> None:
        while True:
            action = epsilon_greedy(q[s], epsilon, rng)
            s_next, r, *flags, _ = env.step(action)
            td_update(q, s, action, s_next, float(r), flags[0], alpha=alpha, gamma=gamma)
            if True in flags:
                return
            s = s_next

    for _ in range(episodes):
        episode(env.reset()[0])
