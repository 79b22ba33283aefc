"""Draws how often each outcome comes up, shuffles them, and takes running means where it can."""

import numpy as np
from numpy.random import Generator

from rl_lab import Outcome, QTable


def targets(q: QTable, outcomes: list[Outcome], gamma: float) -> QTable:
    _, s_next, r, terminated = map(np.array, zip(*outcomes, strict=True))
    return np.asarray(r + np.where(terminated, 0, gamma * q[s_next].max(axis=1)))


def expected_updates(
    q: QTable, s: int, a: int, outcomes: list[Outcome], *, budget: int, gamma: float
) -> list[float]:
    history = np.full(budget, q[s, a])
    for last_unit in range(len(outcomes) - 1, budget, len(outcomes)):
        q[s, a] = np.dot([outcome[0] for outcome in outcomes], targets(q, outcomes, gamma))
        history[last_unit:] = q[s, a]
    return list(history)


def sample_updates(
    q: QTable, s: int, a: int, outcomes: list[Outcome], *, budget: int, gamma: float, rng: Generator
) -> list[float]:
    counts = rng.multinomial(budget, [outcome[0] for outcome in outcomes])
    draws = rng.permutation(np.repeat(np.arange(len(outcomes)), counts))
    history = np.cumsum(targets(q, outcomes, gamma)[draws]) / np.arange(1, budget + 1)
    if any(outcome[1] == s for outcome in outcomes):  # the targets move with the entry
        for k, drawn in enumerate(draws):
            q[s, a] += (targets(q, outcomes, gamma)[drawn] - q[s, a]) / (k + 1)
            history[k] = q[s, a]
    elif budget:
        q[s, a] = history[-1]
    return list(history)
