"""Asking whether the student's random choices follow the seed of `rng`, and nothing else."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bellmark.checks import Failure, Student, same, show


def seeded_runs(student: Student, run: Callable[[np.random.Generator], Any]) -> list[Any]:
    """What `run` gives for one seed, for that seed again, and for another."""
    seed = student.random.randrange(1000)
    return [run(np.random.default_rng(n)) for n in (seed, seed, seed + 1)]


def expect_seeded(runs: list[Any], what: str) -> None:
    first, again, other = runs
    if not same(first, again):
        headline = f"Equal rng seeds gave different {what}. Draw from rng, and from nothing else."
        raise Failure(headline, First=show(first), Second=show(again))
    if same(first, other):
        headline = f"Different rng seeds gave the same {what}, so rng is not being used."
        raise Failure(headline, Yours=show(first))
