"""Experiments that name mistakes in dyna_q.py. tally.py explains how they count updates."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Failure, Student
from rl_lab import QTable

from ..shared import probing
from ..shared.counting import always_plans
from ..shared.counting_probes import (
    Causes,
    bound,
    has_frozen_targets,
    planned_flag,
    shows,
    without_symptoms,
)
from ..shared.episode_probes import endings
from ..shared.update_probes import earlier_states, steady_alpha
from ..shared.worlds import Episode, Move, finish
from . import tally
from .cases import DYNA_Q
from .draw_probes import DRAW_PROBES
from .model_probes import MODEL_PROBES

CORRIDOR: Episode = (0, [*(Move(s, 1.0) for s in range(1, 40)), finish(40, 1.0)])


def late_or_never(student: Student) -> Iterator[str]:
    """For code that does not plan in a short run. Does it in a longer one, with many pairs?"""
    if tally.by_state(student, [CORRIDOR] * 3, 3).sum(axis=1).max() > 1:
        yield "planning-starts-late"
        return
    # A control: planning towards a reward of 0 shows only in a table that is not 0.
    without, with_planning = (
        tally.changes(student, np.full((41, 1), 5.0), [CORRIDOR], steps) for steps in (0, 3)
    )
    if np.array_equal(without, with_planning):
        yield "no-planning"


@tags("dyna_q", "planning", "update")
def number_of_updates(student: Student) -> Iterator[str]:
    """Counts the updates after each step, with 3, 5 and 0 planning steps."""
    try:
        three, five = (tally.updates(student, n) for n in (3, 5))
    except Failure as crash:
        if "larger than population" in crash.headline or "larger sample" in crash.headline:
            yield "without-replacement"
        return
    if (five != five.round()).any() or five.max() > tally.TOO_MANY:
        return  # these are not whole updates
    first, middle, last = (five - three) / 2  # updates for each further planning step
    if middle == last == 0 and five[1] == 1:
        yield from late_or_never(student)
    elif middle == last == 0 and five[1]:
        yield "planning-steps-ignored"
    elif middle == 0 and last == 1:
        yield "plans-only-at-the-end"
    if middle != 1 or any(earlier_states(student, DYNA_Q)):
        return
    _, real, real_at_the_end = tally.updates(student, 0)
    planned = three[1] - real
    if real == 0:
        yield "no-real-update"
    if planned == 3 - 1:
        yield "one-plan-short"
    if planned == 3 and real == 2:
        # A planning update would also go to earlier states, and a second real one does not.
        moved = tally.by_state(student, [CORRIDOR], 0)
        yield "one-plan-extra" if np.count_nonzero(moved, axis=1).max() > 1 else "updates-twice"
    if first == 0:
        yield "plans-before-model-update"
    if last == 0 and (real == 0 or real_at_the_end):  # else that step is not learned from at all
        yield "no-planning-at-the-end"


@tags("dyna_q", "planning")
def planning_in_sequence(student: Student) -> Iterator[str]:
    """With alpha, gamma and the reward all 1, each update of a self-loop adds 1 to the last."""
    two, four = (tally.one_pair(student, [1.0] * 3, n, alpha=1.0, gamma=1.0)[1] for n in (2, 4))
    if has_frozen_targets(student, DYNA_Q):
        yield "frozen-target"
    elif two == four > 0 and tally.plans_after_each_step(student):
        yield "plans-from-stale-table"


@tags("dyna_q", "planning", "update")
def planning_update(student: Student) -> Iterator[str]:
    """Compares a planning update with the real one that it repeats."""
    old, r, following, gamma = 2.0, 7.0, 16.0, 0.5
    q = np.array([[old], [following], [0.0]])
    episodes = [(0, [Move(1, r), finish(2, 0.0)])]
    real, two, four = (
        tally.changes(student, q, episodes, n, gamma=gamma)[0, 0, 0] for n in (0, 2, 4)
    )
    if real != r + gamma * following - old:
        return  # the shared probes name what is wrong with the real one
    if four == real or (four - two) / 2 == real:
        return  # there was no planning, or it did as the real one did
    if any(planned_flag(student, DYNA_Q)):
        return
    if abs(four) > tally.TOO_MANY or tally.plans_after_each_step(student):
        yield "wrong-planning-update"
    elif tally.updates(student, 3)[0] % 1 and not any(steady_alpha(student, DYNA_Q)):
        yield "wrong-planning-update"  # no number of whole updates leaves a fraction


@tags("dyna_q", "endings")
def planned_endings(student: Student) -> Iterator[str]:
    """A step pays 1 and reaches a state that is worth a fortune. Which updates count that?"""
    fortune = 2.0**20
    q = np.array([[0.0], [0.0], [fortune], [0.0]])
    elsewhere: list[Episode] = [(1, [*[Move(1, 0.0)] * 4, finish(3, 0.0)])]

    def fortunes(moves: list[Move], planning_steps: int, then: list[Episode] = elsewhere) -> QTable:
        """How often that step's entry counted the fortune, at once and at each later step."""
        found = tally.changes(student, q, [(0, moves), *then], planning_steps, gamma=1.0)
        return np.asarray(np.abs(found[:, 0, 0] / fortune).round())

    ended = [Move(2, 1.0, terminated=True)]
    at_once, *later = fortunes(ended, 8)
    if not at_once and 0 < sum(later) < tally.TOO_MANY and not any(planned_flag(student, DYNA_Q)):
        # A control: if every real step terminates, the real flag never lets the fortune count.
        ignored = fortunes(ended, 8, then=[(1, [finish(3, 0.0)])] * 4).any()
        yield "termination-ignored" if ignored else "planning-uses-real-flag"
    if at_once and "flags-swapped" in endings(student, DYNA_Q):
        return  # that also drops the future of a truncated step
    cut, going_on = [Move(2, 1.0, truncated=True)], [Move(2, 1.0), finish(3, 0.0)]
    updates = [tally.by_state(student, [(0, moves)], 4)[0, 0] for moves in (cut, going_on)]
    if updates[0] == updates[1] and fortunes(cut, 4)[0] < fortunes(going_on, 4)[0] < tally.TOO_MANY:
        yield "truncation-as-terminal"


CAUSES: Causes = {
    partial(always_plans, agent=DYNA_Q): {"wrong-step-size"},
    shows(planned_flag, DYNA_Q): {"termination-ignored"},
}
PROBES = [
    bound(DYNA_Q, planned_flag, "planning", "endings", "update"),
    *MODEL_PROBES,
    *DRAW_PROBES,
    *without_symptoms(CAUSES, probing.for_agent(DYNA_Q, without=["updates-twice"])),
]
