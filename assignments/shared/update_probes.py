"""Probes of what an agent learns from a step, whether it calls an update or writes its own."""

from collections.abc import Iterator

import numpy as np

from bellmark.checks import Failure, Student

from .arena import Agent, Arena
from .attempts import after_first_step, attempt
from .episode_probes import future_after_teaching
from .runs import changes
from .trials import ALPHA, Trial
from .update_hints import update_hints
from .worlds import Episode, Move, finish, scripted


def walk(student: Student, agent: Agent, length: int) -> Arena:
    """One episode through states 1 to `length`. State 0 and the last state are never visited."""
    q = np.ones((length + 3, 8))
    q[length + 1] = 0
    moves = [*(Move(s, 5.0) for s in range(2, length + 1)), finish(length + 1, 5.0)]
    world = scripted(q.shape, [(1, moves), (1, [finish(length + 1, 5.0)])])
    arena = Arena(world, q)
    attempt(student, agent, arena, episodes=1)
    return arena if arena.steps else attempt(student, agent, Arena(world, q))  # one too few


def starting_values_lost() -> str:
    return "clears-the-table"


def rows_that_learn(student: Student, agent: Agent) -> Iterator[str]:
    arena = walk(student, agent, 12)
    before = arena.first_q
    if (arena.steps[0].q[-1] != before[-1]).all():
        before = arena.steps[0].q
        yield starting_values_lost()
    if len(arena.steps) < 12:
        return
    if all(np.array_equal(step.q, before) for step in arena.steps):
        yield from late_learning_hints(student, agent)
        return
    changed = set(np.flatnonzero((arena.q != before).any(axis=1)).tolist())
    if 0 in changed and 1 not in changed:
        yield "ignores-start-state"
    elif 1 not in changed and (arena.tables_after()[0][2] != before[2]).any():
        yield "updates-wrong-row"
    if changed in ({0}, {1}):
        yield "state-not-advanced"
    if (arena.tables_after()[0][1] != before[1]).all():
        yield "updates-whole-row"


def late_learning_hints(student: Student, agent: Agent) -> Iterator[str]:
    arena = walk(student, agent, 300)  # long enough for code that waits for a batch
    before = arena.steps[0].q
    if np.array_equal(arena.q, before):
        yield "learns-on-a-copy"
    else:
        yield "updates-late"


def first_update(student: Student, agent: Agent) -> Iterator[str]:
    """The first step of a run, when the agent has nothing else to learn from."""
    alpha = agent.those_it_takes(alpha=ALPHA)

    def update(trial: Trial) -> tuple[float, int]:
        moves = [Move(1, trial.r, trial.terminated, trial.terminated)]
        if not trial.terminated:
            moves.append(finish(2, max(trial.next_row)))  # it leaves the best next value as it is
        q = trial.table()
        arena = Arena(scripted(q.shape, [(0, moves)]), q)
        epsilon = float(trial.exploring and not agent.on_policy)
        settings = (
            agent.one_update | alpha | agent.those_it_takes(gamma=trial.gamma, epsilon=epsilon)
        )
        after = after_first_step(attempt(student, agent, arena, **settings))
        if (arena.steps[0].q[1] != trial.next_row).any():
            raise Failure("The table was overwritten, so the trial says nothing.")
        a = arena.steps[0].a
        # Code that updates each of several tables may still move each by the right amount.
        updated = {entry.partition("[")[0] for entry in changes(arena)[0]}
        share = min(1, agent.layout.share * max(1, len(updated)))
        return trial.old + (float(after[0, a]) - trial.old) / share, a

    for hint in update_hints(update, alpha.get("alpha"), exact=agent.tolerance < 1e-7):
        if hint == "next-state-ignored" and future_after_teaching(student, agent, (False, False)):
            yield starting_values_lost()  # the next state counts once its value has been learned
            return
        yield hint


def self_loop(student: Student, agent: Agent) -> Iterator[str]:
    """With gamma 0, it should make no difference which state a step leads to."""

    def learned(s_next: int) -> float:
        world = scripted((2, 1), [(0, [Move(s_next, 3.0, truncated=True)])])
        arena = attempt(
            student, agent, Arena(world, np.ones((2, 1))), **agent.one_update, gamma=0.0
        )
        return float(after_first_step(arena)[0, 0])

    moving = learned(1)
    if moving > 1 >= learned(0):  # only the direction counts, since planning may repeat a loop
        yield "self-loop"


def steady_alpha(student: Student, agent: Agent) -> Iterator[str]:
    """The same step from two states: one at once, and one after many steps that teach nothing."""
    idle: list[Episode] = [(1, [finish(2, 0.0)])] * 101
    episodes: list[Episode] = [(0, [finish(2, 1.0)]), *idle, (1, [finish(2, 1.0)]), idle[0]]
    arena = Arena(scripted((3, 1), episodes), np.zeros((3, 1)))
    tables = attempt(student, agent, arena, **agent.one_update).tables_after()
    early, waited, late = tables[0], tables[len(idle)], tables[len(idle) + 1]
    if np.array_equal(early, waited) and abs(early[0, 0]) > abs(late[1, 0]) > 0:
        yield "decays-alpha"
