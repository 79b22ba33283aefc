"""Model-written: one draw from the whole distribution, and a generator of steps."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from backups import td_update
from rl_lab import Env, QTable


def epsilon_greedy(q_values: QTable, epsilon: float, rng: Generator) -> Any:
    best = q_values == q_values.max()
    cumulative = np.cumsum(epsilon / best.size + (1 - epsilon) * best / best.sum())
    return np.searchsorted(cumulative, rng.random() * cumulative[-1], side="right")


def experience(env: Env, q: QTable, episodes: int, epsilon: float, rng: Generator) -> Iterator[Any]:
    s = None
    while episodes:
        if s is None:
            s = env.reset(seed=None)[0]
        a = epsilon_greedy(q[s, :], epsilon, rng)
        s_next, r, *flags, _ = env.step(a)
        yield s, a, s_next, r, flags[0]
        s = None if any(flags) else s_next
        episodes -= any(flags)


def q_learning(
    env: Env, q: QTable, *, episodes: int, epsilon: float, rng: Generator, **rates: Any
) -> None:
    for step in experience(env, q, episodes, epsilon, rng):
        td_update(q, *step, **rates)
