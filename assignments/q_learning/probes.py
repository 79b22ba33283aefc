"""Experiments that name mistakes in q_learning.py. They run only when a check has failed."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Hint, Student, as_index

from ..shared import probing
from ..shared.choice_hints import exploration_hints, greedy_hints
from ..shared.random_hints import global_random_hints, same_choices_hint
from .cases import Q_LEARNING


def picks(student: Student, row: Sequence[float], epsilon: float, times: int) -> list[int]:
    values = np.array(row)
    actions = student.repeat(times, "epsilon_greedy", values, epsilon, np.random.default_rng(0))
    if (values != row).any():
        raise Failure("The row changed, so the choices say nothing about it.")
    return [as_index(a, len(row), "The action") for a in actions]


@tags("epsilon_greedy", "greedy")
def result_and_row(student: Student) -> Iterator[Hint]:
    row = [2.5, 9.5, 9.5, -1.5]
    values = np.array(row)
    results = student.repeat(9, "epsilon_greedy", values, 0.0, np.random.default_rng(0))
    if (values != row).any():
        yield Hint(
            "changes-the-row",
            "You change the row itself, perhaps to break ties. It is part of the caller's table.",
            "Choosing an action",
        )
    if any(type(result) is float and round(result, 1) in row for result in results):
        yield Hint(
            "returns-the-value",
            "You return an action's value. Return the action, which is its place in the row.",
            "Choosing an action",
        )
    elif any(type(result) is not int for result in results):
        yield Hint(
            "returns-no-action",
            "You do not always return one integer. Perhaps it is a list or an array of one, or "
            "nothing at all.",
            "Choosing an action",
        )


@tags("epsilon_greedy", "greedy")
def greedy_choices(student: Student) -> Iterator[Hint]:
    yield from greedy_hints(partial(picks, student), times=800)


@tags("epsilon_greedy", "greedy")
def crash_on_negative_row(student: Student) -> Iterator[Hint]:
    """A search that starts from 0 may find no best action at all."""
    picks(student, [1.0, 3.0, 2.0], 0.0, 9)
    try:
        picks(student, [-3.0, -1.0, -2.0], 0.0, 9)
    except Failure as failure:
        if failure.kind not in ("raised", "wrong"):
            raise
        yield Hint(
            "greedy-starts-at-zero",
            "When every value is negative you find no action, as a search that starts from 0 does.",
            "Choosing an action",
        )


@tags("epsilon_greedy", "exploration")
def exploration(student: Student) -> Iterator[Hint]:
    yield from exploration_hints(partial(picks, student), times=600)


@tags("epsilon_greedy", "randomness")
def randomness(student: Student) -> Iterator[Hint]:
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
        yield same_choices_hint()


PROBES = probing.for_agent(Q_LEARNING)
