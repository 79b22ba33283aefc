"""Probes that suit every agent. Correct code gives one outcome, however it draws."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from bellmark.kit.failure import Failure
from bellmark.kit.hints import about
from bellmark.kit.student import Student

from .agents import choices, trace
from .arena import Agent, Arena
from .worlds import Episode, Move, bandit, finish, scripted


@contextmanager
def until_a_rule_is_broken() -> Iterator[None]:
    """Code that breaks a rule of the environment is stopped there: what it did is the evidence."""
    try:
        yield
    except Failure as failure:
        if failure.kind != "wrong":
            raise


def attempt(student: Student, agent: Agent, arena: Arena, **settings: Any) -> Arena:
    with until_a_rule_is_broken():
        agent.play_in(student, arena, **settings)
    return arena


def steady(outcomes: list[Any]) -> Any:
    """The outcome of repeated runs, unless a mistake has made it depend on the draws."""
    return outcomes[0] if outcomes.count(outcomes[0]) == len(outcomes) else "varies"


def final_values(
    student: Student, agent: Agent, q: list[float], episodes: list[Episode], **settings: Any
) -> list[float]:
    """The table after scripted episodes with one action, which leaves nothing to choose."""
    arena = Arena(scripted((len(q), 1), episodes), np.array(q)[:, None].copy())
    return list(attempt(student, agent, arena, **settings).q[:, 0])


def calls_made(student: Student, agent: Agent) -> list[Any]:
    """The calls to the environment, for each way to end and for 0, 1 and 3 episodes."""
    ends = [Move(1, 1.0, True, False), Move(1, 1.0, False, True), finish(1, 1.0)]
    scripts = [[(0, [Move(0, 1.0), end])] for end in ends]
    scripts += [[], [(0, [Move(0, 0.0), Move(0, 1.0), Move(0, -1.0), ends[2]])] * 3]
    arenas = [Arena(scripted((2, 1), episodes), np.zeros((2, 1))) for episodes in scripts]
    return [" ".join(attempt(student, agent, arena).calls) for arena in arenas]


def endings(student: Student, agent: Agent) -> list[Any]:
    flags = [(True, False), (False, True), (True, True)]
    scripts: list[list[Episode]] = [[(0, [Move(1, 1.5, *pair)])] for pair in flags]
    return [final_values(student, agent, [2.0, 7.0], script) for script in scripts]


def long_episode(student: Student, agent: Agent) -> int:
    world = scripted((2, 1), [(0, [Move(0, 0.0)] * 1010 + [finish(1, 0.0)])])
    return len(attempt(student, agent, Arena(world, np.zeros((2, 1))), gamma=0.0).steps)


def greedy_run(student: Student, agent: Agent, **settings: Any) -> list[Any]:
    """Actions and values when each update changes the best action, and if `q` is kept current."""
    q = np.array([[3.0, 1.0, 4.0, 2.0], [0.0] * 4])
    arena = Arena(bandit([-10.0, -20.0, -30.0, -40.0], episodes=1, length=4), q)
    steps = attempt(student, agent, arena, **settings, epsilon=0.0).steps
    return [[step.a for step in steps], q.tolist(), bool((steps[-1].q != arena.first_q).any())]


def exploration(student: Student, agent: Agent) -> list[Any]:
    """How often the best action is taken: early and late, first in an episode, and on ties."""

    def share(actions: list[int], a: int, within: float = 0.2) -> dict[str, float]:
        return about(actions.count(a) / len(actions), within)

    many = choices(student, agent, [0.0] + [-1.0] * 49, 1.0, episodes=150, length=2).steps
    two = choices(student, agent, [0.0, -1.0], 1.0, episodes=2, length=150).steps
    some = choices(student, agent, [0.0] + [-1.0] * 9, 0.2, episodes=2, length=150).steps
    tied = choices(student, agent, [-1.0, 0.0, 0.0], 0.0, episodes=2, length=20).steps
    return [
        share([step.a for step in many[:40]], 0, 0.3),
        share([step.a for step in many[-100:]], 0),
        share([step.a for step in many[::2]], 0),
        share([step.a for step in two], 0),
        share([step.a for step in some], 0),
        sorted({step.a for step in tied}),
    ]


def ties(student: Student, agent: Agent) -> list[list[int]]:
    """The greedy choices when every action ties, and when two are close but do not tie."""
    rows = [[0.0, 0.0], [-(2.0**-60), 0.0]]
    runs = [choices(student, agent, row, 0.0, episodes=2, length=20) for row in rows]
    return [sorted({step.a for step in run.steps}) for run in runs]


def next_values(student: Student, agent: Agent, **settings: Any) -> list[Any]:
    """What a step learns, greedy or exploring, when the next state's best action is another."""
    count = 30
    episodes: list[Episode] = [
        (2 * k, [Move(2 * k + 1, 2.0), finish(2 * count, 0.0)]) for k in range(count)
    ]
    seen = []
    for epsilon in (0.0, 1.0):
        q = np.array([[5.0, 1.0], [3.0, 8.0]] * count + [[0.0, 0.0]])
        arena = Arena(scripted(q.shape, episodes), q)
        # With alpha 1, it makes no difference whether planning happens to repeat the update.
        attempt(student, agent, arena, **settings, alpha=1.0, epsilon=epsilon)
        firsts = list(zip(arena.steps, arena.tables_after(), strict=True))[::2]
        seen.append(sorted({round(float(after[step.s, step.a]), 9) for step, after in firsts}))
    return seen


def repeatability(student: Student, agent: Agent) -> list[bool]:
    """Do equal seeds give equal runs, and do different seeds give different ones?"""
    runs = [trace(student, agent, *seeds, 0.6) for seeds in [(1, 1), (1, 2), (2, 1)]]
    return [runs[0] == runs[1], runs[0] == runs[2]]


def conduct(student: Student, agent: Agent) -> list[Any]:
    """How the agent starts and ends episodes."""
    return [calls_made(student, agent), endings(student, agent), long_episode(student, agent)]


def action_choices(student: Student, agent: Agent, **greedy_settings: Any) -> list[Any]:
    greedy = steady([greedy_run(student, agent, **greedy_settings) for _ in range(4)])
    others = (exploration, ties, repeatability)
    return [greedy, *(probe(student, agent) for probe in others)]
