"""Experiments that name mistakes in prioritized_sweeping.py. watch.py says how they look."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student
from rl_lab import QTable

from ..shared import probing
from ..shared.episode_probes import future_after_teaching
from ..shared.update_probes import latest_values
from .backup_probes import BACKUP_PROBES, threshold
from .cases import SWEEPING
from .queue_probes import QUEUE_PROBES
from .watch import (
    BIG,
    changes,
    corridor,
    has_a_trace,
    one_pop,
    one_step,
    pushes_by_value,
    reach,
    updates_directly,
)


@tags("prioritized_sweeping", "predecessors")
def flow_backwards(student: Student) -> Iterator[str]:
    """The end of a corridor pays, and the agent walks on. How far back does the news get?"""
    if any(latest_values(student, SWEEPING)):
        return  # a frozen table has no news for the predecessors
    found = changes(student, corridor(4, [0, 0]), planning_steps=9)
    moved = [bool(found[:, s].any()) for s in range(4)]
    if moved == [False, False, False, True]:
        # A control: if a backup has no future in it, a predecessor has nothing to learn.
        if future_after_teaching(student, SWEEPING, (False, False)):
            yield "no-predecessors"
    elif moved == [False, False, True, True]:
        yield "predecessors-of-current"


@tags("prioritized_sweeping", "update", "episodes")
def real_state(student: Student) -> Iterator[str]:
    """The step from state 4 pays. Does that state learn, even just after a long sweep?"""
    after_a_sweep, control = (
        changes(student, (range(12), {3: r, 4: BIG}), planning_steps=9) for r in (BIG, 0)
    )
    if control[4, 4] and after_a_sweep[3, 2] and not after_a_sweep[:, 4].any():
        yield "planning-overwrites-state"


def forgets_predecessors(student: Student) -> bool:
    """State 0 led to state 1 in the first episode, and state 1 pays in later ones."""
    found = changes(student, ([0, 1, 2], {}), *[([1, 2], {0: BIG})] * 2, planning_steps=40)
    return bool(found[:, 1].any() and not found[:, 0].any())


@tags("prioritized_sweeping", "predecessors")
def which_predecessors(student: Student) -> Iterator[str]:
    if reach(student, 5) < 2 + updates_directly(student) or pushes_by_value(student):
        return  # nothing flows back at once, or settled pairs crowd the queue
    if has_a_trace(student):
        return
    # States 0 and 1 both lead to state 2, which then pays.
    found = changes(
        student, ([0, 2, 1, 2, 3], {3: 1024}), planning_steps=40, gamma=0.5, theta=2**-6
    )
    if found[:, 0].any() != found[:, 1].any():
        yield "one-predecessor"
    if forgets_predecessors(student):
        yield "model-reset-each-episode"
    # More planning steps should take a self-loop further.
    two, five = (
        changes(student, ([0, 0], {0: 8}), planning_steps=n, gamma=0.5)[0, 0] for n in (2, 5)
    )
    if 0 < two == five <= 8 * (1 + 0.5):  # one backup, after at most one on the real step
        yield "skips-self-loop"


@tags("prioritized_sweeping", "budget")
def number_of_pops(student: Student) -> Iterator[str]:
    if has_a_trace(student):
        return
    reached = reach(student, 4), reach(student, 6)
    if reached == (4 - 1, 6 - 1):
        yield "one-plan-short"
    elif reached == (4 + 1, 6 + 1) and not updates_directly(student):
        yield "one-plan-extra"
    elif reached[0] == reached[1] > 2:
        yield "planning-steps-ignored"
    elif reached == (1, 1):
        found = changes(student, corridor(9, [0, 0]), planning_steps=4)
        if [np.flatnonzero(step).tolist() for step in found[8:11]] == [[8], [7], [6]]:
            yield "planning-steps-ignored"  # one pop after each step


@tags("prioritized_sweeping", "budget")
def waiting_pairs(student: Student) -> Iterator[str]:
    """News is half-way down a long corridor when the planning steps run out. Does it go on?"""
    length, plans = 20, 4
    found = changes(student, corridor(length, [0]), ([30, 31], {}), planning_steps=plans)
    paid, next_step, _, next_episode = map(np.any, found[length - 1 : length + 3, :length])
    reached = np.count_nonzero(found[length - 1])
    if not paid or abs(reached - plans) > 1:
        return
    if next_step and not next_episode and not forgets_predecessors(student):
        # A control: with a step size, the news may have died out by then anyway.
        unbroken = changes(student, corridor(length, [0, 0, 0]), planning_steps=plans)
        if unbroken[length + 2, :length].any():
            yield "queue-reset-each-episode"
    elif not next_step:
        # The same again, but now the next step has a small surprise of its own.
        found = changes(student, corridor(length, [1]), planning_steps=plans)
        if found[length, : length - reached].any():
            yield "sweeps-only-if-pushed"
        else:
            yield "queue-reset-each-step"


@tags("prioritized_sweeping", "budget", "order")
def order_of_pops(student: Student) -> Iterator[str]:
    """For a loop with a queue of its own. State 0 is waiting when state 2 is pushed."""
    if one_step(student, BIG) == one_step(student, 1) != 0:
        return  # a control: clipped rewards give equal priorities
    pops = one_pop(student)
    newer_first = changes(student, ([0, 1, 2, 3], {1: 1, 2: BIG}), planning_steps=pops) != 0
    older_first = (
        changes(student, ([0, 1, 2, 3, 4, 5, 6], {1: BIG, 2: 1}), planning_steps=pops) != 0
    )
    passed_over = newer_first[1, 1] and newer_first[2, 0] and not newer_first[2, 2]
    overtaken = older_first[2, 2] and not older_first[:3, 0].any() and older_first[3:, 0].any()
    out_of_order = passed_over or (overtaken and not updates_directly(student))
    if out_of_order and not any(real_state(student)):  # code that loses its state pushes others
        yield "pops-out-of-order"


@tags("prioritized_sweeping", "budget", "twice")
def lowered_priority(student: Student) -> Iterator[str]:
    """State 0 is pushed at 8/64, and again at under 5/64. Then state 2 competes with it."""

    def run(r: float, **settings: Any) -> QTable:
        walk = [0, 1, 1, 1, 2, 3], {1: 8, 2: 1, 3: 1, 4: r}
        return changes(student, walk, gamma=1 / 64, **settings)

    between, below = run(6 / 64), run(1 / 256)
    lowered = between[4, 2] and not between[:5, 0].any() and below[4, 0]
    # A control: with no second push it still waits, unless the queue is built afresh at each step.
    if lowered and one_step(student, 8) == 8 and run(0, theta=7.5 / 64)[:, 0].any():
        yield "push-overwrites"


@tags("prioritized_sweeping", "budget", "twice")
def duplicates(student: Student) -> Iterator[str]:
    """State 4 is pushed, then pushed higher, while the corridor takes up the planning steps.

    State 6 comes last in the queue. A second entry for state 4 would make it wait a step longer.
    """
    if one_step(student, 0.0, start=[0, BIG], gamma=2**-8) > BIG / 2**7:
        return  # with a larger gamma, other pairs crowd the queue
    pops = one_pop(student)

    def delay(second: int) -> int:
        states = [0, 1, 2, 3, 4, 5, second, 5, *range(6, 20)]
        walk = states, {3: BIG**2, 4: 1, 6: 2 * (second == 4), 8: 0.5}
        moved = changes(student, walk, gamma=2**-8, theta=2**-4, planning_steps=pops) != 0
        return -1 if moved[:7, 4].any() or not moved[:, 6].any() else int(moved[:, 6].argmax())

    # Pairs that should never have been pushed would hold it up too.
    if delay(second=4) > delay(second=20) >= 0 and "theta-ignored" not in threshold(student):
        yield "holds-duplicates"


PROBES = [*QUEUE_PROBES, *BACKUP_PROBES, *probing.for_agent(SWEEPING, without=["absolute-error"])]
