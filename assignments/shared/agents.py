"""The rules that every agent shares, each written once as the body of a check."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from bellmark.kit.failure import Failure
from bellmark.kit.stats import expect_frequencies
from bellmark.kit.student import Student
from bellmark.kit.values import show, show_named
from rl_lab import timed_marshmallows

from .arena import Agent, Arena, Step
from .compare import expect_reference_run, not_greedy
from .inputs import fraction, mild_reward, mild_table
from .worlds import Move, bandit, finish, sampled, scripted


def varied(student: Student, agent: Agent) -> dict[str, Any]:
    """New values for whichever of alpha and gamma the agent takes."""
    return {name: fraction(student.random) for name in ("alpha", "gamma") if name in agent.settings}


def check_episodes(student: Student, agent: Agent) -> None:
    """Exactly the episodes asked for, one plain reset each."""
    for count in (1, student.random.randint(3, 6), 0):
        lengths = [student.random.randint(0, 3) for _ in range(count)]
        episodes = [
            (0, [Move(0, 1.0)] * length + [Move(0, 3.0), finish(1, 2.0)]) for length in lengths
        ]
        arena = Arena(scripted((2, 2), episodes), np.zeros((2, 2)), strict=True)
        agent.play_in(student, arena)
        if arena.q.any() != bool(count):
            raise Failure(
                "An agent learns from its steps, in the table it was given, and from nothing else.",
                Given=f"a table of zeros, episodes = {count}, and a reward on every step",
                Yours=f"q = {show(arena.q)}",
            )


def check_ending(student: Student, agent: Agent, *, terminated: bool, truncated: bool) -> None:
    """One step that ends the episode, into a state whose row is not zero. Then once more."""
    move = Move(1, mild_reward(student.random), terminated, truncated)
    world = scripted((2, 1), [(0, [move])] * 2)
    arena = agent.play(student, world, mild_table(student.random, (2, 1)), **varied(student, agent))
    expect_reference_run(student, agent, arena, f"{terminated=}, {truncated=}")


def check_endings(student: Student, agent: Agent) -> None:
    for terminated, truncated in [(True, False), (False, True), (True, True)]:
        check_ending(student, agent, terminated=terminated, truncated=truncated)


def check_marshmallows(student: Student, agent: Agent, **settings: Any) -> None:
    """Greedy episodes of the timed Marshmallows, from a table without ties."""
    mdp = timed_marshmallows()
    q = mild_table(student.random, mdp.shape) + 40
    q[-6:] = 0
    world = sampled(mdp, 3, student.random, both_flags=True)
    arena = agent.play(student, world, q, **varied(student, agent), **settings, epsilon=0.0)
    expect_reference_run(student, agent, arena)


def check_fresh_choice(student: Student, agent: Agent, **settings: Any) -> None:
    """Each update drops the greedy action far below the others, so the next choice must differ."""
    actions = 5
    q = np.zeros((2, actions))
    q[0] = mild_table(student.random, (1, actions)) + 100
    world = bandit([a + 1.0 for a in range(actions)], episodes=2, length=3)
    arena = agent.play(student, world, q, **settings, gamma=0.25, epsilon=0.0)
    expect_reference_run(student, agent, arena, "fresh choice", steps=actions)


def check_forced_updates(
    student: Student, agent: Agent, setting: str, counts: Sequence[int]
) -> None:
    """`setting` counts the updates from past steps. Those are all alike, so draws do not matter."""
    for count in counts:
        settings, label = varied(student, agent) | {setting: count}, f"{setting}={count}"
        r = mild_reward(student.random)
        loop = scripted((2, 1), [(0, [Move(0, r)] * 3 + [finish(1, r)])])
        arena = agent.play(student, loop, np.array([[60.0], [0.0]]), **settings)
        expect_reference_run(student, agent, arena, f"loop, {label}", steps=3)
        short = scripted((2, 1), [(0, [finish(1, r)])] * 2)
        arena = agent.play(student, short, np.array([[30.0], [0.0]]), **settings)
        expect_reference_run(student, agent, arena, f"one-step episodes, {label}")


def choice_after_planning(
    student: Student, agent: Agent, scale: float = 1, **settings: Any
) -> Step:
    """The second step. The first action stays best after its real update, until planning."""
    q = scale * np.array([[0.0, 8.0], [0.0, 0.0]])
    world = bandit([-scale, -scale], episodes=1, length=2)
    return agent.play(student, world, q, **settings, gamma=0.0, epsilon=0.0).steps[1]


def check_choice_after_planning(student: Student, agent: Agent, **settings: Any) -> None:
    step = choice_after_planning(student, agent, student.random.randint(1, 9), **settings)
    if step.q[0, step.a] < step.q[0].max():
        raise not_greedy(step, step.q[0])


def choices(
    student: Student, agent: Agent, row: Sequence[float], epsilon: float, episodes: int, length: int
) -> Arena:
    """A run in which `q[0]` stays `row`: each action pays its own value, and gamma is 0."""
    q = np.array([row, [0.0] * len(row)])
    return agent.play(student, bandit(row, episodes, length), q, gamma=0.0, epsilon=epsilon)


def expect_greedy_share(arena: Arena, chance: float, steps: slice = slice(None)) -> None:
    """The best action of `choices` is taken this often."""
    row = arena.first_q[0]
    best = int(row.argmax())
    counts = Counter("best" if step.a == best else "other" for step in arena.steps[steps])
    expect_frequencies(
        counts,
        {"best": chance, "other": 1 - chance},
        "Your agent does not choose its actions epsilon-greedily.",
        Given=f"{show_named(**arena.settings)}, episodes = {arena.world.episodes}",
        Row=f"q[0] = {show(row)} throughout",
    )


def check_exploration(student: Student, agent: Agent) -> None:
    row = student.random.sample([0.0, -1.0, -2.0, -3.0, -4.0], 5)
    expect_greedy_share(choices(student, agent, row, 0.75, episodes=30, length=5), 0.4)
    expect_greedy_share(choices(student, agent, row, 0.0, episodes=4, length=5), 1.0)


def trace(student: Student, agent: Agent, seed: int, space_seed: int, epsilon: float) -> list[Any]:
    """All that a run with ties, exploration and varied rewards shows from outside."""
    moves = [Move(t % 2, float(t % 3 == 2)) for t in range(7)]
    world = scripted((3, 4), [(0, [*moves, finish(2, 0.0)])] * 4)
    arena = Arena(world, np.zeros((3, 4)), space_seed=space_seed)
    agent.play_in(student, arena, epsilon=epsilon, rng=np.random.default_rng(seed))
    return [[step.a for step in arena.steps], arena.q.tolist()]


def check_same_seed(student: Student, agent: Agent) -> None:
    seed = student.random.randrange(1000)
    first, again = (trace(student, agent, seed, space_seed, 0.6) for space_seed in (1, 2))
    if repr(first) != repr(again):
        shown = int(first[0] == again[0])
        raise Failure(
            "Two runs with equal rng seeds differ, so some randomness does not come from rng. "
            "Look for random, np.random, a generator of your own or action_space.sample().",
            First=f"{('actions', 'q =')[shown]} {show(first[shown])}",
            Second=f"{('actions', 'q =')[shown]} {show(again[shown])}",
        )
    if first[0] == trace(student, agent, seed + 1, 1, 0.6)[0]:
        raise Failure(
            "Two runs with different rng seeds took the same actions, so rng is not being used.",
            Given="epsilon = 0.6",
            Yours=f"actions {show(first[0])}, both times",
        )
