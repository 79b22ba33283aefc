"""Experiments that name the mistakes in `uniform_updates`."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student
from rl_lab import Outcome, Pair, QTable

from ..shared.backup_hints import one_outcome, outcome_hints, termination_hints
from ..shared.observing import unless_it_raises
from ..shared.update_hints import update_hints
from .cases import ring, uniform
from .readings import effect_hints, first_update

CYCLE = [(0, 0), (0, 1), (1, 0), (1, 1), (2, 0), (2, 1)]


@tags("uniform_updates", "order", "update")
def effects_of_uniform(student: Student) -> Iterator[str]:
    yield from effect_hints(student, partial(uniform, student), updates=5)


@tags("uniform_updates", "update")
def uniform_backup(student: Student) -> Iterator[str]:
    def backed_up(q: QTable, outcomes: list[Outcome], gamma: float) -> float:
        run = partial(uniform, student, q=q, gamma=gamma)
        tries = [(1, 0), (2, 0), (1, q.size - 1)]
        return first_update(q, outcomes, *(partial(run, updates=n, offset=k) for n, k in tries))

    uniform(student, ring([1.0, 2.0], 2), np.zeros((2, 2)), 2)
    if student.global_draws:
        return  # with pairs in a random order, two runs cannot be compared
    yield from update_hints(one_outcome(backed_up), alpha=None)
    yield from termination_hints(one_outcome(backed_up))
    yield from outcome_hints(backed_up)


def visited(student: Student, updates: int, offset: int = 0) -> list[Pair]:
    return uniform(student, ring([1.0, 2.0, 3.0], 2), np.zeros((3, 2)), updates, offset, 0.9)


@tags("uniform_updates", "order")
def number_of_updates(student: Student) -> Iterator[str]:
    if len(visited(student, 4)) == 4 * len(CYCLE):
        yield "more-than-a-pair"
        return
    # The values settle long before the last of 900 updates.
    for updates in (0, 4, 900):
        found = unless_it_raises(visited, student, updates)
        if found is None or len(found) != updates:
            yield "wrong-number-of-pairs"


@tags("uniform_updates", "order", "offset")
def order(student: Student) -> Iterator[str]:
    def a_round(offset: int) -> list[Pair]:
        return (unless_it_raises(visited, student, len(CYCLE), offset) or [])[: len(CYCLE)]

    own = a_round(0)  # the student's own order, right or not
    if not own:
        # With as many states as actions, mixing up their numbers does no harm.
        if unless_it_raises(uniform, student, ring([1.0, 2.0], 2), np.zeros((2, 2)), 4):
            yield "states-and-actions-mixed-up"
        return
    if own == sorted(CYCLE, key=lambda pair: pair[::-1]):
        yield "actions-outermost"
    elif own[:-1] == CYCLE[1:]:
        yield "wrong-offset"
    elif own != CYCLE[: len(own)] and [(a, s) for s, a in own] != CYCLE:
        yield "wrong-order"
        return
    goes_round = len(unless_it_raises(visited, student, 9) or []) > len(own) == len(CYCLE)
    if visited(student, 3, 2) == visited(student, 3):
        yield "ignores-offset"
    elif goes_round and any(a_round(k) != own[2:] + own[:2] for k in (2, 2 + 2 * len(CYCLE))):
        yield "wrong-offset"


PROBES = [effects_of_uniform, uniform_backup, number_of_updates, order]
