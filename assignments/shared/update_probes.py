"""Probes of what an agent learns from a step, whether it calls an update or writes its own."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from bellmark.checks import Failure, Student
from rl_lab import QTable

from .arena import Agent, Arena
from .attempts import after_first_step, attempt, updates_outside_the_loop, walk
from .counting import along
from .episode_probes import FORTUNE, LARGE, future_after_teaching
from .runs import changes
from .trials import ALPHA, Trial
from .update_hints import update_hints
from .worlds import Episode, Move, finish, scripted


def rows_that_learn(student: Student, agent: Agent) -> Iterator[str]:
    length = 12
    arena = walk(student, agent, length)
    if not arena.steps:
        return
    before = arena.first_q
    if cleared := (arena.steps[0].q[-1] != before[-1]).all():
        before = arena.steps[0].q
        yield "clears-the-table"
    if len(arena.steps) < length:
        return
    if all(np.array_equal(step.q, before) for step in arena.steps):
        yield why_nothing_changes(student, agent)
        return
    changed = set(np.flatnonzero((arena.q != before).any(axis=1)).tolist())
    after_one_step = arena.tables_after()[0]
    if cleared and agent.may_update_early:
        changed.add(1)  # the first update may have been made before the new table was seen
    if 0 in changed and 1 not in changed:
        yield "ignores-start-state"
    elif 1 not in changed and (after_one_step[2] != before[2]).any():
        yield "updates-wrong-row"
    if changed in ({0}, {1}):
        yield "state-not-advanced"
    # Zeros are no update: they come from code that copies back a row of a table of its own.
    if (after_one_step[1] != before[1]).all() and after_one_step[1].all():
        yield "updates-whole-row"


def earlier_states(student: Student, agent: Agent) -> Iterator[str]:
    """A corridor leads to state 1, as state 0 did in the episode before. Then state 1 pays.

    Planning would treat both ways in alike. A trace or an n-step return favours the one just
    walked, and reaches the same way back however long the corridor is.
    """
    settings = agent.one_update | agent.those_it_takes(planning_steps=0, theta=FORTUNE)

    def learned(length: int, r: float) -> QTable:
        end = length + 3
        corridor = [Move(s, 0.0) for s in range(length + 1, 0, -1)]
        episodes: list[Episode] = [
            (0, [Move(1, 0.0), finish(end, 0.0)]),
            (length + 2, [*corridor, Move(end, r), finish(end, 0.0)]),
            (end, [finish(end, 0.0)]),  # for code that plays one too few
        ]
        arena = Arena(scripted((end + 1, 1), episodes), np.zeros((end + 1, 1)))
        tables, paid = attempt(student, agent, arena, **settings).tables_after(), length + 3
        if len(tables) <= paid:  # it stopped before the step that pays
            return np.zeros(end + 1)
        return np.asarray(tables[paid] - arena.steps[paid].q)[:, 0]

    reached = np.ones(6, dtype=bool)  # by the number of steps back
    for length in range(6, 14):
        gain = np.abs(learned(length, 1.0) - learned(length, 0.0))
        reached &= gain[2:8] > 2 * gain[0]
        if not reached.any():
            return
    yield "updates-earlier-states"


def earlier_rewards(student: Student, agent: Agent) -> Iterator[str]:
    """Each step is from a new state, and so should teach that state its own reward and no other."""
    settings = agent.one_update | agent.those_it_takes(gamma=2**-12)

    def learned(rewards: list[float]) -> Any:
        episodes, end = along([range(len(rewards) + 1)], [*rewards, 0.0])
        arena = Arena(scripted((end + 1, 1), episodes), np.zeros((end + 1, 1)))
        tables = attempt(student, agent, arena, **settings).tables_after()
        return np.array([table[s, 0] for s, table in enumerate(tables[: len(rewards)])])

    paid = [0.25, 0.0, 0.5, 0.0]
    gains = learned(paid) - learned([0.0] * len(paid))
    if len(gains) == len(paid) and gains[0] and np.allclose(gains / gains[0], [1, 1, 3, 3], 1e-2):
        yield "sums-the-rewards"


def why_nothing_changes(student: Student, agent: Agent) -> str:
    if updates_outside_the_loop(student, agent):
        return "update-outside-the-loop"
    arena = walk(student, agent, 300)  # long enough for code that waits for a batch
    return "learns-on-a-copy" if np.array_equal(arena.q, arena.steps[0].q) else "updates-late"


def first_update(student: Student, agent: Agent) -> Iterator[str]:
    """The first update of a run, when the agent has nothing else to learn from."""
    if updates_outside_the_loop(student, agent):
        return
    alpha = agent.those_it_takes(alpha=ALPHA)
    tries = deque(range(24))

    def after_the_warm_up(q: QTable, moves: list[Move], **settings: Any) -> tuple[QTable, int]:
        """Repeats the episode, until a seed makes its first step the one just taken and drawn."""
        for _ in range(len(tries)):
            shift: list[Episode] = [(len(moves) - 1, moves[-1:])] * (tries[0] % 2)
            episodes = shift + [(0, moves)] * (agent.warm_up // len(moves) + 2)
            arena = Arena(scripted(q.shape, episodes), q.copy())
            attempt(student, agent, arena, **settings, rng=np.random.default_rng(tries[0]))
            pairs = zip(arena.steps, arena.tables_after(), strict=True)
            step, after = next((x for x in pairs if (x[1] != q).any()), (arena.steps[0], q))
            if not step.s and np.array_equal(after[1:], q[1:]):
                return after, int(np.abs(after[0] - q[0]).argmax())
            tries.rotate(-1)
        raise Failure("No run started with an update of the first step.")

    def update(trial: Trial) -> tuple[float, int]:
        moves = [Move(1, trial.r, trial.terminated, trial.terminated)]
        if not trial.terminated:
            moves.append(finish(2, max(trial.next_row)))  # it leaves the best next value as it is
        q = trial.table()
        epsilon = float(trial.exploring and not agent.on_policy)
        settings = (
            agent.one_update | alpha | agent.those_it_takes(gamma=trial.gamma, epsilon=epsilon)
        )
        if agent.warm_up:
            after, a = after_the_warm_up(q, moves, **settings)
            return float(after[0, a]), a
        arena = Arena(scripted(q.shape, [(0, moves)]), q)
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
            yield "clears-the-table"  # the next state counts once its value has been learned
            return
        is_about_alpha = hint in ("alpha-ignored", "wrong-step-size")
        if not (is_about_alpha and any(steady_alpha(student, agent))):  # a decay is the cause
            yield hint


def self_loop(student: Student, agent: Agent) -> Iterator[str]:
    """With gamma 0, it should make no difference which state a step leads to.

    The episode goes on after that step, so that a mistake at its end is not taken for this one.
    """

    def learned(s_next: int) -> float:
        world = scripted((3, 1), [(0, [Move(s_next, 3.0), finish(2, 3.0)])])
        arena = attempt(
            student, agent, Arena(world, np.ones((3, 1))), **agent.one_update, gamma=0.0
        )
        return float(arena.tables_after()[0][0, 0])

    moving = learned(1)
    if moving > 1 >= learned(0):  # only the direction counts, since planning may repeat a loop
        yield "self-loop"


def latest_values(student: Student, agent: Agent) -> Iterator[str]:
    """A value that the last step taught should count just as if the run had started with it."""
    if agent.layout.share < 1:  # a second table would blur this
        return
    teach, use = Move(0, FORTUNE), [Move(1, 1.0), finish(2, 0.0)]
    run = Arena(scripted((3, 1), [(1, [teach, *use])]), np.zeros((3, 1)))
    if len(attempt(student, agent, run, **agent.one_update).steps) == 3:
        taught, used = run.steps[1].q, run.steps[2].q
        control = Arena(scripted((3, 1), [(0, use)]), taught.copy())
        attempt(student, agent, control, **agent.one_update)
        if 0 < abs(used[0, 0]) < LARGE < abs(after_first_step(control)[0, 0]):
            yield "frozen-target"


def steady_alpha(student: Student, agent: Agent) -> Iterator[str]:
    """The same step from two states: one at once, and one after many steps that teach nothing."""
    # It is not its episode's last step, from which some code learns nothing.
    paid, unpaid = ([Move(2, r), finish(3, 0.0)] for r in (1.0, 0.0))
    idle: list[Episode] = [(1, unpaid)] * 101
    episodes: list[Episode] = [(0, paid), *idle, (1, paid), idle[0]]
    arena = Arena(scripted((4, 1), episodes), np.zeros((4, 1)))
    tables = attempt(student, agent, arena, **agent.one_update).tables_after()[1::2]
    if len(tables) < len(episodes) - 1:  # the last episode is for code that plays one too few
        return
    early, waited, late = tables[0], tables[len(idle)], tables[len(idle) + 1]
    if np.array_equal(early, waited) and abs(early[0, 0]) > abs(late[1, 0]) > 0:
        yield "decays-alpha"
