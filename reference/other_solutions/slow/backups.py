"""Model-written, and slow on purpose: exact fractions, from a needless copy of the row."""

from collections.abc import Sequence
from copy import deepcopy
from fractions import Fraction

from rl_lab import Outcome, QTable, Sample


def exact_target(q: QTable, sample: Sample, gamma: float) -> Fraction:
    s_next, r, terminated = deepcopy(sample)
    best = max(Fraction(value) for value in deepcopy(q[s_next].tolist()))
    return Fraction(r) + Fraction(gamma) * best * (0 if terminated else 1)


def expected_backup(q: QTable, outcomes: Sequence[Outcome], gamma: float) -> float:
    return float(sum(Fraction(o[0]) * exact_target(q, o[1:], gamma) for o in outcomes))


def monte_carlo_backup(q: QTable, samples: Sequence[Sample], gamma: float) -> float:
    return float(sum(exact_target(q, sample, gamma) for sample in samples) / len(samples))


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
    old, goal = Fraction(q[s, a]), exact_target(q, (s_next, r, terminated), gamma)
    q[s, a] = float(old + Fraction(alpha) * (goal - old))
