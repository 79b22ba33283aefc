"""Backups written out in full, with no shared code."""

from collections.abc import Sequence

import numpy as np

from rl_lab import Outcome, QTable, Sample


def expected_backup(q: QTable, outcomes: Sequence[Outcome], gamma: float) -> float:
    total = 0.0
    for p, s_next, r, terminated in outcomes:
        total += p * r
        if not terminated:
            total += p * gamma * max(q[s_next])
    return total


def monte_carlo_backup(q: QTable, samples: Sequence[Sample], gamma: float) -> float:
    mean = 0.0
    for k, (s_next, r, terminated) in enumerate(samples, 1):
        y = r + (0 if terminated else gamma * max(q[s_next]))
        mean += (y - mean) / k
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
    y = r + (0 if terminated else gamma * max(q[s_next]))
    q[s][a] = (1 - alpha) * q[s][a] + alpha * y


if __name__ == "__main__":
    print(expected_backup(np.array([[0.0, 0.0], [2.0, 4.0]]), [(1.0, 1, 1.0, False)], 0.5))
