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

    yield from update_hints(one_outcome(backed_up), alpha=None)
    yield from termination_hints(one_outcome(backed_up))
    yield from outcome_hints(backed_up)


def visited(student: Student, updates: int, offset: int = 0) -> list[Pair]:
    return uniform(student, ring([1.0, 2.0, 3.0], 2), np.zeros((3, 2)), updates, offset, 0.9)


@tags("uniform_updates", "order")
def number_of_updates(student: Student) -> Iterator[str]:
    short, long = len(visited(student, 4)), unless_it_raises(visited, student, 15)
    if long is None or (short == 4 and len(long) == 6):
        yield "one-round-only"
    elif short == 24:
        yield "counts-rounds"
    elif short in (0, 6) and len(long) in (12, 18):
        yield "whole-rounds-only"
    elif (short, len(long), len(visited(student, 0))) != (4, 15, 0):
        yield "wrong-number-of-updates"
    else:
        # At gamma 0.25 this entry soon settles. At gamma 1 it never does.
        made = [len(uniform(student, ring([1.0]), np.zeros((1, 1)), 60, 0, g)) for g in (0.25, 1.0)]
        if made[0] < made[1]:
            yield "stops-when-settled"


@tags("uniform_updates", "order")
def order(student: Student) -> Iterator[str]:
    found = unless_it_raises(visited, student, 6)
    if found is None:
        # With one state and one action, no slip in finding the pair can leave the table.
        if unless_it_raises(uniform, student, ring([1.0, 2.0], 2), np.zeros((2, 2)), 4):
            yield "states-and-actions-mixed-up"
        return
    found = found[:6]
    if found[:3] == [(0, 0), (1, 0), (2, 0)] and found[3:] != [(0, 0), (1, 0), (2, 0)]:
        yield "actions-outermost"
    elif found[:5] == CYCLE[1:]:
        yield "starts-one-late"
    elif found != CYCLE[: len(found)] and [(a, s) for s, a in found] != CYCLE:
        yield "wrong-order"


@tags("uniform_updates", "order", "offset")
def offset(student: Student) -> Iterator[str]:
    own = visited(student, 6)[:6]  # the student's own order, right or not
    shifted = unless_it_raises(visited, student, 6, 2)
    if len(set(own)) < 5 or own != visited(student, 6)[:6]:
        return
    if shifted is not None and shifted[:6] == own and visited(student, 3, 2) == visited(student, 3):
        yield "ignores-offset"
        return
    if shifted is not None and shifted[:6] == own:
        return  # the list is in an order of its own, which says nothing of where the call began
    if shifted and shifted[0] != own[2]:
        yield "wrong-offset"
        return
    if shifted is not None and len(shifted) == len(visited(student, 6)) - 2:
        yield "offset-uses-updates"
        return
    if shifted and len(shifted) > 4 and len(own) == 6 and shifted[4] != own[0]:
        yield "offset-in-every-round"
    elif shifted and (unless_it_raises(visited, student, 6, 14) or [])[:2] != shifted[:2]:
        yield "offset-does-not-wrap"


PROBES = [effects_of_uniform, uniform_backup, number_of_updates, order, offset]
