"""What the public checks, the hidden checks and the probes of this part share."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from bellmark.checks import Student, as_number, same, show
from rl_lab import Outcome, Pair, QTable

from ..shared.answers import listed


def history(
    student: Student,
    name: str,
    q: QTable,
    pair: Pair,
    outcomes: Sequence[Outcome],
    budget: int,
    gamma: float,
    seed: int | None = None,
) -> list[float]:
    """Call either function. Its result has the right form, though perhaps not the right length."""
    extra: dict[str, Any] = {}
    if name == "sample_updates":
        extra["rng"] = student.rng() if seed is None else np.random.default_rng(seed)
    got = student.call(name, q, *pair, list(outcomes), budget=budget, gamma=gamma, **extra)
    got = listed(got)
    if type(got) is not list:
        raise student.failure("The history should be a list of numbers.", Yours=show(got))
    return [as_number(value, "Each item of the history") for value in got]


def expect_length(student: Student, got: list[float], budget: int) -> None:
    student.expect(len(got), budget, "The history should have one number for each unit spent.")


def expect_history(student: Student, got: list[float], want: list[float]) -> None:
    for spent, (yours, right) in enumerate(zip(got, want, strict=False), 1):
        if not same(yours, right):
            shown, skipped = slice(max(0, spent - 6), spent), "it ends " * (spent > 6)
            raise student.failure(
                f"The history first goes wrong at unit {spent}.",
                Expected=skipped + show(want[shown]),
                Yours=skipped + show(got[shown]),
            )
    expect_length(student, got, len(want))


def hits(
    student: Student, chances: Sequence[float], marked: int, budget: int, seed: int | None = None
) -> list[bool]:
    """Which draws were of the marked outcome, whatever the step size.

    Only that outcome pays 1, so the entry rises when it is drawn and at no other time.
    """
    outcomes = [(p, 1 + k % 2, float(k == marked), False) for k, p in enumerate(chances)]
    got = history(student, "sample_updates", np.zeros((3, 1)), (0, 0), outcomes, budget, 0.5, seed)
    if len(got) < budget - 1:
        expect_length(student, got, budget)
    return [new > old + 1e-12 or same(new, 1) for old, new in pairwise([0.0, *got])]
