"""Model-written: arrays throughout, with NumPy's scalars as results and keys."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rl_lab import Env, Policy


def returns_to_go(rewards: Sequence[float], gamma: float) -> Any:
    paid = np.asarray(rewards, dtype=float)
    discounts = float(gamma) ** np.arange(len(paid))
    return np.array([paid[t:] @ discounts[: len(paid) - t] for t in range(len(paid))])


def play_episode(env: Env, policy: Policy) -> tuple[Any, Any]:
    path, paid = [env.reset()[0]], []
    while True:
        s_next, r, *flags, _ = env.step(policy[path[-1]])
        paid.append(r)
        if any(flags):
            return np.array(path), np.array(paid, dtype=float)
        path.append(s_next)


def evaluate_policy(env: Env, policy: Policy, *, episodes: int, gamma: float) -> Any:
    runs = [play_episode(env, policy)[1] for _ in range(episodes)]
    return np.mean([np.polyval(paid[::-1], gamma) for paid in runs])


def first_visit_values(env: Env, policy: Policy, *, episodes: int, gamma: float) -> dict[Any, Any]:
    totals, counts = np.zeros((2, len(policy)))
    for _ in range(episodes):
        path, paid = play_episode(env, policy)
        visited, first = np.unique(path, return_index=True)
        totals[visited] += returns_to_go(paid, gamma)[first]
        counts[visited] += 1
    return {s: totals[s] / counts[s] for s in np.flatnonzero(counts)[::-1]}
