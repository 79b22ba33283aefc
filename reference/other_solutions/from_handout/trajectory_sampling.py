"""Trajectory sampling, model-written from the handouts alone."""

from numpy.random import Generator

from backups import expected_backup
from q_learning import epsilon_greedy
from rl_lab import Model, Pair, QTable
from rl_lab.mdp import pick_outcome


def uniform_updates(
    model: Model, q: QTable, *, updates: int, offset: int, gamma: float
) -> list[Pair]:
    updated = []
    for place in range(offset, offset + updates):
        s, a = divmod(place % q.size, q.shape[1])
        q[s, a] = expected_backup(q, model[s][a], gamma)
        updated.append((s, a))
    return updated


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
    updated = []
    s = start
    for _ in range(updates):
        a = epsilon_greedy(q[s], epsilon, rng)
        q[s, a] = expected_backup(q, model[s][a], gamma)
        updated.append((s, a))
        s_next, _r, terminated = pick_outcome(model[s][a], rng.random())
        s = start if terminated else s_next
    return updated
