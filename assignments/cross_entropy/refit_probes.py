"""Experiments that name mistakes in refit."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Hint, Student, same

from ..shared.discounts import all_near, near

ROW, ALPHA = [0.1, 0.2, 0.7], 0.3


def after_refit(student: Student, elites: Sequence[Sequence[int]], alpha: float = ALPHA) -> Any:
    """The new table of two states: the one returned, if the one given is as it was."""
    table = np.array([ROW, ROW])
    result = student.call("refit", table, [np.array(policy) for policy in elites], alpha)
    return np.array(result) if same(table, [ROW, ROW]) and np.shape(result) == (2, 3) else table


@tags("refit", "shares", "smoothing")
def in_place(student: Student) -> Iterator[Hint]:
    table = np.array([ROW, ROW])
    student.call("refit", table, [np.array([0, 0]), np.array([0, 0])], ALPHA)
    if student.changed:
        yield Hint(
            "changes-the-elites",
            "refit changes the elites, which belong to the caller.",
            "Refitting",
        )
    if same(table, [ROW, ROW]):
        yield Hint(
            "refit-not-in-place",
            "Your refit leaves the caller's table as it was. Assigning to a name makes a new "
            "array, so assign into the old one.",
            "Refitting",
        )
    elif not same(table[0], table[1]):
        yield Hint(
            "rows-differ",
            "Two states with the same row and the same elites' actions end up different. Every "
            "row is moved in the same way.",
            "Refitting",
        )


@tags("refit", "smoothing", "shares")
def step_size(student: Student) -> Iterator[Hint]:
    """One elite takes action 0, so the other two entries show how much of the old row is kept."""
    row = after_refit(student, [[0, 0]])[0]
    kept = row[1] / ROW[1]
    gain = row[0] - kept * ROW[0]
    if same(row, ROW) or not np.isfinite(row).all():
        return
    if not same(row[2] / ROW[2], kept, 1e-6):
        yield Hint(
            "floor-or-noise",
            "Actions that no elite takes do not all shrink by one factor. Add no floor, noise or "
            "extra counts of your own.",
            "Refitting",
        )
    elif near(kept, 0):
        yield Hint(
            "no-smoothing",
            "You replace the table with the elites' shares, and keep nothing of it. Move only a "
            "fraction alpha of the way.",
            "Refitting",
        )
    elif near(kept, ALPHA):
        yield Hint(
            "alpha-reversed",
            "You keep a fraction alpha of the old table. Alpha is the weight of the elites.",
            "Refitting",
        )
    elif near(kept, 1) or near(kept, 1 / (1 + ALPHA)):
        yield Hint(
            "old-table-not-shrunk",
            "You add to the old table without first shrinking it by 1 - alpha. Normalising "
            "afterwards is not the same.",
            "Refitting",
        )
    elif kept > 1:
        yield Hint(
            "moves-away",
            "Actions that no elite takes become more probable. The table should move towards the "
            "elites.",
            "Refitting",
        )
    elif not near(kept, 1 - ALPHA) or not near(gain, ALPHA):
        yield Hint(
            "wrong-step",
            "With a single elite, your table does not move a fraction alpha of the way to it. "
            "Divide its counts by the number of elites alone.",
            "Refitting",
        )
    elif not same(after_refit(student, [[0, 0]], 0.123456789)[0][1], 0.876543211 * ROW[1]):
        yield Hint(
            "refit-rounded",
            "Your probabilities are right to only a few digits. Do not round them, add a small "
            "constant, or use float32.",
            "Refitting",
        )
    elif after_refit(student, [[0, 0]], 1.0)[0][1] > 1e-9:
        yield Hint(
            "floor",
            "With alpha 1, an action that no elite takes still has some chance. Add no floor of "
            "your own.",
            "Refitting",
        )


@tags("refit", "shares", "smoothing")
def shares(student: Student) -> Iterator[Hint]:
    one, three = (after_refit(student, [[0, 0]] * n)[0] for n in (1, 3))
    mixed = after_refit(student, [[0, 0], [1, 1], [0, 2]])[0]
    kept, kept_of_three = one[2] / ROW[2], three[2] / ROW[2]
    if same(one, ROW):
        return
    if 0 < kept < 1 and not near(kept, 1) and near(kept_of_three, kept**3):
        yield Hint(
            "one-elite-at-a-time",
            "You move the table by alpha once for each elite. Move it once, towards their shares.",
            "Refitting",
        )
        return
    if three[0] > one[0] + 1e-3 and near(one[1] / ROW[1], kept):
        yield Hint(
            "counts-not-shares",
            "More elites move your table further, as if their counts were not divided by their "
            "number.",
            "Refitting",
        )
    gains = [mixed[a] - mixed[2] / ROW[2] * ROW[a] for a in (0, 1)]
    if not near(one[1] / ROW[1], kept):
        return
    if any(near(gain, 0) for gain in gains):
        yield Hint(
            "elites-left-out",
            "Some elites do not count. An action's target is the share of all the elites that "
            "take it, which may be a fraction.",
            "Refitting",
        )
    elif all_near(gains, gains[0]):
        yield Hint(
            "repeats-counted-once",
            "You count an action once however many elites take it. Adding through a repeated "
            "NumPy index adds only once.",
            "Refitting",
        )
    elif not near(gains[0], 2 * gains[1]):
        yield Hint(
            "wrong-shares",
            "An action that two elites take does not gain twice as much as one that a single "
            "elite takes. All elites count alike.",
            "Refitting",
        )
    elif not same(after_refit(student, [[0, 0], [1, 1], [0, 0]])[0], mixed):
        yield Hint(
            "equal-elites-merged",
            "Two equal elites do not count as two. A policy that is listed twice counts twice.",
            "Refitting",
        )


PROBES = [in_place, step_size, shares]
