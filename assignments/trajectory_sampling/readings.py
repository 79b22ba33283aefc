"""What the probes of both schedules share."""

from collections.abc import Callable, Iterator

import numpy as np

from bellmark.checks import Failure, Student
from rl_lab import Outcome, Pair, QTable

from .cases import Rows, ring

Schedule = Callable[[Rows, QTable, int], list[Pair]]  # given a model, a table and `updates`


def effect_hints(student: Student, schedule: Schedule, updates: int) -> Iterator[str]:
    """What either schedule can get wrong about its result and its arguments.

    `updates` should leave some state with one action updated and the other not.
    """
    q = np.array([[9.5, 0.25], [0.75, 8.5], [7.5, 0.5]])
    before, pairs = q.copy(), None
    try:
        pairs = schedule(ring([20.0, 30.0, 40.0], 2), q, updates)
    except Failure as failure:
        if failure.kind != "wrong":
            raise
        yield "not-a-list-of-pairs"
    if student.changed:
        yield "changes-the-model"
    changed = {(s, a) for s, a in np.argwhere(q != before).tolist()}
    if pairs and not changed:
        yield "learns-on-a-copy"
    elif pairs and changed > set(pairs) and all((s, 1 - a) in changed for s, a in changed):
        yield "updates-whole-state"
    elif pairs and changed != set(pairs):
        yield "lists-other-pairs"
    # State 0 leads to state 1, and back. Each update that sees the last adds to the values.
    q = np.zeros((2, 1))
    pairs = schedule([[[(1.0, 1, 1.0, False)]], [[(1.0, 0, 1.0, False)]]], q, 2)
    seeing = np.array([[0.0], [8.0]])
    schedule([[[(1.0, 1, 1.0, False)]], [[(1.0, 0, 1.0, False)]]], seeing, 2)
    if pairs == [(0, 0), (1, 0)] and q[0, 0] == q[1, 0] != 0 and seeing[0, 0] != q[0, 0]:
        yield "stale-table"


def first_update(q: QTable, outcomes: list[Outcome], *runs: Callable[[Rows], list[Pair]]) -> float:
    """The value that state 0 gets, from the first of `runs` that updates it.

    Every action of state 0 has these outcomes. The later runs are for code that is off by one.
    """
    old = q.copy()
    rows = [[outcomes if s == 0 else [(1.0, s, 0.0, False)]] * q.shape[1] for s in range(len(q))]
    for run in runs:
        q[:] = old
        run(rows)
        if (changed := q[0][q[0] != old[0]]).size:
            return float(changed[0])
    return float(old[0, 0])
