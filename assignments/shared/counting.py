"""Counting an agent's updates from the changes in its table, for probes.

With a tiny alpha, `q` all but keeps still, so every update of an entry moves it by the same
amount. The change over one step then says how many updates the entry got. gamma is just as tiny,
so the count holds whatever is wrong with the future, and even if the two are swapped.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bellmark.checks import Student

from .arena import Agent, Arena
from .attempts import attempt
from .observing import near, unless_it_raises
from .worlds import Episode, Move, finish, scripted

TINY = 1e-7
STILL = 0.01  # of one update: an entry that moves less has not been updated
TOO_MANY = 1e4  # updates: an entry that moves this far was not moved by alpha
Paths = Sequence[Sequence[int]]  # for each episode, the states that it goes through


def along(paths: Paths, rewards: Sequence[float] = ()) -> tuple[list[Episode], int]:
    """Episodes in which leaving s pays `rewards[s]`, or 1, and the state in which they end."""
    end = max(map(max, paths)) + 1
    pays = rewards or [1.0] * end
    episodes: list[Episode] = []
    for path in paths:
        moves = [Move(s_next, pays[s]) for s, s_next in pairwise(path)]
        episodes.append((path[0], [*moves, finish(end, pays[path[-1]])]))
    return episodes, end


def setting_of(agent: Agent) -> str:
    """The setting that counts the agent's updates from memory."""
    return "replay_steps" if agent.takes("replay_steps") else "planning_steps"


def changes(
    student: Student, agent: Agent, episodes: list[Episode], q: Any, **settings: Any
) -> NDArray[np.float64]:
    """By step, state and action: how far the entry moved, in multiples of alpha.

    Unless `settings` has an rng, every run draws the same numbers.
    """
    table = np.array(q, dtype=float)
    settings = {"alpha": TINY, "gamma": TINY, "epsilon": 0.0} | settings
    settings.setdefault("rng", np.random.default_rng(0))
    arena = attempt(student, agent, Arena(scripted(table.shape, episodes), table), **settings)
    moved = np.array(arena.tables_after()) - np.array([step.q for step in arena.steps])
    return np.asarray(moved / settings["alpha"], dtype=np.float64)


def updates(
    student: Student, agent: Agent, paths: Paths, rewards: Sequence[float] = (), **settings: Any
) -> NDArray[np.float64]:
    """By step and state, with one action: the number of updates, each counted by its weight."""
    episodes, end = along(paths, rewards)
    moved = changes(student, agent, episodes, np.zeros((end + 1, 1)), **settings)
    return np.asarray(np.abs(moved[:, :end, 0] / np.array(rewards or [1.0] * end)))


def whole_updates(
    student: Student, agent: Agent, paths: Paths, **settings: Any
) -> NDArray[np.int64]:
    """The same in whole numbers. The probe ends here if they cannot be counted."""
    found = updates(student, agent, paths, **settings)
    countable = np.allclose(found, found.round(), rtol=0, atol=0.05) and found.max() < TOO_MANY
    if not countable or len(found) < sum(map(len, paths)):
        raise student.failure("The changes in q are not those of a number of TD updates.")
    return found.round().astype(np.int64)


def saves_up_its_updates(student: Student, agent: Agent) -> bool:
    """Does the table change only as the call returns, whether after one episode or after two?"""
    runs = (updates(student, agent, [range(14)] * episodes) for episodes in (1, 2))
    return all(found[-1].any() and not found[:-1].any() for found in runs)


def always_plans(student: Student, agent: Agent) -> bool:
    """Are earlier steps used again even with no planning steps? Then no update is seen alone."""
    found = whole_updates(student, agent, [range(14)], planning_steps=0)
    return bool(np.tril(found, -1).any())


def loses_its_state(student: Student, agent: Agent, from_step: int = 0) -> bool:
    """Does the agent act as if it were in the wrong state, but only if it updates from memory?"""
    episodes, end = along([range(8)])

    def actions(count: int, seed: int = 0) -> list[int]:
        arena = Arena(scripted((end + 1, end + 1), episodes), 100 * np.eye(end + 1))
        settings = {setting_of(agent): count, "alpha": TINY, "gamma": TINY, "epsilon": 0.0}
        attempt(student, agent, arena, **settings, rng=np.random.default_rng(seed))
        return [step.a for step in arena.steps]

    def strays(seed: int) -> bool:
        """In state s, the best action is s."""
        return any(a != s for s, a in enumerate(actions(3, seed)) if s >= from_step)

    # With a floor under its epsilon, an agent strays in some runs by chance.
    return all(map(strays, range(4))) and actions(0) == list(range(end))


