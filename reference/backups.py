from collections.abc import Sequence

from rl_lab import Outcome, QTable, Sample


def target(q: QTable, s_next: int, r: float, terminated: bool, gamma: float) -> float:
    if terminated:
        return r
    return r + gamma * float(max(q[s_next]))


def expected_backup(q: QTable, outcomes: Sequence[Outcome], gamma: float) -> float:
    total = 0.0
    for probability, s_next, r, terminated in outcomes:
        total += probability * target(q, s_next, r, terminated, gamma)
    return total


def monte_carlo_backup(q: QTable, samples: Sequence[Sample], gamma: float) -> float:
    targets = [target(q, s_next, r, terminated, gamma) for s_next, r, terminated in samples]
    return sum(targets) / len(targets)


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
    error = target(q, s_next, r, terminated, gamma) - q[s, a]
    q[s, a] += alpha * error
