"""Vectorized backups that return NumPy scalars."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rl_lab import Outcome, QTable, Sample


def targets(q: QTable, samples: Sequence[Sample], gamma: float) -> NDArray[np.float64]:
    s_next, r, terminated = (np.array(column) for column in zip(*samples, strict=True))
    return np.where(terminated, r, r + gamma * q[s_next].max(axis=1))


def expected_backup(q: QTable, outcomes: Sequence[Outcome], gamma: float) -> float:
    value: float = np.dot([o[0] for o in outcomes], targets(q, [o[1:] for o in outcomes], gamma))
    return value


def monte_carlo_backup(q: QTable, samples: Sequence[Sample], gamma: float) -> float:
    value: float = targets(q, samples, gamma).mean()
    return value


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
    q[s, a] -= alpha * (q[s, a] - targets(q, [(s_next, r, terminated)], gamma)[0])
