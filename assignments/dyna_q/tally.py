"""How the probes see which updates dyna_q makes.

With an alpha and a gamma close to 0, an update to a table of zeros just adds alpha times its
reward. An entry then tallies the rewards of the updates made to it, even if other parts of the
update are wrong. With rewards of 1, it counts the updates.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bellmark.checks import Student
from rl_lab import QTable

from ..shared.arena import Arena
from ..shared.probing import attempt
from ..shared.worlds import Episode, Move, finish, scripted
from .cases import DYNA_Q

TINY = 2**-40
TOO_MANY = 1000  # a tally above this counts no updates: it comes from one that ignores alpha


def changes(
    student: Student, q: QTable, episodes: Sequence[Episode], planning_steps: int, **settings: Any
) -> QTable:
    """How each real step and its planning changed the table, in units of alpha."""
    settings = {"alpha": TINY, "gamma": TINY, "epsilon": 0.0} | settings
    arena = Arena(scripted(q.shape, episodes), q.copy())
    attempt(student, DYNA_Q, arena, planning_steps=planning_steps, **settings)
    change = np.array(arena.tables_after()) - np.array([step.q for step in arena.steps])
    return np.asarray(np.round(change / settings["alpha"], 2))


def by_state(student: Student, episodes: Sequence[Episode], planning_steps: int) -> QTable:
    """The tally of each step (a row) for each state (a column), in a world with one action."""
    states = 1 + max(move.s_next for _, moves in episodes for move in moves)
    return np.abs(changes(student, np.zeros((states, 1)), episodes, planning_steps))[:, :, 0]


def one_pair(
    student: Student, rewards: Sequence[float], planning_steps: int, **settings: Any
) -> QTable:
    """The tally of each step, in a world whose only pair pays these rewards."""
    moves = [*(Move(0, r) for r in rewards[:-1]), finish(0, rewards[-1])]
    found = changes(student, np.zeros((1, 1)), [(0, moves)], planning_steps, **settings)
    return found[:, 0, 0]


def updates(student: Student, planning_steps: int) -> QTable:
    """The number of updates after the first step of an episode, a middle one and the last."""
    return np.abs(one_pair(student, [1.0] * 3, planning_steps))


def plans_after_each_step(student: Student) -> bool:
    """A control: two more planning steps make two more updates."""
    return bool(updates(student, 5)[1] - updates(student, 3)[1] == 2)
