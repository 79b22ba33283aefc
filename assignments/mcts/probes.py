"""Fixed experiments whose outcomes tell known mistakes apart."""

from random import Random
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.kit.student import Student
from rl_lab import Sample

from ..shared.probing import steady
from ..shared.simulator import Call
from .cases import HUGE_C, choices_by_seed, choose, in_turn, rollouts, search


def repeatability(student: Student, name: str) -> list[bool]:
    first, again, other = (choices_by_seed(student, name, seed) for seed in (1, 1, 2))
    return [first == again, name == "ucb_action" or first != other]


@tags("ucb_action")
def tipping_points(student: Student) -> list[float]:
    """How far ahead the second action's value must be for it to be chosen."""
    points = []
    for counts, c in [([1, 3], 2.0), ([4, 36], 0.5)]:
        point = 0.125
        for halving in range(9):
            point += (-4 if choose(student, [1.0, 1 + point], counts, c) else 4) / 2**halving
        points.append(point)
    return points


@tags("ucb_action")
def special_choices(student: Student) -> list[Any]:
    cases = [([900.0, 0.0], [3, 0], 1.0), ([0.0, 9.0], [2, 2], 1.0), ([-7.0, -5.0], [2, 2], 1.0)]
    close = np.array([50.0, 50.000001, 50.0]), np.array([2, 2, 2])
    return [
        [choose(student, *case) for case in cases],
        student.repeat(30, "ucb_action", *close, 1.0, student.rng()) == [1] * 30,
        repeatability(student, "ucb_action"),
    ]


@tags("rollout")
def rollout_returns(student: Student) -> list[Any]:
    outcomes = []
    for depth, end in [(0, 9), (3, 9), (5, 2)]:
        draw = in_turn([(t, 1.0 + t * t, t == end) for t in range(1, 8)])
        results, calls = rollouts(student, (8, 2), draw, 1, depth=depth, gamma=0.9)
        outcomes.append([results, [call.s for call in calls]])
    return outcomes


@tags("rollout")
def rollout_actions(student: Student) -> list[Any]:
    _, calls = rollouts(student, (1, 3), in_turn([(0, 1.0, False)]), 30, depth=2, gamma=0.5)
    varies = any(one.a != two.a for one, two in zip(calls[::2], calls[1::2], strict=False))
    return [sorted({call.a for call in calls}), varies, repeatability(student, "rollout")]


@tags("mcts")
def one_action(student: Student) -> list[Any]:
    lengths = [3, 3, 1, 3, 2, 3]
    samples = [
        (t, float(k * k + t), t == length < 3)
        for k, length in enumerate(lengths)
        for t in range(1, length + 1)
    ]
    runs = [
        search(student, (4, 1), in_turn(samples), simulations=n, depth=3, gamma=0.9, c=1.0)
        for n in (1, len(lengths))
    ]
    return [[run.values, run.counts, [call.s for call in run.calls]] for run in runs]


def pattern(visits: list[Call]) -> list[int]:
    """The actions, numbered in the order in which they first appear."""
    order = list(dict.fromkeys(call.a for call in visits))
    return [order.index(call.a) for call in visits]


def two_steps(student: Student, states: list[int]) -> list[Any]:
    """The choices at the root, and at the nodes below it, which are reached in turn.

    Rewards follow the clock and not the action, so free choices only rename the actions.
    """
    chance = Random(1)
    samples: list[Sample] = [
        (s, chance.uniform(0, 4), False) for s in states * (18 // len(states)) for _ in range(2)
    ]
    outcomes = []
    for _ in range(3):
        draw = in_turn(samples)
        calls = search(student, (3, 3), draw, simulations=18, depth=2, gamma=0.5, c=1.5).calls
        below = [pattern([call for call in calls[1::2] if call.s == s][1:]) for s in states]
        outcomes.append([pattern(calls[::2]), below])
    return [steady([outcome[i] for outcome in outcomes]) for i in range(2)]


@tags("mcts")
def choices(student: Student) -> list[Any]:
    return [two_steps(student, states) for states in ([1], [0], [1, 2])]


@tags("mcts")
def growth(student: Student) -> list[Any]:
    """With a huge c a node takes its actions in rotation. From which visit does the third do so?"""
    samples = [(t, -float(k), False) for k in range(24) for t in (1, 2, 3)]
    starts = []
    for _ in range(4):
        run = search(
            student, (4, 8), in_turn(samples), simulations=24, depth=3, gamma=1.0, c=HUGE_C
        )
        third = [call.a for call in run.calls if call.s == 2]
        starts += [k + 1 for k in range(len(third) - 8) if third[k] != third[k + 8]]
    return [min(max(starts, default=0), 8), repeatability(student, "mcts")]


@tags("mcts")
def growth_where_paths_never_meet(student: Student) -> bool:
    """Does the node below each of the root's actions try all of its own once?"""

    def draw(s: int, a: int) -> Sample:
        return s or a + 1, 0.0, False

    calls = search(student, (6, 5), draw, simulations=30, depth=2, gamma=1.0, c=HUGE_C).calls
    below = [[call.a for call in calls if call.s == s] for s in range(1, 6)]
    return all(sorted(actions[1:]) == [0, 1, 2, 3, 4] for actions in below)


@tags("mcts")
def nodes_between_root_and_leaf(student: Student) -> list[bool]:
    """State 1 comes twice on each path. Does its first node rotate? Does the second copy it?"""
    samples = [(1, -float(k), False) for k in range(24) for _ in range(3)]
    run = search(student, (2, 8), in_turn(samples), simulations=24, depth=3, gamma=1.0, c=HUGE_C)
    second, third = ([call.a for call in run.calls[t::3]] for t in (1, 2))
    return [second[-8:] == second[-16:-8], second[-8:] == third[-8:]]
