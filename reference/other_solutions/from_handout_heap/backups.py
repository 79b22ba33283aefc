"""Backups that share one target function."""

from collections.abc import Sequence

from rl_lab import Outcome, QTable, Sample


def target(q: QTable, s_next: int, r: float, terminated: bool, gamma: float) -> float:
    return r if terminated else r + gamma * float(q[s_next].max())


def expected_backup(q: QTable, outcomes: Sequence[Outcome], gamma: float) -> float:
    return sum(p * target(q, s_next, r, end, gamma) for p, s_next, r, end in outcomes)


def monte_carlo_backup(q: QTable, samples: Sequence[Sample], gamma: float) -> float:
    return sum(target(q, *sample, gamma) for sample in samples) / len(samples)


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
    q[s, a] += alpha * (target(q, s_next, r, terminated, gamma) - q[s, a])
