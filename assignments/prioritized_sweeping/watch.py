"""How the probes watch prioritized_sweeping.

They mostly ask which entries moved, and when, because that stays the same if the backup itself
is wrong. No step that matters ends its episode.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bellmark.checks import Student
from rl_lab import QTable

from ..shared.arena import Arena
from ..shared.probing import attempt
from ..shared.update_probes import earlier_states
from ..shared.worlds import Episode, Move, finish, scripted
from .cases import SWEEPING

Walk = tuple[Sequence[int], Mapping[int, float]]  # the states visited, and rewards by step if not 0
BIG = 2.0**20  # a reward that is still felt many states back, even with a step size


def changes(student: Student, *walks: Walk, start: Sequence[float] = (), **settings: Any) -> QTable:
    """How each step (a row) changed each state's entry (a column). There is one action."""
    end = 1 + max(max(states) for states, _ in walks)
    episodes: list[Episode] = []
    for states, rewards in walks:
        moves = [Move(s, float(rewards.get(t, 0))) for t, s in enumerate(states[1:])]
        episodes.append((states[0], [*moves, finish(end, 0.0)]))
    q = np.zeros((end + 1, 1))
    q[: len(start), 0] = start
    arena = Arena(scripted(q.shape, episodes), q)
    usual = {"planning_steps": 1, "theta": 2**-30, "gamma": 1.0, "epsilon": 0.0}
    attempt(student, SWEEPING, arena, **usual | settings)
    change = np.array(arena.tables_after()) - np.array([step.q for step in arena.steps])
    for row, step in zip(change, arena.steps, strict=True):
        if step.move.terminated and row[step.s, 0] < 0 == step.q[step.s, 0]:
            row[:] = 0  # the code made up a penalty for ending, which a shared probe names
    return np.asarray(change[:, :, 0])


def one_step(student: Student, r: float, **settings: Any) -> float:
    """How far a first step that pays `r` moves its own entry."""
    return float(changes(student, ([0, 1], {0: r}), **settings)[0, 0])


def corridor(length: int, then: Sequence[float] = ()) -> Walk:
    """A walk through new states. The last of `length` steps pays BIG, and later ones `then`."""
    rewards = dict(enumerate([BIG, *then], start=length - 1))
    return range(length + len(then) + 1), rewards


def reach(student: Student, planning_steps: int) -> int:
    """How many entries move at once when the end of a corridor of 9 pays."""
    return int(np.count_nonzero(changes(student, corridor(9), planning_steps=planning_steps)[8]))


def updates_directly(student: Student) -> bool:
    """Does a step move its own entry, and no other, when nothing should be pushed or popped?"""
    moved = changes(student, corridor(3, [0]), planning_steps=0, theta=2 * BIG)[:-1].any(axis=0)
    return np.flatnonzero(moved).tolist() == [2]


def has_a_trace(student: Student) -> bool:
    """Then entries move without being pushed or popped."""
    return any(earlier_states(student, SWEEPING))


def one_pop(student: Student) -> int:
    """The planning_steps that makes this code pop one pair, even if its count is off by one."""
    spare = reach(student, 4) - 4
    return 1 - spare if abs(spare) == 1 and not updates_directly(student) else 1


def pushes_by_value(student: Student) -> bool:
    """Of two errors of 2, below theta, is only the one of a large entry corrected?"""
    large = changes(student, ([0, 1], {0: 10}), start=[12], theta=4.0)[0, 0]
    return bool(large < 0 == one_step(student, 2, theta=4.0) != one_step(student, 8, theta=4.0))
