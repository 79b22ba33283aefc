"""The hidden rules that every agent shares, and the runs that try them."""

from collections import Counter
from typing import Any

import numpy as np

from bellmark.checks import Failure, Student, expect_frequencies, same, show, show_named
from rl_lab import QTable, random_mdp
from rl_lab.remote import Script

from ..shared.agents import check_ties, choices, expect_greedy_share
from ..shared.arena import Agent, Arena
from ..shared.convergence import stretches
from ..shared.inputs import mild_reward, mild_table, table
from ..shared.worlds import Episode, Move, World, finish, sampled, scripted
from .values import optimal_q


def generated_run(
    student: Student, agent: Agent, shape: tuple[int, int], episodes: int, **settings: Any
) -> Arena:
    """A run on a random MDP, with self-loops, both ways to end, and at times NumPy's types."""
    random = student.random
    mdp = random_mdp(*shape, seed=random.getrandbits(32), terminal_chance=0.15, time_limit=5)
    world = sampled(mdp, episodes, random, secret=False)
    arena = Arena(world, table(random, shape), state_type=random.choice((int, np.int64)))
    return agent.play_in(student, arena, **settings)


def long_run(student: Student, agent: Agent, **settings: Any) -> Arena:
    """One episode of 1,100 steps, then 120 short ones: caps and slow decays show only here."""
    moves = [Move(t % 2, mild_reward(student.random)) for t in range(4)] * 275
    episodes: list[Episode] = [(0, [*moves, finish(2, 1.0)])]
    episodes += [(k % 2, [finish(2, mild_reward(student.random))]) for k in range(120)]
    q = np.array([[1.0], [20.0], [0.0]])
    return agent.play(student, scripted((3, 1), episodes), q, **settings)


def check_any_scale(student: Student, agent: Agent, updates: int = 1, **settings: Any) -> None:
    """Huge and tiny numbers, of both signs: clipping and skipped small updates show only here.

    While one pair has been seen, planning has no choice: its entry gets this many `updates`.
    """
    for scale in (1e9, -1e9, 1e-9, -1e-9):
        r = mild_reward(student.random)
        world = scripted((3, 1), [(0, [Move(1, r * scale), finish(2, 0.0)])])
        arena = agent.play(student, world, np.array([[-scale], [abs(scale)], [0.0]]), **settings)
        target = r * scale + arena.settings["gamma"] * abs(scale)
        share = agent.layout.share * (1 - (1 - arena.settings.get("alpha", 1)) ** updates)
        want = -scale + share * (target + scale)
        got = arena.tables_after()[0][0, 0]
        if not same(got / scale, want / scale, agent.tolerance):
            entry, following = (agent.layout.entry.format(s=s, a=0) for s in (0, 1))
            raise Failure(
                f"{arena.steps[0]}. The update is wrong for numbers of this size.",
                Given=show_named(**arena.settings),
                Before=f"{entry} = {-scale:g}, {following} = {abs(scale):g}",
                Expected=f"{entry} = {want:.12g}",
                Yours=f"{entry} = {got:.12g}",
            )


def check_action_rules(student: Student, agent: Agent) -> None:
    """What a loop gets wrong when it chooses actions itself, or changes epsilon as it goes."""
    # With this many actions a greedy choice is rare, so even a slow decay of epsilon shows.
    wide = [0.0] + [-1.0] * 59
    exploring = choices(student, agent, wide, 1.0, episodes=150, length=2)
    expect_greedy_share(exploring, 1 / 60)
    openings = [step.a for step in exploring.steps[::2]]
    if len(set(openings)) < 30:  # uniform choices do this with a chance below 1e-28
        raise Failure(
            "Too few different actions open an episode. Each should be drawn afresh.",
            Given="60 actions, epsilon = 1, episodes = 150",
            Yours=show(openings),
        )
    pair = choices(student, agent, [0.0, -1.0], 1.0, episodes=2, length=40)
    expect_greedy_share(pair, 0.5)
    repeats = Counter(pair.steps[k].a == pair.steps[k + 1].a for k in range(len(pair.steps) - 1))
    expect_frequencies(
        {"same as the last": repeats[True], "different": repeats[False]},
        {"same as the last": 0.5, "different": 0.5},
        "Each action should be drawn afresh.",
        Given="two actions, epsilon = 1",
    )
    expect_greedy_share(choices(student, agent, wide[:8], 0.25, episodes=5, length=40), 0.78125)
    expect_greedy_share(choices(student, agent, [-(2.0**-60), 0.0], 0.0, episodes=1, length=25), 1)
    check_ties(student, agent)


def check_convergence(student: Student, agent: Agent) -> None:
    """In a deterministic world, each stretch that tries every pair shrinks the error."""
    rewards = np.array([[mild_reward(student.random) for _ in range(2)] for _ in range(3)])

    moves = [
        [finish(3, r) if s == 2 else Move(s + 1, r) for r in row]
        for s, row in enumerate(rewards.tolist())
    ]
    script = Script([(0, [moves] * 3)] * 80)
    model = {s: {a: [(1.0, *moves[s][a][:3])] for a in range(2)} for s in range(3)}
    model[3] = {a: [(1.0, 3, 0.0, True)] for a in range(2)}
    q = np.vstack([mild_table(student.random, (3, 2)) + 10, [0, 0]])
    arena = agent.play(student, World(80, script.start, script, model), q, gamma=0.5, epsilon=1.0)
    count = stretches(arena.steps, rewards.size)
    best = optimal_q(model, arena.first_q, 0.5)
    shrink = 1 - arena.settings.get("alpha", 1) * (1 - 0.5)
    # Uniform choices make fewer than two stretches with a chance of 2e-11.
    bound = np.abs(arena.first_q - best).max() * shrink ** max(count, 2)
    expect_near(arena.q, best, bound, show_named(episodes=80, **arena.settings))


def expect_near(q: QTable, best: QTable, bound: float, given: str) -> None:
    errors = np.nan_to_num(np.abs(q - best), nan=np.inf)
    s, a = np.unravel_index(errors.argmax(), q.shape)
    if errors[s, a] > bound + 1e-9:
        raise Failure(
            "Your table ends further from Q* than the algorithm allows.",
            Given=given,
            Expected=f"q[{s}, {a}] within {bound + 1e-9:.2g} of {show(best[s, a])}",
            Yours=f"q[{s}, {a}] = {show(q[s, a])}",
        )
