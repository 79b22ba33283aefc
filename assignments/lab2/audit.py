from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..oracles.fairness import unfair_questions, unfair_tolerance
from ..oracles.keys import Numbers
from . import questions, test_hidden


def experiment(n: Numbers, code: Any) -> tuple[list[float], float, float]:
    outcomes = [(p, 1, r, True) for p, r in zip([0.2, 0.3, 0.5], n.r, strict=True)]
    t, rng = round(test_hidden.variance(n) / n.goal**2), np.random.default_rng(0)
    expected, squares = sum(p * r for p, _, r, _ in outcomes), []
    for _ in range(1000):
        history = code.sample_updates(
            np.zeros((2, 1)), 0, 0, outcomes, budget=t, gamma=1.0, rng=rng
        )
        squares.append((history[-1] - expected) ** 2)
    truth = test_hidden.variance(n) / t
    return squares, truth, truth * (1 - (1 - n.share) ** 2)


def misses(course: Path) -> Iterator[str]:
    yield from unfair_questions(questions, test_hidden)
    yield from unfair_tolerance(course, questions.samples_needed, "sample_updates", experiment)
