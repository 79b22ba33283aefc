"""Experiments that name mistakes in refit."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student, same

from ..shared.discounts import near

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
    if same(table, [ROW, ROW]):
        yield "refit-not-in-place"


@tags("refit", "smoothing", "shares")
def step_size(student: Student) -> Iterator[str]:
    """One elite takes action 0, so the other two entries show how much of the old row is kept."""
    row = after_refit(student, [[0, 0]])[0]
    kept = row[1] / ROW[1]
    gain = row[0] - kept * ROW[0]
    if same(row, ROW) or not np.isfinite(row).all():
        return
    if ignores_alpha := same(row, after_refit(student, [[0, 0]], 2 * ALPHA)[0]):
        yield "no-smoothing"
    if not same(row[2] / ROW[2], kept, 1e-6):
        yield "floor-or-noise"
        if not ignores_alpha and near((row[2] - row[1]) / (ROW[2] - ROW[1]), ALPHA):
            yield "alpha-reversed"  # extra counts add alike to both, and so cancel
    elif ignores_alpha:
        return
    elif near(kept, ALPHA):
        yield "alpha-reversed"
    elif near(kept, 1) or near(kept, 1 / (1 + ALPHA)):
        yield "old-table-not-shrunk"
    elif not near(kept, 1 - ALPHA) or not near(gain, ALPHA):
        yield "wrong-step-size"
    elif not same(after_refit(student, [[0, 0]], 1.0)[0], [1, 0, 0]):
        yield "floor-or-noise"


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
    if not near(one[1] / ROW[1], kept):  # a floor or noise would blur the rest
        return
    twice, once = (mixed[a] - mixed[2] / ROW[2] * ROW[a] for a in (0, 1))
    if three[0] > one[0] and not near(three[0], one[0]):
        yield "counts-not-shares"
    if near(twice, once) and not near(once, 0):
        yield "repeats-counted-once"
    elif near(once, 0) or not near(twice, 2 * once):
        yield "wrong-shares"


PROBES = [in_place, step_size, shares]
