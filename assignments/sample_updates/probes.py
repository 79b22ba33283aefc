"""Fixed experiments whose outcomes tell known mistakes apart."""

from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.kit.hints import about
from bellmark.kit.student import Student
from rl_lab import Outcome

from .cases import history, hits


def effects(student: Student, name: str, outcomes: list[Outcome], budget: int) -> list[Any]:
    q = np.array([[1.0, 9.0], [7.0, 3.0], [-4.0, -5.0]])
    got = history(student, name, q, (0, 1), outcomes, budget, 0.7)
    return [got[:8], got[-1:], len(got), q.tolist(), bool(student.changed)]


@tags("expected_updates")
def expected_histories(student: Student) -> list[Any]:
    apart = [(0.5, 1, 2.0, False), (0.2, 2, -1.0, False), (0.3, 1, 4.0, True)]
    loop = [(0.75, 0, 1.0, False), (0.25, 1, 2.0, False)]
    runs = [(apart, 0), (apart, 2), (apart, 7), (loop, 6), ([*loop, (0.0, 2, 1.0, False)], 4)]
    runs.append((loop, 80))  # long enough to settle
    return [effects(student, "expected_updates", *run) for run in runs]


@tags("sample_updates")
def forced_histories(student: Student) -> list[Any]:
    """With one outcome there is nothing to draw."""
    samples = [(1, 2.0, False), (2, -1.0, False), (1, 2.0, True), (0, 1.0, False)]
    runs = [([(1.0, *sample)], 4) for sample in samples]
    runs += [([(1.0, *samples[-1])], budget) for budget in (0, 1200)]
    return [effects(student, "sample_updates", *run) for run in runs]


@tags("sample_updates")
def draws(student: Student) -> list[Any]:
    """Each outcome's share, how often a draw repeats the last, and where the draws come from."""
    runs = [hits(student, [0.1, 0.7, 0.2], marked, 900) for marked in range(3)]
    steady = [len(set(run)) == 1 for run in runs]
    shares = [] if all(steady) else [about(sum(run) / 900, 0.13) for run in runs]
    even = hits(student, [0.5, 0.5], 0, 900)
    repeats = sum(first == second for first, second in zip(even[::2], even[1::2], strict=False))
    first, again, other = (hits(student, [0.5, 0.5], 0, 60, seed) for seed in (1, 1, 2))
    seeded = [] if all(steady) else [first == again, first == other]
    return [steady, shares, about(repeats / 450, 0.2), seeded]
