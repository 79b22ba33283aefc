"""Fixed experiments whose outcomes tell known mistakes apart."""

from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.kit.hints import about
from bellmark.kit.student import Student, do, new

from ..shared import agents, probing
from ..shared.answers import as_pair_list
from ..shared.worlds import bandit
from . import cases
from .cases import NO_BONUS, NO_PLANNING, WITH_BONUS, walks

A, B, C = (1, 0.5, False), (2, -1.25, True), (3, 2.0, False)


@tags("LastOutcomeModel")
def pairs(student: Student) -> list[Any]:
    updates = [do("update", 5, 1, *A, 2), do("pairs"), do("update", 5, 1, *B, 3)]
    updates += [do("update", 4, 0, *C, 7), do("pairs")]
    other = [new("LastOutcomeModel", 3).on("other"), do("pairs").on("other")]
    answers = student.script(new("LastOutcomeModel", 3), *updates, *other)
    return [sorted(as_pair_list(student, answers[k])) for k in (2, 5, 7)]


@tags("LastOutcomeModel")
def tried(student: Student) -> list[Any]:
    steps = [new("LastOutcomeModel", 2)]
    for time, (a, sample) in enumerate([(1, A), (1, A), (1, B), (0, C), (1, C)], 1):
        steps += [do("update", 5, a, *sample, time**2), do("predict", 5, 1), do("last_tried", 5, 1)]
    return student.script(*steps)


@tags("LastOutcomeModel")
def untried(student: Student) -> list[Any]:
    steps = [new("LastOutcomeModel", 3), do("update", 5, 1, *B, 4), do("update", 5, 1, *A, 6)]
    return student.script(*steps, do("predict", 5, 2), do("last_tried", 5, 2))


@tags("dyna_q_plus")
def forced_updates(student: Student) -> list[Any]:
    """With one pair in the model, planning has no choice."""
    seen = []
    for planning_steps in (0, 1, 3):
        world, q = walks((2, 1), [[0, 0, 0], [0]], 1.0), np.array([[-4.0], [0.0]])
        arena = WITH_BONUS.play(student, world, q, planning_steps=planning_steps, alpha=0.3)
        seen += [after[0, 0] for after in arena.tables_after()]
    return seen


@tags("dyna_q_plus")
def bonuses(student: Student) -> list[Any]:
    """Where planning settles: within an episode, across episodes, and for an untried action."""

    def tables(shape: tuple[int, int], paths: list[list[int]]) -> Any:
        runs = [cases.settled(student, walks(shape, paths, 1.0), shape, 0.3) for _ in range(2)]
        return probing.steady([np.round(run.tables_after(), 6).tolist() for run in runs])

    return [tables((3, 1), [[0, 1, 1, 1]]), tables((4, 1), [[0, 1], [2]]), tables((3, 2), [[0, 1]])]


@tags("dyna_q_plus")
def any_bonus(student: Student) -> bool:
    """With one planning step at a time, a bonus shows even if further planning would undo it."""
    world, q = walks((3, 1), [[1] + [0] * 40], 0.0), np.zeros((3, 1))
    return bool(np.any(WITH_BONUS.play(student, world, q, gamma=0.0).tables_after()))


@tags("dyna_q_plus")
def planned_pairs(student: Student) -> list[Any]:
    """Shares of planning for an earlier episode's state and for untried actions, and repeats."""
    totals = cases.planned(student, (3, 4), [[1], [0] * 12], 60)[-10:].sum(axis=0)
    twos = cases.planned(student, (3, 1), [[1] + [0] * 70], 2)[1:]
    shares = [about(totals[s].sum() / 600, 0.17) for s in range(3)]
    return [shares, int((totals[1] > 0).sum()), sorted(set(twos[:, 0, 0].tolist()))]


@tags("dyna_q_plus")
def conduct(student: Student) -> list[Any]:
    return [probing.calls_made(student, NO_BONUS), probing.endings(student, NO_BONUS)]


@tags("dyna_q_plus")
def neglected_action(student: Student) -> list[Any]:
    """However long the worse action waits, a greedy agent never takes it."""
    q, world = np.array([[1.0, 0.0], [0.0, 0.0]]), bandit([1.0, 0.0], episodes=1, length=5)
    arena = NO_PLANNING.play(student, world, q, gamma=0.0, epsilon=0.0, kappa=5.0)
    return [step.a for step in arena.steps]


@tags("dyna_q_plus")
def choices(student: Student) -> list[Any]:
    second = agents.choice_after_planning(student, NO_BONUS, planning_steps=80)
    greedy = probing.steady(
        [probing.greedy_run(student, NO_PLANNING, kappa=50.0) for _ in range(4)]
    )
    exploring = probing.exploration(student, NO_PLANNING)
    return [second.a, greedy, exploring, probing.repeatability(student, WITH_BONUS)]
