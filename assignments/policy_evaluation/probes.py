"""Fixed experiments whose outcomes tell known mistakes apart."""

from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.kit.student import Student

from ..shared.answers import listed
from ..shared.probing import until_a_rule_is_broken
from ..shared.worlds import Episode, Move
from .cases import episode, staged

EPISODES = [
    episode([0, 1, 0, 2], [1, -2, 0.5, 8], 5),
    episode([3, 1, 1], [4, 0, -7], 4),
    episode([0], [0], 5),
    episode([0, 2], [2.25, 3], 5),
]


def outcome(student: Student, name: str, script: list[Episode], **settings: Any) -> list[Any]:
    """The result, the actions and the last calls, as far as the rules of the environment allow."""
    stage, result = staged(script), None
    with until_a_rule_is_broken():
        result = student.call(name, stage, np.array([1, 3, 0, 2, 1, 0]), **settings)
    if isinstance(result, dict):
        result = sorted(result.items())
    elif isinstance(result, list):
        result = [listed(item) for item in result]
    return [result, [step.a for step in stage.steps[:12]], " ".join(stage.calls[-16:])]


def estimates(student: Student, name: str) -> list[Any]:
    runs = [(EPISODES, 0.7), (EPISODES, 0.0), (EPISODES[:1], 1.0), (EPISODES[3:] * 6, 0.5)]
    return [outcome(student, name, run, episodes=len(run), gamma=gamma) for run, gamma in runs]


@tags("returns_to_go")
def returns(student: Student) -> list[Any]:
    found = []
    for rewards, gamma in [([1.5, 0.0, -8.0, 3.0], 0.7), ([2, 5, 1], 0.25), ([2.0, 5.0], 1.0)]:
        found += [listed(student.call("returns_to_go", rewards, gamma)), student.changed]
    return found


@tags("returns_to_go")
def returns_without_a_future(student: Student) -> list[str]:
    """As text, since NaN equals nothing."""
    return [f"{g:.6g}" for g in student.call("returns_to_go", [2.0, 5.0, 1.0], 0.0)]


@tags("play_episode")
def episodes(student: Student) -> list[Any]:
    ends = [(0, [Move(1, 1.0), Move(2, 3.0, *flags)]) for flags in [(True, False), (False, True)]]
    return [outcome(student, "play_episode", [one]) for one in [*EPISODES[:2], *ends]]


@tags("play_episode")
def long_episode(student: Student) -> int:
    return len(outcome(student, "play_episode", [episode([0] * 1010, [1] * 1010)])[0][1])


@tags("evaluate_policy")
def scores(student: Student) -> list[Any]:
    return estimates(student, "evaluate_policy")


@tags("first_visit_values")
def values(student: Student) -> list[Any]:
    return estimates(student, "first_visit_values")
