from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from rl_lab.small_worlds import corridor

from ..oracles.fairness import unfair_questions, unfair_tolerance
from ..oracles.keys import Numbers
from . import questions, test_hidden


def experiment(n: Numbers, code: Any) -> tuple[list[float], float, float]:
    means = (test_hidden.mean_estimate(n.length, n.alpha, k) for k in range(101))
    steps, truth = next((k, mean) for k, mean in enumerate(means) if mean >= n.goal)
    env, rng, tables = (
        corridor(n.length).env(),
        np.random.default_rng(0),
        np.zeros((200, n.length, 1)),
    )
    for q in tables:
        code.dyna_q(
            env, q, episodes=2, planning_steps=steps, alpha=n.alpha, gamma=1.0, epsilon=0.0, rng=rng
        )
    return tables[:, 0, 0].tolist(), truth, n.within


def misses(course: Path) -> Iterator[str]:
    yield from unfair_questions(questions, test_hidden)
    yield from unfair_tolerance(course, questions.planning_needed, "dyna_q", experiment)
