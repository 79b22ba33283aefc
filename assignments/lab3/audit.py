from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rl_lab.small_worlds import lotteries

from ..oracles.fairness import unfair_questions, unfair_tolerance
from ..oracles.keys import Numbers, key_of
from . import questions, test_hidden


def experiment(n: Numbers, code: Any) -> tuple[list[float], float, float]:
    simulator = lotteries(n.actions, n.chance, n.prize).simulator(0)
    runs = [
        code.sparse_sampling(simulator, 0, depth=1, width=n.width, gamma=1.0) for _ in range(n.runs)
    ]
    [truth] = key_of(test_hidden.test_optimism).answer(n)
    return [max(values) for values in runs], truth, n.within


def misses(course: Path) -> Iterator[str]:
    yield from unfair_questions(questions, test_hidden)
    yield from unfair_tolerance(course, questions.optimism, "sparse_sampling", experiment)
