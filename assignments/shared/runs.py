"""Runs that show how an agent chooses and what it learns. Checks and probes both use them."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import pairwise
from typing import Any

import numpy as np

from bellmark.checks import Student, plausible
from rl_lab import QTable

from .arena import Agent, Arena
from .worlds import Episode, Move, bandit, finish, scripted

TIES = 40  # steps: by chance, two runs break this many ties alike less than once in 1e12


def changes(arena: Arena) -> list[dict[str, float]]:
    """For each step, the entries that it changed and their new values, as in {"q[0, 1]": 2.5}."""
    held = [step.arrays or {"q": step.q} for step in arena.steps]
    held.append(arena.read_arrays() or {"q": arena.q})
    return [
        {
            f"{name}{index}": float(after[name][tuple(index)])
            for name in before
            for index in np.argwhere(after[name] != before[name]).tolist()
        }
        for before, after in pairwise(held)
    ]


def first_changes(
    student: Student,
    agent: Agent,
    start: QTable | dict[str, Any],
    r: float,
    times: int,
    **settings: Any,
) -> list[dict[str, float]]:
    """The `changes` of one step from state 0 to state 1, in many runs with different seeds."""
    n_states, n_actions = (agent.layout.table(**start) if isinstance(start, dict) else start).shape
    world = scripted((n_states, n_actions), [(0, [Move(1, r), finish(1, 0.0)])])
    return [
        changes(agent.play(student, world, deepcopy(start), **settings))[0] for _ in range(times)
    ]


def choices(
    student: Student, agent: Agent, row: Sequence[float], epsilon: float, episodes: int, length: int
) -> Arena:
    """A run in which `q[0]` stays `row`: each action pays its own value, and gamma is 0."""
    q = np.array([row, [0.0] * len(row)])
    return agent.play(student, bandit(row, episodes, length), q, gamma=0.0, epsilon=epsilon)


def many_episodes(episodes: int = 1100, space_seed: int = 0) -> Arena:
    """Episodes of one step, in which action 0 stays the best.

    There are so many actions that exploring seldom picks it, and so many episodes that an epsilon
    which loses 1% in every 50 shows, but for a chance of one in a million.
    """
    actions = 100
    row = [0.0] + [-1.0] * (actions - 1)
    return Arena(
        bandit(row, episodes, length=1), np.array([row, [0.0] * actions]), space_seed=space_seed
    )


def always_exploring(agent: Agent) -> dict[str, Any]:
    """The settings for `many_episodes`."""
    return agent.one_update | {"gamma": 0.0, "epsilon": 1.0}


def explores_less_later(greedy: list[bool], chance: float) -> bool:
    """`greedy` marks the steps that took the best action, which should have this `chance`."""
    count, total = sum(greedy), len(greedy)
    if count <= chance * total or plausible(count, total, chance):
        return False
    starts_right = sum(greedy[:100]) <= 100 * chance + 6
    if starts_right and sum(greedy[total // 2 :]) > 0.55 * count:
        return True
    return any(
        sum(greedy[:k]) < k * count / total and not plausible(sum(greedy[:k]), k, count / total)
        for k in (3, 10, 30, 100, total // 2)
    )


def ties_then_rewards(space_seed: int) -> Arena:
    """Steps at which every action ties, then varied rewards: all that an agent draws for."""
    tied: Episode = (0, [Move(t % 2, 0.0) for t in range(TIES)] + [finish(2, 0.0)])
    paid: Episode = (0, [Move(t % 2, float(t % 3)) for t in range(7)] + [finish(2, 1.0)])
    return Arena(scripted((3, 4), [tied, paid, paid]), np.zeros((3, 4)), space_seed=space_seed)
