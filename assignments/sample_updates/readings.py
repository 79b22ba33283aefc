"""What the probes of both functions share."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from bellmark.checks import Student
from rl_lab import Outcome, QTable

from ..shared.answers import listed
from ..shared.observing import unless_it_raises
from .cases import history

START = 90.5  # the entry's first value, far above every target
# One outcome leads back to state 0, so every expected update changes the entry.
LOOPING: list[Outcome] = [(0.5, 0, 1.25, False), (0.25, 1, 2.0, False), (0.25, 2, 4.0, False)]


def run(
    student: Student, name: str, outcomes: Sequence[Outcome], budget: int, start: float = START
) -> tuple[list[float], QTable]:
    """The history, less the starting value if that is in it, and the table at the end."""
    q = np.array([[start], [0.0], [0.0]])
    got = history(student, name, q, (0, 0), outcomes, budget, 0.5, seed=0)
    return got[len(got) == budget + 1 and got[0] == start :], q


def form_hints(student: Student, name: str) -> Iterator[str]:
    """What either function can get wrong about its history and its arguments."""
    q = np.array([[3.0, 4.0], [5.0, START], [7.0, 8.0]])
    before, outcomes = q.copy(), [(p, 2, r, False) for p, _, r, _ in LOOPING]
    extra: dict[str, Any] = {"rng": student.rng()} if name == "sample_updates" else {}
    got = listed(student.call(name, q, 1, 1, outcomes, budget=6, gamma=0.5, **extra))
    if student.changed:
        yield "changes-the-outcomes"
    if type(got) is not list or not all(isinstance(value, (int, float)) for value in got):
        yield "not-a-history"
        return
    if (q == before).all() and got and got[-1] != START:
        yield "works-on-a-copy"
    if unless_it_raises(run, student, name, outcomes, 0) is None:
        yield "fails-without-budget"
