"""Experiments on which pairs Dyna-Q+ plans, when, and how often."""

from collections.abc import Iterator

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags
from numpy.typing import NDArray

from bellmark.checks import Student, plausible

from ..shared import counting
from ..shared.counting import TOO_MANY, whole_updates
from ..shared.counting_probes import CORRIDOR, from_memory, has_frozen_targets
from ..shared.observing import error_of, near
from ..shared.worlds import Move, finish
from .cases import NO_BONUS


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


@tags("dyna_q_plus", "planning", "update")
def both_updates(student: Student) -> Iterator[str]:
    if not from_memory(student, NO_BONUS, CORRIDOR, 5).any():
        if after(student, 1, planning_steps=5) == after(student, 1, planning_steps=0) != 8:
            later = from_memory(student, NO_BONUS, [range(10)] * 12, 2).any()
            yield "waits-for-a-batch" if later else "never-plans"
    elif not whole_updates(student, NO_BONUS, CORRIDOR, planning_steps=0).any():
        yield "no-real-update"


def misplaces_real_updates(student: Student) -> bool:
    """Without planning, does a step change another state's row? Then planning cannot be counted."""
    found = counting.updates(student, NO_BONUS, CORRIDOR, planning_steps=0)
    return bool(np.triu(found, 1).any())


def leaves_before_learning(student: Student) -> bool:
    """Does an episode's last step go without its real update too?"""
    found = counting.updates(student, NO_BONUS, CORRIDOR, planning_steps=0)
    return bool(found[:-1].any() and not found[-1].any())


def plans_unknown_states(student: Student) -> bool:
    """The run stays in state 0 for a while. Does planning alone change any other row by then?"""
    episodes, _ = counting.along([[0] * 8 + [1]])
    real, both = (
        counting.changes(student, NO_BONUS, episodes, -np.ones((5, 1)), planning_steps=n)[:8, 1:]
        for n in (0, 24)
    )
    return bool(both.any() and not real.any())


@tags("dyna_q_plus", "planning")
def states_planned(student: Student) -> Iterator[str]:
    if plans_unknown_states(student):
        yield "plans-unknown-states"
    # State 0 is left once, and state 1 many times. The last step may get a reward of its own.
    rare, common = from_memory(student, NO_BONUS, [[0] + [1] * 20], 20)[10:-1].sum(axis=0).tolist()
    if 0 < rare < common and not plausible(rare, rare + common, 1 / 2):
        yield "plans-by-visits"


@tags("dyna_q_plus", "planning")
def actions_planned(student: Student) -> Iterator[str]:
    def by_action(row: list[float]) -> NDArray[np.float64]:
        """Action 0 is tried, and pays 1. The others are predicted to pay 0."""
        episodes, _ = counting.along([[0, 0, 0, 0]])
        moved = counting.changes(student, NO_BONUS, episodes, [row, [0] * 3], planning_steps=60)
        moved = moved[:3]  # the last step may get a reward of its own
        if moved[:, 0, 0].sum() == 0 or np.abs(moved).max() > TOO_MANY:
            raise student.failure("The changes in q are not those of a number of TD updates.")
        return np.asarray(moved[:, 0].sum(axis=0) / (np.array([1, 0, 0]) - row))

    if after(student, 0, planning_steps=0) != 8:
        return  # it starts from values of its own, so the changes cannot be read as counts
    tried, *untried = by_action([0.0, -1.0, -1.0])
    real_steps = 3
    if round(tried) <= real_steps or sum(untried) > tried / 4:  # it should be twice as many
        return
    # The real step makes action 0 the worst, at once. Does planning follow the best, or stay?
    episodes, _ = counting.along([[0, 0]], [-50.0])
    q = [[0.0, -1.0, -1.0], [0.0] * 3]
    moved = counting.changes(student, NO_BONUS, episodes, q, planning_steps=30, alpha=0.5)
    if moved[0, 0, 1:].any():
        yield "plans-greedy-actions"
    else:  # the model's id, since an agent that reads its attributes shows the model's mistake
        yield "tried-pairs-only"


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
        yield "truncation-as-terminal"


@tags("dyna_q_plus", "planning", "update")
def planned_update(student: Student) -> Iterator[str]:
    """With one pair and no bonus, planning should do just what more real steps would."""

    def counted(planning_steps: int) -> float:
        found = counting.updates(student, NO_BONUS, [[0, 0]], planning_steps=planning_steps)
        return float(found[0, 0])

    real, one, three = counted(0), counted(1), counted(3)
    if not (near(real, 1) and near(one, 2)) or has_frozen_targets(student, NO_BONUS):
        return  # other probes name these
    if not near(after(student, 2, 0), after(student, 1, 1)):
        yield "planning-update-differs"
    elif near(three, 4) and not near(after(student, 4, 0), after(student, 1, 3)):
        yield "stale-table"
    elif not passes_news_back(student, 1) and passes_news_back(student, 20):
        yield "real-update-after-planning"


@tags("dyna_q_plus", "planning", "update")
def latest_sample(student: Student) -> Iterator[str]:
    """One pair pays 1 on every step, or on all but the first. Planning should soon not care."""

    def third_step(first: float, planning_steps: int) -> float:
        moves = [Move(0, first), Move(0, 1.0), Move(0, 1.0), finish(1, 1.0)]
        q = np.zeros((2, 1))
        moved = counting.changes(student, NO_BONUS, [(0, moves)], q, planning_steps=planning_steps)
        return float(moved[2, 0, 0])

    if TOO_MANY > third_step(1.0, 4) > third_step(1.0, 0) + 1 and near(
        third_step(0.0, 4), third_step(0.0, 0)
    ):
        yield "old-sample-counts"


def passes_news_back(student: Student, planning_steps: int) -> bool:
    """Only the second step pays. Does the planning after it ever tell the first step's pair?"""
    episodes, _ = counting.along([[0, 1, 2]], [0.0, 1.0, 0.0])
    settings = {"planning_steps": planning_steps, "alpha": 0.5, "gamma": 0.5}
    runs = (
        counting.changes(student, NO_BONUS, episodes, np.zeros((4, 1)), **settings, rng=rng)
        for rng in map(np.random.default_rng, range(20))
    )
    return any(moved[1, 0, 0] for moved in runs)


PROBES = [
    number_of_actions,
    both_updates,
    states_planned,
    actions_planned,
    planned_endings,
    planned_update,
    latest_sample,
]
