from numpy.random import Generator

from backups import expected_backup
from q_learning import epsilon_greedy
from rl_lab import Model, Pair, QTable
from rl_lab.mdp import pick_outcome


def uniform_updates(
    model: Model, q: QTable, *, updates: int, offset: int, gamma: float
) -> list[Pair]:
    _, n_actions = q.shape
    visited = []
    for place in range(offset, offset + updates):
        s, a = divmod(place % q.size, n_actions)
        q[s, a] = expected_backup(q, model[s][a], gamma)
        visited.append((s, a))
    return visited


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
    trajectory = []
    s = start
    for _ in range(updates):
        a = epsilon_greedy(q[s], epsilon, rng)
        outcomes = model[s][a]
        q[s, a] = expected_backup(q, outcomes, gamma)
        trajectory.append((s, a))
        s_next, _, terminated = pick_outcome(outcomes, rng.random())
        s = start if terminated else s_next
    return trajectory
