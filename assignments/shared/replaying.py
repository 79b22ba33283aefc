"""Checks that suit both agents with a buffer, and reading from a table what was replayed.

The agent's own settings must leave its buffer far from full, and its updates unweighted.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from bellmark.checks import Failure, Student, expect_frequencies, show, show_named

from . import agents
from .arena import Agent
from .compare import expect_reference_run, is_greedy, not_greedy
from .counting import TINY, Paths, along
from .inputs import mild_table
from .seeds import expect_seeded, seeded_runs
from .worlds import Move, bandit, finish, scripted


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


def check_replay_steps(student: Student, agent: Agent) -> None:
    """The transitions held are all alike, so it does not matter which of them are drawn."""
    r = student.random.randint(1, 5)  # an integer, as many environments pay
    worlds = {
        "a loop": (scripted((2, 1), [(0, [Move(0, r)] * 3 + [finish(1, r)])]), 3),
        "one-step episodes": (scripted((2, 1), [(0, [finish(1, r)])] * 2), 2),
    }
    for replay_steps in (1, student.random.randint(2, 5), 0):
        chosen = agents.varied(student, agent) | {"replay_steps": replay_steps}
        for name, (world, alike) in worlds.items():
            arena = agent.play(student, world, np.array([[60.5], [0.0]]), **chosen)
            expect_reference_run(student, agent, arena, f"{name}, {replay_steps=}", alike)
    agents.check_negative_values(student, agent)


def check_capacity(student: Student, agent: Agent) -> None:
    """How many steps ago the replayed transitions were made, over ten steps with a full buffer."""
    capacity = student.random.randint(2, 4)
    path = range(capacity + 10)
    steps = replay_counts(student, agent, [path], capacity=capacity, replay_steps=15)
    settings = show_named(capacity=capacity, replay_steps=15, **agent.those_it_takes(exponent=0))
    expect_shares(
        Counter(t - s for t in path[capacity:] for s in steps[t].elements()),
        dict.fromkeys(range(capacity), 1 / capacity),
        "Transitions of each age (0 is the step just taken)",
        f"{settings}, and a new state on every step",
    )
    # One forced draw hardly shows in a large batch. Fair ones do this with a chance below 1e-12.
    steps = replay_counts(student, agent, [range(22)], capacity=22, replay_steps=2)
    if all(counts[t] for t, counts in enumerate(steps)):
        raise Failure(
            "The step just taken is replayed every time. It should be as likely as any other.",
            Given="replay_steps = 2, and 22 steps that all fit the buffer, each in a new state",
        )


def check_choices(student: Student, agent: Agent) -> None:
    # Replay soon drops each action taken far below the others, so the best keeps changing.
    q = np.vstack([mild_table(student.random, (1, 6)) + 100, np.zeros(6)])
    world = bandit([1.0, 2.0, 3.0, 4.0, 5.0, 6.0], episodes=1, length=6)
    for step in agent.play(student, world, q, replay_steps=4, gamma=0.0, epsilon=0.0).steps:
        if not is_greedy(step.q[0], step.a):
            raise not_greedy(step, step.q[0])
    # Then the values are held still, and the actions are counted over many episodes.
    agents.check_exploration(student, agent)


def check_same_seed(student: Student, agent: Agent) -> None:
    """First with ties among the actions, then with one action, so that only replay draws matter."""
    agents.check_same_seed(student, agent)
    world = scripted((2, 1), [(0, [*(Move(0, k + 1.0) for k in range(20)), finish(1, 1.0)])])
    arenas = seeded_runs(student, lambda rng: agent.play(student, world, np.zeros((2, 1)), rng=rng))
    values = [[table.item(0) for table in arena.tables_after()] for arena in arenas]
    expect_seeded(values, "draws from the buffer")
