"""Experiments that name the mistakes in `expected_updates`."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student
from rl_lab import Outcome, QTable

from ..shared import backup_hints
from ..shared.observing import near, unless_it_raises
from ..shared.update_hints import update_hints
from .cases import history
from .readings import LOOPING, START, form_hints, run

PAID = [3, 6, 9]  # of ten units, those that finish an update of three outcomes


@tags("expected_updates", "history", "cost")
def form_of_expected(student: Student) -> Iterator[str]:
    yield from form_hints(student, "expected_updates")


@tags("expected_updates", "update")
def backup(student: Student) -> Iterator[str]:
    costs_one = "expected-costs-one" in (unless_it_raises(list, cost(student)) or [])

    def backed_up(q: QTable, outcomes: list[Outcome], gamma: float) -> float:
        """The budget pays for several updates, in case each costs too much."""
        old, budget = float(q[0, 0]), 4 * (1 if costs_one else len(outcomes))
        got = history(student, "expected_updates", q, (0, 0), outcomes, budget, gamma)
        return got[-1] if q[0, 0] == old else float(q[0, 0])

    yield from update_hints(backup_hints.one_outcome(backed_up), alpha=None)
    yield from backup_hints.termination_hints(backup_hints.one_outcome(backed_up))
    yield from backup_hints.outcome_hints(backed_up)


def changes_at(got: Sequence[float]) -> list[int]:
    """The units at which the entry changed."""
    return [unit for unit, (old, new) in enumerate(pairwise([START, *got]), 1) if old != new]


@tags("expected_updates", "history", "cost")
def cost(student: Student) -> Iterator[str]:
    q = np.array([[START], [0.0], [0.0]])
    got = history(student, "expected_updates", q, (0, 0), LOOPING, 10, 0.5)
    if len(got) == 11 and got[0] == START and 4 in changes_at(got):
        yield "history-has-start"
        got = got[1:]
    if len(got) in (3, 4) and len(set(got)) == len(got):
        yield "history-per-update"
        return
    if len(got) != 10:
        yield "wrong-history-length"
    units = changes_at(got[:10])
    ending = [(p, 1, r, True) for p, _, r, _ in LOOPING]
    if len(units) == len(got[:10]) > len(PAID):
        # A whole backup is the same in either order, and a part of one is not.
        firsts = (run(student, "expected_updates", x, 3)[0][0] for x in (ending, ending[::-1]))
        yield "expected-costs-one" if near(*firsts) else "shows-partial-sums"
    elif units[:2] == [1, 3]:
        yield "history-starts-elsewhere"
    elif units[:3] != PAID[: len(units)]:
        yield "wrong-timing"
    # Provided that the first update counts the future, the second has reason to differ from it.
    elif units == [3] and run(student, "expected_updates", LOOPING, 3, 2 * START)[0][-1] > got[2]:
        yield "stale-table"
    if units[:3] == PAID and (10 in units or q[0, 0] not in (START, got[8])):
        yield "unfinished-update-counts"


PROBES = [form_of_expected, backup, cost]
