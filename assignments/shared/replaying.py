"""The rules that every agent with a replay buffer shares, each as the body of a check.

The agent's own settings must leave its buffer far from full, and its updates unweighted.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from bellmark.kit.failure import Failure
from bellmark.kit.stats import expect_frequencies
from bellmark.kit.student import Student
from bellmark.kit.values import show, show_named

from . import agents
from .arena import Agent, Arena
from .compare import expect_table, is_greedy, not_greedy
from .inputs import mild_reward, mild_table
from .seeds import expect_seeded, seeded_runs
from .worlds import Episode, Move, bandit, finish, scripted

TINY_ALPHA = 1e-7  # errors, and so priorities, all but keep still


def replay_counts(
    student: Student,
    agent: Agent,
    paths: Sequence[Sequence[int]],
    rewards: Sequence[float] = (),
    **settings: Any,
) -> list[Counter[int]]:
    """For each real step, how often each state was then replayed. A path is one episode's states.

    Leaving s pays `rewards[s]`, or 1. At gamma 0 each update closes the same share of the gap.
    """
    end = max(map(max, paths)) + 1
    pays = rewards or [1.0] * end
    episodes: list[Episode] = []
    for path in paths:
        moves = [Move(s_next, pays[s]) for s, s_next in pairwise(path)]
        episodes.append((path[0], [*moves, finish(end, pays[path[-1]])]))
    q = np.zeros((end + 1, 1))
    arena = agent.play(
        student, scripted(q.shape, episodes), q, **settings, alpha=TINY_ALPHA, gamma=0.0
    )
    found = []
    for step, after in zip(arena.steps, arena.tables_after(), strict=True):
        counts: Counter[int] = Counter()
        for s in np.flatnonzero(after != step.q).tolist():
            old, new = step.q.item(s), after.item(s)
            closed = (new - old) / (pays[s] - old) if s < end and old < pays[s] else math.nan
            times = math.log1p(-closed) / math.log1p(-TINY_ALPHA) if 0 < closed < 1 else 0.5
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


def replayed_ages(student: Student, agent: Agent, capacity: int, draws: int) -> Counter[int]:
    """How many steps ago the replayed transitions were made, once the buffer has been full."""
    path = range(capacity + 10)
    steps = replay_counts(student, agent, [path], capacity=capacity, replay_steps=draws // 10)
    return Counter(t - s for t in path[capacity:] for s in steps[t].elements())


def check_capacity(student: Student, agent: Agent) -> None:
    """For an agent that draws uniformly."""
    capacity = student.random.randint(2, 4)
    expect_shares(
        replayed_ages(student, agent, capacity, 150),
        dict.fromkeys(range(capacity), 1 / capacity),
        "Transitions of each age (0 is the step just taken)",
        f"capacity = {capacity}, replay_steps = 15, and a new state on every step",
    )


def check_replay_steps(student: Student, agent: Agent) -> None:
    counts = 1, student.random.randint(2, 5), 0
    agents.check_forced_updates(student, agent, "replay_steps", counts)


def settled_chain(student: Student, agent: Agent, rewards: Sequence[float]) -> Arena:
    """Two steps. At alpha 1, 45 uniform draws settle both, but for a chance of 2e-12."""
    world = scripted((3, 1), [(0, [Move(1, rewards[0]), finish(2, rewards[1])])])
    return agent.play(student, world, np.zeros((3, 1)), replay_steps=45, alpha=1.0, gamma=0.5)


def check_news_travels_back(student: Student, agent: Agent) -> None:
    """For an agent that draws uniformly."""
    first, last = mild_reward(student.random), mild_reward(student.random)
    expect_table(
        student,
        settled_chain(student, agent, [first, last]).q,
        np.array([[first + 0.5 * last], [last], [0.0]]),
        f"State 0 led to 1 for {show(first)}, and 1 terminated for {show(last)}. Replaying both, "
        "each with its own flag and the latest q, should settle their values.",
    )


def stale_choices(student: Student, agent: Agent, row: Sequence[float]) -> list[Failure]:
    """Replay soon drops each action taken far below the others, so the best keeps changing."""
    q = np.array([row, [0.0] * len(row)])
    world = bandit([a + 1.0 for a in range(len(row))], episodes=1, length=len(row))
    arena = agent.play(student, world, q, replay_steps=4, gamma=0.0, epsilon=0.0)
    return [not_greedy(step, step.q[0]) for step in arena.steps if not is_greedy(step.q[0], step.a)]


def check_choices(student: Student, agent: Agent) -> None:
    row = (mild_table(student.random, (1, 6))[0] + 100).tolist()
    if failures := stale_choices(student, agent, row):
        raise failures[0]
    agents.check_exploration(student, agent)


def seeded_tables(student: Student, agent: Agent) -> list[Any]:
    """The values left by one seed, that seed again, and another. Only replay draws matter."""
    world = scripted((2, 1), [(0, [*(Move(0, k + 1.0) for k in range(20)), finish(1, 1.0)])])
    arenas = seeded_runs(student, lambda rng: agent.play(student, world, np.zeros((2, 1)), rng=rng))
    return [[table.item(0) for table in arena.tables_after()] for arena in arenas]


def check_same_seed(student: Student, agent: Agent) -> None:
    agents.check_same_seed(student, agent)
    expect_seeded(seeded_tables(student, agent), "draws")
