"""Probes that suit every agent with a replay buffer."""

from typing import Any

import numpy as np

from bellmark.kit.hints import about
from bellmark.kit.student import Student
from bellmark.kit.values import same

from . import agents, probing
from .arena import Agent, Arena
from .replaying import replay_counts, replayed_ages, seeded_tables, settled_chain, stale_choices
from .worlds import Move, finish, scripted


def forced_updates(student: Student, agent: Agent) -> list[Any]:
    loop = scripted((2, 1), [(0, [Move(0, 1.0), Move(0, 1.0), finish(1, 1.0)])])
    seen: list[Any] = []
    for replay_steps in (0, 1, 3):
        arena = Arena(loop, np.array([[-4.0], [0.0]]))
        probing.attempt(student, agent, arena, replay_steps=replay_steps, alpha=0.3)
        seen.append([step.q[0, 0] for step in arena.steps])
    return seen


def replayed(student: Student, agent: Agent) -> list[Any]:
    """For an agent that draws uniformly: which transitions it replays, and to what effect."""
    last = replay_counts(student, agent, [[1], [2, 0, 0, 0]], replay_steps=120)[-1]
    return [
        sorted(replayed_ages(student, agent, 2, 50))[:4],
        [sorted(last), last.total(), about(last[0] / 120, 0.35)],
        settled_chain(student, agent, [1.0, 4.0]).q[:, 0].tolist(),
    ]


def conduct(student: Student, agent: Agent) -> list[Any]:
    return [probing.calls_made(student, agent), probing.endings(student, agent)]


def choices(student: Student, agent: Agent) -> list[Any]:
    def taken(row: list[float], epsilon: float) -> list[int]:
        return sorted(
            {step.a for step in agents.choices(student, agent, row, epsilon, 1, 40).steps}
        )

    first, again, other = seeded_tables(student, agent)
    return [
        bool(stale_choices(student, agent, [103.0, 101.0, 104.0, 102.0])),
        [taken([0.0, -1.0], 1.0), taken([-1.0, 0.0, 0.0], 0.0)],
        [same(first, again), same(first, other)],
    ]
