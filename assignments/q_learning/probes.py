"""Experiments that name mistakes in q_learning.py. They run only when a check has failed."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Student, as_index

from ..shared import probing
from ..shared.choice_hints import exploration_hints, explores_by_noise, greedy_hints
from ..shared.random_hints import global_random_hints
from .cases import Q_LEARNING


def picks(student: Student, row: Sequence[float], epsilon: float, times: int) -> list[int]:
    values = np.array(row)
    actions = student.repeat(times, "epsilon_greedy", values, epsilon, np.random.default_rng(0))
    if (values != row).any():
        raise Failure("The row changed, so the choices say nothing about it.")
    return [as_index(a, len(row), "The action") for a in actions]


@tags("epsilon_greedy", "greedy", "exploration")
def result_and_row(student: Student) -> Iterator[str]:
    row = [2.5, 9.5, 9.5, -1.5]
    values = np.array(row)
    results = student.repeat(9, "epsilon_greedy", values, 0.0, np.random.default_rng(0))
    if (values != row).any():
        yield "changes-the-row"
    if any(type(result) is float and round(result, 1) in row for result in results):
        yield "returns-the-value"
    elif any(type(result) is not int for result in results):
        yield "returns-no-action"


@tags("epsilon_greedy", "greedy")
def greedy_choices(student: Student) -> Iterator[str]:
    yield from greedy_hints(partial(picks, student), times=800)


@tags("epsilon_greedy", "greedy")
def crash_on_negative_row(student: Student) -> Iterator[str]:
    """A search that starts from 0 may find no best action at all."""
    picks(student, [1.0, 3.0, 2.0], 0.0, 9)
    try:
        picks(student, [-3.0, -1.0, -2.0], 0.0, 9)
    except Failure as failure:
        if failure.kind not in ("raised", "wrong"):
            raise
        yield "greedy-starts-at-zero"


@tags("epsilon_greedy", "greedy")
def zeros(student: Student) -> Iterator[str]:
    def finds_the_best(shift: float) -> bool:
        return set(picks(student, [shift - 2, shift + 3, shift - 1], 0.0, 40)) == {1}

    # Shifted by 0 the row adds up to 0, and shifted by -3 its best value is 0.
    if all(map(finds_the_best, (-5, 0.5, 5))) and not all(map(finds_the_best, (0, -3))):
        yield "zero-taken-for-untried"


@tags("epsilon_greedy", "exploration", "greedy")
def exploration(student: Student) -> Iterator[str]:
    if explores_by_noise(partial(picks, student)):
        yield "explores-by-noise"
    else:
        yield from exploration_hints(partial(picks, student), times=600)


@tags("epsilon_greedy", "randomness")
def randomness(student: Student) -> Iterator[str]:
    def choices(seed: int, row: list[float], epsilon: float) -> list[int]:
        rng = np.random.default_rng(seed)
        return student.repeat(40, "epsilon_greedy", np.array(row), epsilon, rng)

    choices(1, [1.0, 3.0, 3.0, 3.0], 0.5)
    if hints := list(global_random_hints(student)):
        yield from hints
        return
    # Exploring follows neither the seed nor the values, though the greedy choice does.
    rising, falling = [float(a) for a in range(9)], [float(-a) for a in range(9)]
    if choices(1, rising, 1.0) == choices(2, falling, 1.0) and (
        choices(1, rising, 0.0) != choices(1, falling, 0.0)
    ):
        yield "fixed-seed"


PROBES = probing.for_agent(Q_LEARNING)
