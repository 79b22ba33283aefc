"""Works on columns of outcomes, returns NumPy integers, and draws before it updates."""

import numpy as np
from numpy.random import Generator

from rl_lab import Model, Pair, QTable


def update(model: Model, q: QTable, s: int, a: int, gamma: float) -> None:
    p, s_next, r, terminated = np.array(model[s][a], dtype=float).T
    q[s, a] = p @ (r + gamma * (1 - terminated) * q[s_next.astype(int)].max(axis=1))


def uniform_updates(
    model: Model, q: QTable, *, updates: int, offset: int, gamma: float
) -> list[Pair]:
    every_pair = np.argwhere(np.ones(q.shape))
    order = every_pair.take(offset + np.arange(updates), axis=0, mode="wrap")
    for s, a in order:
        update(model, q, s, a, gamma)
    return [(s, a) for s, a in order]


def on_policy_updates(
    model: Model,
    q: QTable,
    *,
    updates: int,
    start: int,
    gamma: float,
    epsilon: float,
    rng: Generator,
) -> list[Pair]:
    pairs, s = [], start
    explores, scores = rng.random(updates) < epsilon, rng.uniform(1, 2, (updates, q.shape[1]))
    for exploring, score in zip(explores, scores, strict=True):
        a = (score * (exploring | (q[s] == q[s].max()))).argmax()
        drawn = int(rng.multinomial(1, [outcome[0] for outcome in model[s][a]]).argmax())
        update(model, q, s, a, gamma)
        pairs.append((s, a))
        s = start if model[s][a][drawn][3] else model[s][a][drawn][1]
    return pairs
