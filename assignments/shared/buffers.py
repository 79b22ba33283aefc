"""Filling a replay buffer, and reading what it gives back."""

from collections.abc import Callable, Iterable
from random import Random
from typing import Any

import numpy as np

from bellmark.checks import Call, Failure, Student, do
from rl_lab.experience import Transition

from .inputs import mild_reward
from .seeds import seeded_runs


def distinct(random: Random, count: int) -> list[Transition]:
    """Transitions from different states, in an order that sorting would not keep."""
    states = random.sample(range(max(9, count)), count)
    return [(s, s % 2, s + 2, mild_reward(random), k == 1) for k, s in enumerate(states)]


def fragile(random: Random) -> list[Transition]:
    """A reward that is an integer, and then one that only a float64 holds exactly."""
    return [(1, 0, 2, random.randint(1, 5), False), (3, 1, 4, random.randint(1, 5) + 0.1, True)]


def awkward(random: Random) -> Transition:
    """Values that a narrow type would alter, from few enough that transitions repeat."""
    s, a, s_next = random.choice([(0, 0, 0), (1, 0, 2), (70_000, 300, 70_001)])
    return s, a, s_next, random.choice((0.0, 0.1, -2.5, 3, 1e9 + 1)), random.random() < 0.3


def adding(transitions: Iterable[Transition]) -> list[Call]:
    return [do("add", *transition) for transition in transitions]


def as_transition(answer: Any) -> Transition:
    match answer:
        case [int(s), int(a), int(s_next), int() | float() as r, int(end)] if end in (0, 1):
            return s, a, s_next, r, bool(end)
    raise Failure(
        "A transition should be a tuple (s, a, s_next, r, terminated). States and actions are "
        "integers.",
        Yours=repr(answer),
    )


def seeded_draws(
    student: Student, script: list[Call], draws: Callable[[np.random.Generator], Call]
) -> list[Any]:
    return seeded_runs(student, lambda rng: student.script(*script, draws(rng))[-1])
