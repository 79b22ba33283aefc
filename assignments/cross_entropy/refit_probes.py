"""Experiments that name mistakes in refit."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student, same

from ..shared.discounts import all_near, near

ROW, ALPHA = [0.1, 0.2, 0.7], 0.3


def after_refit(student: Student, elites: Sequence[Sequence[int]], alpha: float = ALPHA) -> Any:
    """The new table of two states: the one returned, if the one given is as it was."""
    table = np.array([ROW, ROW])
    result = student.call("refit", table, [np.array(policy) for policy in elites], alpha)
    return np.array(result) if same(table, [ROW, ROW]) and np.shape(result) == (2, 3) else table


@tags("refit", "shares", "smoothing")
def in_place(student: Student) -> Iterator[str]:
    table = np.array([ROW, ROW])
    student.call("refit", table, [np.array([0, 0]), np.array([0, 0])], ALPHA)
    if student.changed:
        yield "changes-the-elites"
    if same(table, [ROW, ROW]):
        yield "refit-not-in-place"
    elif not same(table[0], table[1]):
        yield "rows-differ"


@tags("refit", "smoothing", "shares")
def step_size(student: Student) -> Iterator[str]:
    """One elite takes action 0, so the other two entries show how much of the old row is kept."""
    row = after_refit(student, [[0, 0]])[0]
    kept = row[1] / ROW[1]
    gain = row[0] - kept * ROW[0]
    if same(row, ROW) or not np.isfinite(row).all():
        return
    if not same(row[2] / ROW[2], kept, 1e-6):
        yield "floor-or-noise"
    elif near(kept, 0):
        yield "no-smoothing"
    elif near(kept, ALPHA):
        yield "alpha-reversed"
    elif near(kept, 1) or near(kept, 1 / (1 + ALPHA)):
        yield "old-table-not-shrunk"
    elif kept > 1:
        yield "moves-away"
    elif not near(kept, 1 - ALPHA) or not near(gain, ALPHA):
        yield "wrong-step"
    elif not same(after_refit(student, [[0, 0]], 0.123456789)[0][1], 0.876543211 * ROW[1]):
        yield "refit-rounded"
    elif after_refit(student, [[0, 0]], 1.0)[0][1] > 1e-9:
        yield "floor"


@tags("refit", "shares", "smoothing")
def shares(student: Student) -> Iterator[str]:
    one, three = (after_refit(student, [[0, 0]] * n)[0] for n in (1, 3))
    mixed = after_refit(student, [[0, 0], [1, 1], [0, 2]])[0]
    kept, kept_of_three = one[2] / ROW[2], three[2] / ROW[2]
    if same(one, ROW):
        return
    if 0 < kept < 1 and not near(kept, 1) and near(kept_of_three, kept**3):
        yield "one-elite-at-a-time"
        return
    if three[0] > one[0] + 1e-3 and near(one[1] / ROW[1], kept):
        yield "counts-not-shares"
    gains = [mixed[a] - mixed[2] / ROW[2] * ROW[a] for a in (0, 1)]
    if not near(one[1] / ROW[1], kept):
        return
    if any(near(gain, 0) for gain in gains):
        yield "elites-left-out"
    elif all_near(gains, gains[0]):
        yield "repeats-counted-once"
    elif not near(gains[0], 2 * gains[1]):
        yield "wrong-shares"
    elif not same(after_refit(student, [[0, 0], [1, 1], [0, 0]])[0], mixed):
        yield "equal-elites-merged"


PROBES = [in_place, step_size, shares]
