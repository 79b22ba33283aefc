"""Running an agent for a probe, which wants to see what it does even when that is wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from bellmark.checks import Failure, Student
from rl_lab import QTable

from .arena import Agent, Arena


@contextmanager
def until_a_rule_is_broken() -> Iterator[None]:
    """Code that breaks a rule of the environment is stopped there: what it did is the evidence."""
    try:
        yield
    except Failure as failure:
        if failure.kind != "wrong":
            raise


def attempt(student: Student, agent: Agent, arena: Arena, **settings: Any) -> Arena:
    """Unless `rng` is given, each attempt has the same seed, so that two can be compared."""
    with until_a_rule_is_broken():
        agent.play_in(student, arena, **{"rng": np.random.default_rng(0)} | settings)
    return arena


def after_first_step(arena: Arena) -> QTable:
    """The table after the first step or, for code that saves up its updates, at the return."""
    if not arena.steps:
        raise Failure("No step was taken.")
    if all(np.array_equal(step.q, arena.first_q) for step in arena.steps):
        return arena.q
    return arena.tables_after()[0]
