"""Experiments that name mistakes in backups.py. They run only when a check has failed."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student, as_number
from rl_lab import QTable

from ..shared.backup_hints import (
    one_outcome,
    one_sample,
    outcome_hints,
    sample_hints,
    termination_hints,
    transition_hints,
)
from ..shared.trials import ALPHA, GAMMA, LARGE, Trial
from ..shared.update_hints import update_hints


def backup(student: Student, name: str, q: QTable, items: list[Any], gamma: float) -> float:
    return as_number(student.call(name, q, items, gamma), "The result")


def side_effect_hints(student: Student, name: str, items: list[Any]) -> Iterator[str]:
    """In `items`, only state 2 is reached by terminating."""
    before = np.arange(1.0, 7.0).reshape(3, 2)
    q = before.copy()
    result = student.call(name, q, items, 0.5)
    if result is None:
        yield "returns-nothing"
    elif isinstance(result, (list, np.ndarray)):
        yield "returns-several-values"
    if student.changed:
        yield "changes-the-list"
    if not q[2].any():
        yield "zeroes-terminal-row"
    elif (q != before).any():
        yield "changes-the-table"


@tags("expected_backup", "update", "endings", "average")
def expected_value(student: Student) -> Iterator[str]:
    expected = partial(backup, student, "expected_backup")
    yield from outcome_hints(expected)
    yield from transition_hints(one_outcome(expected))
    yield from termination_hints(one_outcome(expected))


@tags("expected_backup", "arguments")
def expected_side_effects(student: Student) -> Iterator[str]:
    outcomes = [(0.75, 1, 2.0, False), (0.25, 2, 1.0, True)]
    yield from side_effect_hints(student, "expected_backup", outcomes)


@tags("monte_carlo_backup", "update", "endings", "average")
def monte_carlo_value(student: Student) -> Iterator[str]:
    sampled = partial(backup, student, "monte_carlo_backup")
    of_the_mean = list(sample_hints(sampled))
    yield from of_the_mean
    for hint in transition_hints(one_sample(sampled)):
        if hint != "terminal-reward-lost" or "skips-terminal-samples" not in of_the_mean:
            yield hint
    yield from termination_hints(one_sample(sampled))


@tags("monte_carlo_backup", "arguments")
def monte_carlo_side_effects(student: Student) -> Iterator[str]:
    yield from side_effect_hints(student, "monte_carlo_backup", [(2, 1.0, True), (1, 2.0, False)])


def td(student: Student, trial: Trial, s_next: int = 1) -> tuple[float, int]:
    q = trial.table()
    a = min(1 + trial.exploring, q.shape[1] - 1)
    step = (0, a, s_next, trial.r, trial.terminated)
    student.call("td_update", q, *step, alpha=ALPHA, gamma=trial.gamma)
    return float(q[0, a]), a


@tags("td_update", "update", "endings")
def td_entries(student: Student) -> Iterator[str]:
    """Which entries change. The state, the action and the next state are all different numbers."""
    before = np.arange(1.0, 17.0).reshape(4, 4)

    def changed(terminated: bool) -> tuple[set[tuple[int, ...]], QTable]:
        q = before.copy()
        student.call("td_update", q, 1, 3, 2, 50.0, terminated, alpha=ALPHA, gamma=GAMMA)
        return set(map(tuple, np.argwhere(q != before).tolist())), q

    (going_on, _), (ended, after_ending) = changed(False), changed(True)
    if not going_on and not ended:
        yield "updates-a-copy"
    elif going_on >= {(1, a) for a in range(4)}:
        yield "updates-whole-row"
    elif going_on - {(1, 3)}:
        yield "updates-wrong-entry"
    if going_on and not ended:
        yield "terminal-step-skipped"
    if not after_ending[2].any():
        yield "zeroes-terminal-row"


@tags("td_update", "update", "endings")
def td_value(student: Student) -> Iterator[str]:
    yield from update_hints(partial(td, student), ALPHA)
    yield from termination_hints(partial(td, student))
    # A step to another state that is worth the same should teach the same.
    trial = Trial(old=LARGE, r=2 * LARGE, next_row=[LARGE])
    looped, left = (td(student, trial, s_next)[0] for s_next in (0, 1))
    if left not in (looped, trial.old):
        yield "self-loop"
