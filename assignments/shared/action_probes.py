"""Probes of how an agent chooses its actions, whether it calls epsilon_greedy or not."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from bellmark.checks import Failure, Student

from . import runs
from .arena import Agent, Arena
from .attempts import attempt
from .choice_hints import (
    BEST,
    FEW,
    MOST,
    ROW,
    Picks,
    exploration_hints,
    explores_by_noise,
    favourite,
    greedy_hints,
)
from .random_hints import global_random_hints
from .worlds import Move, bandit, corridor, finish, new_states, scripted


class TableOverwritten(Failure):
    """The agent replaces its starting values, so its choices say nothing about them."""


def picks_of(student: Student, agent: Agent, *, in_one_episode: bool = False) -> Picks:
    """Each choice starts an episode, unless the code stops before it has played enough of them."""
    worlds = [corridor] if in_one_episode else [new_states, corridor]

    def picks(row: Sequence[float], epsilon: float, times: int) -> list[int]:
        count = times + 1  # one to spare, for code that plays too few
        settings = agent.one_update | {"gamma": 0.0, "epsilon": epsilon}
        for world in worlds:
            arena = Arena(world(row, count), np.array([row] * count + [[0.0] * len(row)]))
            steps = attempt(student, agent, arena, **settings).steps
            if len(steps) >= times:
                if any(row) and (steps[0].q[times] != row).any():
                    raise TableOverwritten("The table was overwritten.")
                return [step.a for step in steps[:times]]
        raise Failure("Too few steps were taken.")

    return picks


def greedy_choices(student: Student, agent: Agent) -> Iterator[str]:
    picks = picks_of(student, agent)
    try:
        for hint in greedy_hints(picks):
            yield from why_values_are_ignored(student, agent) if hint == "ignores-q" else [hint]
    except TableOverwritten:
        if set(picks([0.0] * 8, 0.0, FEW)) == {0}:
            yield "first-of-ties"


def why_values_are_ignored(student: Student, agent: Agent) -> Iterator[str]:
    """For code whose first choice in an episode does not follow the table that it was given."""
    later = picks_of(student, agent, in_one_episode=True)
    if favourite(later(ROW, 0.0, FEW)) == BEST:
        yield "stale-choice"
        yield from greedy_hints(later)
    elif prefers_what_paid(student, agent):
        yield "stale-choice" if counts_the_given_future(student, agent) else "clears-the-table"
    else:
        yield "ignores-q"


def counts_the_given_future(student: Student, agent: Agent) -> bool:
    """What the first step teaches depends on the value that the next state came with."""
    world = scripted((3, 1), [(0, [Move(1, 1.0), finish(2, 0.0)])])
    low, high = (
        attempt(student, agent, Arena(world, np.array([[0], [value], [0]])), **agent.one_update).q
        for value in (0.0, 8.0)
    )
    return bool(low[0, 0] != high[0, 0])


def prefers_what_paid(student: Student, agent: Agent) -> bool:
    """Only one action pays, and the agent comes to take it, wherever it keeps what it learns."""
    rewards = [-1.0, -1.0, 1.0, -1.0]
    arena = Arena(bandit(rewards, 2 * FEW, length=1), np.zeros((2, 4)))
    steps = attempt(student, agent, arena, **agent.one_update, epsilon=0.0).steps
    later = [step.a for step in steps[FEW:]]
    return bool(later) and favourite(later) == rewards.index(max(rewards))


def fresh_choices(student: Student, agent: Agent) -> Iterator[str]:
    """Each update drops the action taken far below the others, so the best keeps changing."""
    if agent.on_policy:
        return
    row = [103.0, 101.0, 107.0, 104.0, 108.0, 102.0, 106.0, 105.0]
    arena = Arena(bandit([-900.0] * 8, episodes=1, length=10), np.array([row, [0.0] * 8]))
    steps = attempt(student, agent, arena, **agent.one_update, gamma=0.0, epsilon=0.0).steps
    tables = [step.q for step in steps]
    if agent.may_update_early and steps and (tables[0] != arena.first_q).any():
        tables = [arena.first_q, *tables]
    best = [table[0].argmax() for table in tables]
    # The steps at which the best action had just changed, and whether the old one was taken.
    stale = [steps[k].a == best[k - 1] for k in range(1, len(steps)) if best[k] != best[k - 1]]
    if len(stale) >= len(row) / 2 and sum(stale) >= MOST * len(stale):
        yield "chooses-too-early"


def one_choice_an_episode(student: Student, agent: Agent) -> Iterator[str]:
    """Every action ties and nothing pays, so no action is a better guess than another."""
    length = 6
    arena = Arena(bandit([0.0] * 8, episodes=8, length=length), np.zeros((2, 8)))
    steps = attempt(student, agent, arena, **agent.one_update, epsilon=1.0).steps
    repeats = [step.a == steps[k - 1].a for k, step in enumerate(steps) if step.t]
    if len(repeats) > 3 * length and all(repeats) and len({step.a for step in steps}) > 2:
        yield "chooses-once"


def exploration(student: Student, agent: Agent) -> Iterator[str]:
    picks, arena = picks_of(student, agent), runs.many_episodes()
    with suppress(TableOverwritten):
        if explores_by_noise(picks):
            yield "explores-by-noise"
            return
    # A table that learns its best action also takes it more often later, so this one must not.
    frozen = agent.those_it_takes(alpha=0.0)
    steps = attempt(student, agent, arena, **runs.always_exploring(agent), **frozen).steps
    still = len(steps) > 1 and np.array_equal(steps[0].q, steps[-1].q)
    best = steps[0].q[0].argmax()  # not action 0, in code that starts from random values
    greedy = [step.a == best for step in steps]
    decays = still and (
        runs.explores_less_later(greedy, 1 / arena.q.shape[1])
        or (favourite([step.a for step in steps]) == best and explores_at_first(student, agent))
    )
    if decays:
        yield "decays-epsilon"
    try:
        yield from exploration_hints(picks, 0, steady=still and not decays)
    except TableOverwritten:
        if still and all(greedy):
            yield "never-explores"


def explores_at_first(student: Student, agent: Agent) -> bool:
    """A quick decay is over within a few steps, so this takes the first step of many runs."""
    settings, greedy = runs.always_exploring(agent), 0
    for seed in range(FEW):
        arena = runs.many_episodes(episodes=1, space_seed=seed)
        attempt(student, agent, arena, **settings, rng=np.random.default_rng(seed))
        greedy += arena.steps[0].a == arena.steps[0].q[0].argmax()
    return bool(greedy < (1 - MOST) * FEW)


def randomness(student: Student, agent: Agent) -> Iterator[str]:
    def trace(seed: int, space_seed: int) -> tuple[list[int], Any]:
        arena, rng = runs.ties_then_rewards(space_seed), np.random.default_rng(seed)
        attempt(student, agent, arena, **agent.those_it_takes(epsilon=0.5), rng=rng)
        return [step.a for step in arena.steps], arena.q.tobytes()

    try:
        first = trace(1, 1)
    except Failure as failure:  # what it drew from before it crashed is still known
        if failure.kind == "raised":
            yield from global_random_hints(student)
        raise
    hints = list(global_random_hints(student))
    yield from hints
    if first == trace(1, 2):
        if not hints and len(set(first[0][: runs.TIES])) > 2 and first[0] == trace(2, 1)[0]:
            yield "fixed-seed"
    elif first == trace(1, 1):
        yield "action-space-sample"
    else:
        yield "own-generator"
