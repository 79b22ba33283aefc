"""Experiments on which pairs Dyna-Q+ plans, when, and how often."""

from collections.abc import Iterator

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags
from numpy.typing import NDArray

from bellmark.checks import Student, plausible

from ..shared import counting
from ..shared.counting import Paths, whole_updates
from ..shared.observing import error_of, near
from ..shared.worlds import Move, finish
from .cases import NO_BONUS

CORRIDOR = [range(14)]  # one episode, with a new state on every step


def planned(student: Student, paths: Paths, planning_steps: int) -> NDArray[np.int64]:
    """By step and state, the updates beyond those that the agent makes without planning."""
    with_planning, without = (
        whole_updates(student, NO_BONUS, paths, planning_steps=n) for n in (planning_steps, 0)
    )
    real = np.eye(without.shape[1], dtype=np.int64)[[s for path in paths for s in path]]
    return with_planning - real * bool((without >= real).all())


def after(student: Student, steps: int, planning_steps: int) -> float:
    """The entry of a state that has led to itself so many times. It starts at 8."""
    return counting.after_a_loop(student, NO_BONUS, steps, planning_steps=planning_steps)


@tags("dyna_q_plus", "planning")
def number_of_actions(student: Student) -> Iterator[str]:
    def error(shape: tuple[int, int]) -> str:
        episodes, _ = counting.along([[0]])
        return error_of(
            counting.changes, student, NO_BONUS, episodes, np.zeros(shape), planning_steps=30
        )

    if "IndexError" in error((5, 2)) and not error((2, 2)):
        yield "states-for-actions"


@tags("dyna_q_plus", "planning", "episodes")
def real_variables(student: Student) -> Iterator[str]:
    if counting.loses_its_state(student, NO_BONUS, "planning_steps") or counting.loses_its_flags(
        student, NO_BONUS, "planning_steps"
    ):
        yield "planning-overwrites-variables"


@tags("dyna_q_plus", "planning", "update")
def number_of_updates(student: Student) -> Iterator[str]:
    *during, last = planned(student, CORRIDOR, 5).sum(axis=1).tolist()
    if any(during) and not whole_updates(student, NO_BONUS, CORRIDOR, planning_steps=0).any():
        yield "no-real-update"
    if not any(during):
        if last > 0:
            yield "plans-once-an-episode"
        elif after(student, 1, planning_steps=5) == after(student, 1, planning_steps=0) != 8:
            yield "never-plans"
    elif last <= 0 < during[-1]:
        yield "no-planning-after-last-step"
    if any(during) and during[-3:] != [5] * 3:
        right = 5 + round(counting.updates(student, NO_BONUS, [[0, 1]], planning_steps=0)[0, 0])
        if counting.first_count_is_wrong(student, NO_BONUS, right, planning_steps=5):
            yield "wrong-number-of-updates"
    elif any(during) and during[1] < 5:
        yield "plans-less-at-first"


@tags("dyna_q_plus", "planning")
def states_planned(student: Student) -> Iterator[str]:
    counts = planned(student, CORRIDOR, 6)
    batches = counts[2:][counts[2:].sum(axis=1) > 1]
    # Too few states get updates if the agent loses track of its state, and then little shows.
    if counts.min() < 0 or np.count_nonzero(counts.sum(axis=0)) < 5 or len(batches) < 6:
        return
    if not np.tril(counts, -1).any():
        yield "plans-only-the-latest-state"
        return
    if (np.count_nonzero(batches, axis=1) == 1).all():
        yield "plans-one-pair"
        return
    if batches.max() == 1 and batches.sum(axis=1).max() <= 7:
        yield "plans-without-replacement"
    if not counts.diagonal()[1:].any():
        yield "newest-pair-not-planned"
    split = planned(student, [[0, 1], [2, 3]], 40)
    if split[2:].any() and not split[2:, :2].any():
        yield "model-reset-each-episode"
    rare, common = planned(student, [[0] + [1] * 19], 20)[10:].sum(axis=0).tolist()
    if 0 < rare < common and not plausible(rare, rare + common, 1 / 2):
        yield "plans-by-visits"


@tags("dyna_q_plus", "planning")
def actions_planned(student: Student) -> Iterator[str]:
    def by_action(row: list[float]) -> NDArray[np.float64]:
        """Action 0 is tried, and pays 1. The others are predicted to pay 0."""
        episodes, _ = counting.along([[0, 0, 0]])
        moved = counting.changes(student, NO_BONUS, episodes, [row, [0] * 3], planning_steps=60)
        if moved[:, 0, 0].sum() == 0 or np.abs(moved).max() > 1e4:
            raise student.failure("The changes in q are not those of a number of TD updates.")
        return np.asarray(moved[:, 0].sum(axis=0) / (np.array([1, 0, 0]) - row))

    tried, *untried = by_action([0.0, -1.0, -1.0])
    if tried < 4 or sum(untried) > 0.3 * tried:  # three of those are the real steps' own
        return
    # The real step makes action 0 the worst, at once. Does planning follow the best, or stay?
    episodes, _ = counting.along([[0, 0]], [-50.0])
    q = [[0.0, -1.0, -1.0], [0.0] * 3]
    moved = counting.changes(student, NO_BONUS, episodes, q, planning_steps=30, alpha=0.5)
    if moved[0, 0, 1:].any():
        yield "plans-greedy-actions"
    else:
        yield "plans-tried-actions-only"


@tags("dyna_q_plus", "planning", "endings")
def planned_endings(student: Student) -> Iterator[str]:
    def changes(*moves: Move) -> list[float]:
        """What the real update adds to the first entry, and what each planning update does."""
        real, both = (
            counting.changes(
                student, NO_BONUS, [(0, moves)], [[0], [8], [0]], gamma=0.5, planning_steps=n
            )[0, 0, 0]
            for n in (0, 4)
        )
        return [real, (both - real) / 4]

    # The reward is 1 and the future is worth 4, so an update that counts both adds five times more.
    real, planning = changes(Move(1, 1.0, truncated=True))
    usual_real, usual_planning = changes(Move(1, 1.0), finish(2, 8.0))
    if near(real, usual_real) and 0 < planning < usual_planning / 2:
        yield "model-stores-truncation"


@tags("dyna_q_plus", "planning", "endings", "update")
def planned_fields(student: Student) -> Iterator[str]:
    if counting.takes_the_reward_for_a_state(student, NO_BONUS):
        yield "reward-and-next-state-swapped"
        return
    for field in counting.borrowed_from_the_real_step(student, NO_BONUS, planning_steps=24):
        if field == "terminated":
            yield "real-steps-flag"
        else:
            yield "real-steps-sample"


@tags("dyna_q_plus", "planning", "update")
def planned_update(student: Student) -> Iterator[str]:
    """With one pair and no bonus, planning should do just what more real steps would."""

    def counted(planning_steps: int) -> float:
        found = counting.updates(student, NO_BONUS, [[0, 0]], planning_steps=planning_steps)
        return float(found[0, 0])

    real, one, three = counted(0), counted(1), counted(3)
    if not near(real, 1):
        return
    in_all = round(one) if 0.5 < one < 30 else 2  # a wrong number of updates is told elsewhere
    if not near(after(student, in_all, 0), after(student, 1, 1)):
        yield "planning-update-differs"
    elif near(one, 2) and near(three, 4) and not near(after(student, 4, 0), after(student, 1, 3)):
        yield "stale-table"


PROBES = [
    number_of_actions,
    real_variables,
    number_of_updates,
    states_planned,
    actions_planned,
    planned_endings,
    planned_fields,
    planned_update,
]