def loses_its_flags(student: Student, agent: Agent) -> bool:
    """Does it end episodes at the wrong time, but only if it updates from memory?"""

    episodes = 8

    def calls(count: int) -> list[str]:
        moves = [Move(0, 1.0), Move(1, 1.0), Move(2, 1.0, terminated=True)]
        arena = Arena(scripted((3, 1), [(0, moves)] * episodes), np.zeros((3, 1)))
        return attempt(student, agent, arena, **{setting_of(agent): count}, epsilon=0.0).calls

    return calls(3).count("step") != calls(0).count("step") == 3 * episodes


def borrows_from_the_real_step(student: Student, agent: Agent) -> bool:
    """Does an earlier step, when it is used again, take a field from the real step just made?

    The step from state 1 pays nothing and has no future, so nothing should ever move its entry.
    The other step starts an episode, so no trace leads back from it, and its state is never lost.
    """
    q = [[0], [0], [0], [8], [0]]  # only state 3 is worth anything

    def moves(first: list[Move], other: list[Move], count: int = 24) -> bool:
        episodes: list[Episode] = [(1, first), (0, other)] * (1 + agent.warm_up // 2)
        found = changes(student, agent, episodes, q, gamma=0.5, **{setting_of(agent): count})
        # At its own steps it would also move if every update went to the real step's entry.
        of_the_other = np.arange(len(found)) % len(first + other) >= len(first)
        return bool(STILL < np.abs(found[of_the_other, 1]).max(initial=0) < TOO_MANY)

    plain, ended = [Move(2, 0.0), finish(4, 0.0)], [finish(4, 0.0)]
    fields = [  # the first step, another that differs in the field, and a control that does not
        ([finish(3, 0.0)], plain, ended),
        (plain, [Move(2, 4.0), *ended], plain),
        (plain, [Move(3, 0.0), *ended], plain),
    ]
    return any(
        moves(first, other)
        and not moves(first, control)
        and not unless_it_raises(moves, first, other, count=0)
        for first, other, control in fields
    )


def takes_the_reward_for_a_state(student: Student, agent: Agent) -> bool:
    """A step to state 1 pays 2, as an integer. Does the row of state 2 make a difference?"""

    def moved(q: list[float]) -> float:
        episodes: list[Episode] = [(0, [Move(1, 2), finish(3, 3)])]
        table = np.array(q)[:, None]
        return float(changes(student, agent, episodes, table, gamma=0.5)[0, 0, 0])

    plain = moved([0, 0, 0, 0])
    return abs(moved([0, 0, 8, 0]) - plain) > STILL > abs(moved([0, 0, 0, 8]) - plain)


def first_count_is_wrong(student: Student, agent: Agent, right: int, **settings: Any) -> bool:
    """Is it really the number of the first step's updates that is wrong, and not their size?

    At a large alpha the two differ: each update closes a share of the gap that is left. The table
    has one entry, so no update can go unseen to a pair that was never tried.
    """

    def moved(**more: Any) -> float:
        episodes: list[Episode] = [(0, [Move(0, 1.0), finish(0, 1.0)])]
        return abs(float(changes(student, agent, episodes, [[0]], **settings, **more)[0, 0, 0]))

    count, closed = round(moved()), 0.125 * moved(alpha=0.125)
    return count != right and near(closed, 1 - 0.875**count)


def after_a_loop(student: Student, agent: Agent, steps: int, **settings: Any) -> float:
    """The entry of a state that has led to itself so many times."""
    episodes, _ = along([[0] * (steps + 1)])
    arena = Arena(scripted((2, 1), episodes), np.array([[8.0], [0.0]]))
    attempt(student, agent, arena, alpha=0.25, gamma=0.5, **settings)
    return float(arena.steps[steps].q[0, 0])
