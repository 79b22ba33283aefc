"""Model-written: no NumPy, exact summation, and a running mean."""

import math
from collections.abc import Sequence

from rl_lab import Outcome, QTable, Sample


def expected_backup(q: QTable, outcomes: Sequence[Outcome], gamma: float) -> float:
    rewards = math.fsum(p * r for p, _, r, _ in outcomes)
    future = math.fsum(p * sorted(q[s].tolist())[-1] for p, s, _, end in outcomes if not end)
    return rewards + gamma * future


def monte_carlo_backup(q: QTable, samples: Sequence[Sample], gamma: float) -> float:
    mean = 0.0
    for k, sample in enumerate(reversed(samples), 1):
        mean += (expected_backup(q, [(1.0, *sample)], gamma) - mean) / k
    return mean


def td_update(
    q: QTable,
    s: int,
    a: int,
    s_next: int,
    r: float,
    terminated: bool,
    *,
    alpha: float,
    gamma: float,
) -> None:
    old = q.item(s, a)
    q[s, a] = old - alpha * (old - monte_carlo_backup(q, [(s_next, r, terminated)], gamma))
