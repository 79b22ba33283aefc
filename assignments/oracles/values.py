"""The right answers, worked out apart from the reference. Only hidden checks may import these."""

from collections.abc import Sequence

import numpy as np

from rl_lab import Model, Outcome, QTable


def backup(q: QTable, outcomes: Sequence[Outcome], gamma: float) -> float:
    total = 0.0
    for p, s, r, end in outcomes:
        total += p * (r if end else r + gamma * max(q[s].tolist()))
    return total


def optimal_q(model: Model, start: QTable, gamma: float) -> QTable:
    """Q* by policy iteration, for gamma below 1. Pairs that `model` lacks keep their values."""
    n_states, n_actions = start.shape
    rewards, flows = start.copy(), np.zeros((n_states, n_actions, n_states))
    for s, row in model.items():
        for a, outcomes in row.items():
            rewards[s, a] = sum(p * r for p, _, r, _ in outcomes)
            for p, s_next, _, terminated in outcomes:
                flows[s, a, s_next] += gamma * p * (not terminated)
    states, q = np.arange(n_states), start
    while True:
        chosen = states, q.argmax(axis=1)
        q = rewards + flows @ np.linalg.solve(np.eye(n_states) - flows[chosen], rewards[chosen])
        if np.all(q[chosen] >= q.max(axis=1) - 1e-12):
            return np.asarray(q)
