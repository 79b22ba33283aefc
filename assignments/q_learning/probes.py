"""Fixed experiments whose outcomes tell known mistakes apart."""

from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.kit.hints import about
from bellmark.kit.student import Student

from ..shared import probing
from ..shared.worlds import Episode, Move, finish
from .cases import Q_LEARNING, exploring_run, picks


@tags("epsilon_greedy")
def possible_choices(student: Student) -> list[list[int]]:
    greedy = [[1, 3, 2], [-3, -1, -2], [2, -9, 1], [0.25, 0.5, 0.1], [2, 5, 5], [5, 5, 2, 5]]
    greedy += [[4, 4, 4], [0, 0, 0], [1, 1 + 2**-52], [-3e300, -1e300]]
    cases = [(row, 0.0) for row in greedy] + [([1, 3, 2], 1.0), ([0, 0, 9, 0, 0], 0.4)]
    return [sorted(picks(student, row, epsilon, 250)) for row, epsilon in cases]  # type: ignore[arg-type]


@tags("epsilon_greedy")
def chances(student: Student) -> list[Any]:
    cases = [([1.0, 0.0], 0.6), ([0.0, 0.0, 0.0, 1.0], 0.2), ([1.0, 1.0, 1.0], 0.0)]
    counts = [picks(student, row, epsilon, 1500) for row, epsilon in cases]
    return [[about(seen[a] / 1500, 0.09) for a in range(4)] for seen in counts]


@tags("epsilon_greedy")
def side_effects(student: Student) -> list[bool]:
    row = np.array([1.0, 3.0, 3.0, 2.0])
    runs = [
        student.repeat(61, "epsilon_greedy", row.copy(), 0.5, np.random.default_rng(seed))
        for seed in (1, 1, 2)
    ]
    after = row.copy()
    student.repeat(61, "epsilon_greedy", after, 0.5, student.rng())
    return [runs[0] == runs[1], runs[0] == runs[2], bool((after == row).all())]


@tags("q_learning")
def updates(student: Student) -> list[float]:
    episodes: list[Episode] = [
        (0, [Move(1, 1.0), Move(1, -2.0), Move(2, 0.5), Move(0, 0.0), finish(3, 3.0)]),
        (2, [Move(1, -1.5), finish(3, 0.25)]),
    ]
    return probing.final_values(student, Q_LEARNING, [1.0, -2.0, 4.0, 0.0], episodes, alpha=0.3)


@tags("q_learning")
def targets_while_exploring(student: Student) -> list[float]:
    arena = exploring_run(student, [3.0, 8.0], episodes=30)
    return sorted({round(float(arena.q[step.s, step.a]), 9) for step in arena.steps[::2]})


@tags("q_learning")
def next_values(student: Student) -> list[Any]:
    return probing.next_values(student, Q_LEARNING)


@tags("q_learning")
def conduct(student: Student) -> list[Any]:
    return probing.conduct(student, Q_LEARNING)


@tags("q_learning")
def choices(student: Student) -> list[Any]:
    return probing.action_choices(student, Q_LEARNING)
