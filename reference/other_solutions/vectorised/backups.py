"""Model-written: NumPy throughout, and NumPy scalars as results."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rl_lab import Outcome, QTable, Sample


def targets(q: QTable, samples: Sequence[Sample], gamma: float) -> Any:
    s_next, r, terminated = map(np.array, zip(*samples, strict=True))
    return r + np.where(terminated, 0.0, gamma * q[s_next].max(axis=1))


def expected_backup(q: QTable, outcomes: Sequence[Outcome], gamma: float) -> Any:
    return np.dot([o[0] for o in outcomes], targets(q, [o[1:] for o in outcomes], gamma))


def monte_carlo_backup(q: QTable, samples: Sequence[Sample], gamma: float) -> Any:
    return targets(q, samples, gamma).mean()


def td_update(
    q: QTable, s: int, a: int, s_next: int, r: float, terminated: bool, **rates: Any
) -> None:
    goal = r + rates["gamma"] * (1 - terminated) * np.max(q[s_next])
    q[s][a] = (1 - rates["alpha"]) * q[s][a] + rates["alpha"] * goal
