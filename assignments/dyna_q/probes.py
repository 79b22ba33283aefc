"""Experiments that name mistakes in dyna_q.py. tally.py explains how they count updates."""

from collections.abc import Iterator

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Student
from rl_lab import QTable

from ..shared import probing
from ..shared.worlds import Episode, Move, finish
from . import tally
from .cases import DYNA_Q
from .draw_probes import DRAW_PROBES
from .model_probes import MODEL_PROBES


def late_or_never(student: Student) -> Iterator[str]:
    """For code that does not plan in a short run. Does it in a longer one, with many pairs?"""
    corridor: Episode = (0, [*(Move(s, 1.0) for s in range(1, 40)), finish(40, 1.0)])
    if tally.by_state(student, [corridor] * 3, 3).sum(axis=1).max() > 1:
        yield "planning-starts-late"
        return
    # A control: planning towards a reward of 0 shows only in a table that is not 0.
    without, with_planning = (
        tally.changes(student, np.full((41, 1), 5.0), [corridor], steps) for steps in (0, 3)
    )
    if np.array_equal(without, with_planning):
        yield "no-planning"


@tags("dyna_q", "planning", "update")
def number_of_updates(student: Student) -> Iterator[str]:
    """Counts the updates after each step, with 0, 3 and 5 planning steps."""
    none, three, five = (np.array(tally.updates(student, n)) for n in (0, 3, 5))
    if (five != five.round()).any() or five.max() > 1000:
        return  # these are not whole updates
    first, middle, last = (five - three) / 2  # updates for each further planning step
    real, spare = none[1], three[1] - 3
    if middle == 1 and real == 0:
        yield "no-real-update"
    if middle == 1 and spare == real - 1:
        yield "one-plan-short"
    if middle == 1 and spare == real == 2:
        yield "one-plan-extra"
    if middle == 1 and first == 0:
        yield "plans-before-model-update"
    if middle == 1 and last == 0 and (real == 0 or none[2] != 0):
        yield "no-planning-at-the-end"
    if middle == 0 and last == 1:
        yield "plans-only-at-the-end"
    if middle == last == 0 and five[1] == real == 1:
        yield from late_or_never(student)
    elif middle == last == 0 and five[1] >= 2:
        yield "planning-steps-ignored"


@tags("dyna_q", "planning")
def more_plans_than_pairs(student: Student) -> Iterator[str]:
    try:
        tally.updates(student, 3)
    except Failure as failure:
        if "larger than population" in failure.headline or "larger sample" in failure.headline:
            yield "without-replacement"


@tags("dyna_q", "planning")
def planning_in_sequence(student: Student) -> Iterator[str]:
    """With alpha, gamma and the reward all 1, each update of a self-loop adds 1 to the last."""
    two, four = (tally.one_pair(student, [1.0] * 3, n, alpha=1.0, gamma=1.0)[1] for n in (2, 4))
    if two == four > 0 and tally.plans_after_each_step(student):
        yield "plans-from-stale-table"


@tags("dyna_q", "planning", "update")
def planning_update(student: Student) -> Iterator[str]:
    """Compares a planning update with the real one that it repeats. Its error is 7 + 8 - 2."""
    q = np.array([[2.0], [16.0], [0.0]])
    episodes = [(0, [Move(1, 7.0), finish(2, 0.0)])]
    real, two, four = (
        tally.changes(student, q, episodes, n, gamma=0.5)[0, 0, 0] for n in (0, 2, 4)
    )
    planned = (four - two) / 2
    if planned == real:
        return  # any mistake is in both, and the shared probes name it
    if abs(four) > 1e6 > abs(real):
        yield "planning-ignores-alpha"
    elif planned == 7 - 2:
        yield "planning-drops-future"
    elif planned in (7 + 16 - 2, (7 + 16) / 2 - 2):
        yield "planning-misplaces-gamma"
    elif planned in (7 + 8, 7 + 8 + 2) or (planned == -13 and four < real):
        yield "planning-wrong-error"


@tags("dyna_q", "endings")
def planned_endings(student: Student) -> Iterator[str]:
    """A step pays 1 and reaches a state worth a million. Which updates count that future?"""
    q = np.array([[0.0], [0.0], [1e6], [0.0]])
    elsewhere: Episode = (1, [*[Move(1, 0.0)] * 4, finish(3, 0.0)])

    def tallies(moves: list[Move], planning_steps: int) -> QTable:
        episodes = [(0, moves), elsewhere]
        return np.abs(tally.changes(student, q, episodes, planning_steps, gamma=0.5))[:, 0, 0]

    ended = tallies([Move(2, 1.0, terminated=True)], 8)
    if 3 < ended[0] < 1000 < ended[1:5].sum() < 1e9:
        yield "planning-uses-real-flag"
    cut, going_on = [Move(2, 1.0, truncated=True)], [Move(2, 1.0), finish(3, 0.0)]
    after_cut, after_others = (
        tallies(moves, 4)[0] - tallies(moves, 2)[0] for moves in (cut, going_on)
    )
    if 0 < tallies(cut, 0)[0] < 1000 < tallies(going_on, 0)[0]:
        yield "truncation-as-terminal"
    if 1 < after_cut < 1000 < after_others:
        yield "model-stores-truncation"


PROBES = [*MODEL_PROBES, *DRAW_PROBES, *probing.for_agent(DYNA_Q, without=["updates-twice"])]
