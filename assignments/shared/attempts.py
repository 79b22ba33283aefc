"""Running an agent for a probe, which wants to see what it does even when that is wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from bellmark.checks import Failure, Student
from rl_lab import QTable

from .arena import Agent, Arena
from .worlds import Move, finish, scripted

SPARE_EPISODES = (1, 10)  # for code that plays one too few, and code that plays them in ten batches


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
    settings = {"rng": np.random.default_rng(0)} | settings
    with until_a_rule_is_broken():
        agent.play_in(student, arena, **settings)
    for spare in SPARE_EPISODES:
        if not arena.steps and "episodes" not in settings:
            with until_a_rule_is_broken():
                agent.play_in(student, arena, **settings, episodes=arena.world.episodes + spare)
    return arena


def after_first_step(arena: Arena) -> QTable:
    """The table after the first step or, for code that saves up its updates, at the return."""
    if not arena.steps:
        raise Failure("No step was taken.")
    if all(np.array_equal(step.q, arena.first_q) for step in arena.steps):
        return arena.q
    return arena.tables_after()[0]


def walk(student: Student, agent: Agent, length: int) -> Arena:
    """One episode through states 1 to `length`. State 0 and the last state are never visited."""
    q = np.ones((length + 3, 8))
    q[length + 1] = 0
    moves = [*(Move(s, 5.0) for s in range(2, length + 1)), finish(length + 1, 5.0)]
    return attempt(student, agent, Arena(scripted(q.shape, [(1, moves)]), q))


def updates_outside_the_loop(student: Student, agent: Agent) -> bool:
    """Nothing changes during an episode, and one entry after it. That shows nothing of a target."""
    arena = walk(student, agent, 6)
    tables = [step.q for step in arena.steps]
    still = len(tables) == 6 and all(np.array_equal(table, tables[0]) for table in tables)
    return still and np.count_nonzero(arena.q != tables[0]) == 1
