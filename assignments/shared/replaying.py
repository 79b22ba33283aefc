"""Reading from an agent's table which transitions it replayed.

The agent's own settings must leave its buffer far from full, and its updates unweighted.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from bellmark.checks import Failure, Student, expect_frequencies, show, show_named

from .arena import Agent
from .counting import TINY, Paths, along
from .seeds import seeded_runs
from .worlds import Move, finish, scripted


def replay_counts(
    student: Student, agent: Agent, paths: Paths, rewards: Sequence[float] = (), **settings: Any
) -> list[Counter[int]]:
    """For each real step, how often each state was then replayed. A path is one episode's states.

    Leaving s pays `rewards[s]`, or 1. At gamma 0 each update closes the same share of the gap,
    and with a tiny alpha the errors, and so the priorities, all but keep still.
    """
    episodes, end = along(paths, rewards)
    pays = rewards or [1.0] * end
    q = np.zeros((end + 1, 1))
    arena = agent.play(student, scripted(q.shape, episodes), q, **settings, alpha=TINY, gamma=0.0)
    found = []
    for step, after in zip(arena.steps, arena.tables_after(), strict=True):
        counts: Counter[int] = Counter()
        for s in np.flatnonzero(after != step.q).tolist():
            old, new = step.q.item(s), after.item(s)
            closed = (new - old) / (pays[s] - old) if s < end and old < pays[s] else math.nan
            times = math.log1p(-closed) / math.log1p(-TINY) if 0 < closed < 1 else 0.5
            if abs(times - round(times)) > 0.01:
                raise Failure(
                    f"{step}. No number of TD updates changes an entry like this.",
                    Given=show_named(**arena.settings),
                    Before=f"q[{s}, 0] = {show(old)}",
                    Yours=f"q[{s}, 0] = {show(new)}",
                )
            counts[s] = round(times)
        found.append(counts)
    return found


def expect_shares(counts: Counter[Any], chances: dict[Any, float], what: str, given: str) -> None:
    if not counts.total():
        raise Failure("Nothing was replayed: q did not change.", Given=given)
    expect_frequencies(counts, chances, f"{what} are replayed with the wrong chances.", Given=given)


def replayed_ages(student: Student, agent: Agent, capacity: int, replay_steps: int) -> Counter[int]:
    """How many steps ago the replayed transitions were made, over ten steps with a full buffer."""
    path = range(capacity + 10)
    steps = replay_counts(student, agent, [path], capacity=capacity, replay_steps=replay_steps)
    return Counter(t - s for t in path[capacity:] for s in steps[t].elements())


def seeded_tables(student: Student, agent: Agent) -> list[Any]:
    """The values left by one seed, that seed again, and another. Only replay draws matter."""
    world = scripted((2, 1), [(0, [*(Move(0, k + 1.0) for k in range(20)), finish(1, 1.0)])])
    arenas = seeded_runs(student, lambda rng: agent.play(student, world, np.zeros((2, 1)), rng=rng))
    return [[table.item(0) for table in arena.tables_after()] for arena in arenas]
