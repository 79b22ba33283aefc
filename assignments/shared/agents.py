"""The rules that every agent shares, each written once as the body of a check."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight

from bellmark.checks import Failure, Student, expect_frequencies, plausible, show, show_named
from rl_lab import QTable, timed_marshmallows

from . import runs
from .arena import Agent, Arena, Step
from .attempts import attempt
from .compare import expect_reference_run, not_greedy
from .inputs import alpha_and_gamma, mild_reward, mild_table
from .runs import choices as choices
from .worlds import Move, bandit, finish, sampled, scripted

LONG_EPISODE = 260  # steps: past the limits that tutorials put on an episode


def varied(student: Student, agent: Agent) -> dict[str, Any]:
    """New values for whichever of alpha and gamma the agent takes."""
    return agent.those_it_takes(**alpha_and_gamma(student.random))


def check_learns(student: Student, agent: Agent, **settings: Any) -> None:
    """A reward changes the value of the step that earned it, and of the step before that.

    It asks for no exact number and overlooks broken rules, so an honest attempt passes it even with
    several mistakes. Tag it "update" and "episodes".
    """
    n_states = 7
    before, paid = student.random.sample(range(1, n_states), 2)
    reward = float(student.random.randint(20, 90))

    def learned(r: float) -> QTable:
        loop = [Move(paid, 0.0), Move(before, r)] * 6 + [Move(paid, 0.0), finish(0, r)]
        world = scripted((n_states, 1), [(before, loop), (paid, loop[1:])] * 3)
        given = agent.those_it_takes(epsilon=0.0) | settings | {"rng": student.rng()}
        return attempt(student, agent, Arena(world, np.zeros((n_states, 1))), **given).q

    unrewarded, rewarded = learned(0.0), learned(reward)
    # Far more than the run without rewards moved them, which for correct code is not at all.
    moved = np.flatnonzero(np.abs(rewarded - unrewarded) > 10 * np.abs(unrewarded))
    if set(moved.tolist()) != {before, paid}:
        raise Failure(
            "A reward should change the value of the state that earned it, then that of the state "
            "before it, and no other.",
            Given=f"values of 0, and episodes that go back and forth between states {before} and "
            f"{paid}. Each step from state {paid} pays {show(reward)}, and the others pay 0.",
            Expected=f"new values for states {before} and {paid}, and none if no step pays",
            Yours=f"{agent.layout.show_all(rewarded)}, and if no step pays, "
            f"{agent.layout.show_all(unrewarded)}",
        )


def check_plans(student: Student, agent: Agent, **settings: Any) -> None:
    """A reward reaches the step before it, although that step is never taken again.

    As lenient as `check_learns`, but plain Q-learning fails it. Tag it with no shared probe's rule.
    """
    first, paid, idle = student.random.sample(range(1, 7), 3)
    reward = float(student.random.randint(20, 90))

    def learned(r: float) -> QTable:
        waiting = [Move(idle, 0.0)] * 3 + [finish(0, 0.0)]
        episodes = [(first, [Move(paid, 0.0), Move(idle, r), *waiting]), *[(idle, waiting)] * 2]
        given = agent.those_it_takes(epsilon=0.0) | settings | {"rng": student.rng()}
        return attempt(
            student, agent, Arena(scripted((7, 1), episodes), np.zeros((7, 1))), **given
        ).q

    unrewarded, rewarded = learned(0.0), learned(reward)
    if not abs(rewarded[first, 0] - unrewarded[first, 0]) > 10 * abs(unrewarded[first, 0]):
        raise Failure(
            "Updates from earlier steps should carry a reward back to the step before it.",
            Given=f"{show_named(**settings)} and values of 0. The first step leads from state "
            f"{first} to {paid}, and the second pays {show(reward)}. Neither is taken again.",
            Expected=f"a new value for state {first}",
            Yours=agent.layout.show(rewarded, first),
        )


def check_episodes(student: Student, agent: Agent) -> None:
    """Exactly the episodes asked for, one plain reset each, however long they last."""
    for count in (1, student.random.randint(3, 6), 0):
        lengths = [student.random.randint(0, 3) for _ in range(count)]
        episodes = [
            (0, [Move(0, 1.0)] * length + [Move(0, 3.0), finish(1, 2.0)]) for length in lengths
        ]
        arena = Arena(scripted((2, 2), episodes), np.zeros((2, 2)), strict=True)
        agent.play_in(student, arena)
        if arena.q.any() != bool(count):
            raise Failure(
                "An agent learns from its steps, in the array it was given, and from nothing else.",
                Given=f"values of 0, episodes = {count}, and a reward on every step",
                Yours=agent.layout.show_all(arena.q),
            )
    world = scripted((2, 1), [(0, [Move(0, 0.0)] * (LONG_EPISODE - 1) + [finish(1, 0.0)])])
    agent.play(student, world, np.zeros((2, 1)), **agent.one_update)


def check_ending(
    student: Student, agent: Agent, *, terminated: bool, truncated: bool, pays: bool = True
) -> None:
    """One step that ends the episode, into a state whose row is not zero. Then once more."""
    move = Move(1, mild_reward(student.random) if pays else 0.0, terminated, truncated)
    # With several tables, the second update would depend on which table had the first.
    world = scripted((2, 1), [(0, [move])] * (2 if agent.layout.share == 1 else 1))
    arena = agent.play(student, world, mild_table(student.random, (2, 1)), **varied(student, agent))
    expect_reference_run(student, agent, arena, f"{terminated=}, {truncated=}, {pays=}")


def check_endings(student: Student, agent: Agent) -> None:
    for terminated, truncated in [(True, False), (False, True), (True, True)]:
        check_ending(student, agent, terminated=terminated, truncated=truncated)
    # Code for FrozenLake often makes up a penalty for an ending that pays nothing.
    check_ending(student, agent, terminated=True, truncated=False, pays=False)


def check_negative_values(student: Student, agent: Agent, **settings: Any) -> None:
    """One step into a state that is worth less than 0, for a reward that is less than 0."""
    world = scripted((3, 1), [(0, [Move(1, -mild_reward(student.random)), finish(2, 0.0)])])
    q = np.vstack([-mild_table(student.random, (2, 1)), [0]])
    arena = agent.play(student, world, q, **varied(student, agent), **settings)
    expect_reference_run(student, agent, arena, "negative values", steps=1)


def check_marshmallows(student: Student, agent: Agent, **settings: Any) -> None:
    """Greedy episodes of the timed Marshmallows, from a table without ties."""
    mdp = timed_marshmallows()
    q = mild_table(student.random, mdp.shape) + 40
    q[-6:] = 0
    world = sampled(mdp, 3, student.random, both_flags=True, secret=False)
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
        raise not_greedy(step, step.q[0], agent.layout)


def expect_greedy_share(arena: Arena, chance: float, steps: slice = slice(None)) -> None:
    """The best action of `choices` is taken this often."""
    row = arena.first_q[0]
    best = int(row.argmax())
    greedy = [step.a == best for step in arena.steps[steps]]
    given = f"{show_named(**arena.settings)}, episodes = {arena.world.episodes}"
    if len(row) > 7:
        shown = f"action {best} is the best of {len(row)} throughout"
    else:
        shown = f"{arena.layout.show(arena.first_q, 0)} throughout"
    third = len(greedy) // 3
    early, late = sum(greedy[:third]), sum(greedy[-third:])
    rises = late - early > 3 * math.sqrt(late + early)  # by three standard deviations
    too_greedy = rises and not plausible(sum(greedy), len(greedy), chance)
    if too_greedy or (arena.settings["epsilon"] == 1 and runs.explores_less_later(greedy, chance)):
        raise Failure(
            "Your agent explores less as the run goes on, so epsilon has changed. It should stay "
            "as given.",
            Given=given,
            Row=shown,
            Expected=f"the best action about {round(chance * third)} times in any {third} steps",
            Yours=f"{early} times in the first {third}, and {late} in the last",
        )
    expect_frequencies(
        {"best": sum(greedy), "other": len(greedy) - sum(greedy)},
        {"best": chance, "other": 1 - chance},
        "Your agent does not take the best action as often as this epsilon calls for.",
        Given=given,
        Row=shown,
    )


def check_exploration(student: Student, agent: Agent) -> None:
    """The agent is epsilon-greedy, with the epsilon that it was given, from first to last."""
    many = agent.play_in(student, runs.many_episodes(), **runs.always_exploring(agent))
    expect_greedy_share(many, 1 / many.q.shape[1])
    # Every value is negative, and the best is at neither end of the row.
    row = student.random.sample([-2.0, -3.0, -4.0, -5.0], 4)
    row.insert(student.random.randint(1, 3), -1.0)
    for epsilon, episodes in [(0.75, 30), (0.0, 4)]:
        arena = choices(student, agent, row, epsilon, episodes, length=5)
        expect_greedy_share(arena, 1 - epsilon + epsilon / len(row))
    check_ties(student, agent)


def check_ties(student: Student, agent: Agent) -> None:
    tied = choices(student, agent, [0.0, -1.0, 0.0], 0.0, episodes=2, length=30)
    expect_frequencies(
        Counter(step.a for step in tied.steps),
        {0: 0.5, 1: 0.0, 2: 0.5},
        "Your agent does not break ties uniformly.",
        Given=f"{agent.layout.show(tied.first_q, 0)} throughout, epsilon = 0",
    )


def check_same_seed(student: Student, agent: Agent) -> None:
    """Equal seeds give equal runs, and different seeds give different actions."""

    def trace(seed: int, space_seed: int) -> tuple[list[int], QTable]:
        arena, rng = runs.ties_then_rewards(space_seed), np.random.default_rng(seed)
        agent.play_in(student, arena, **agent.those_it_takes(epsilon=0.5), rng=rng)
        return [step.a for step in arena.steps], arena.q

    seed = student.random.randrange(1000)
    (actions, q), (actions_again, q_again) = trace(seed, space_seed=1), trace(seed, space_seed=2)
    headline = (
        "Two runs with equal rng seeds differ, so some randomness does not come from rng. "
        "Look for random, np.random, a generator of your own or action_space.sample()."
    )
    if actions != actions_again:
        first, second = f"actions {show(actions)}", f"actions {show(actions_again)}"
        raise Failure(headline, First=first, Second=second)
    if not np.array_equal(q, q_again, equal_nan=True):
        first, second = agent.layout.show_all(q), agent.layout.show_all(q_again)
        raise Failure(headline, First=first, Second=second)
    if actions == trace(seed + 1, space_seed=1)[0]:
        raise Failure(
            "Two runs with different rng seeds took the same actions, so rng is not being used.",
            Given=show_named(**agent.those_it_takes(epsilon=0.5)),
            Yours=f"actions {show(actions)}, both times",
        )


def rule_checks(agent: Agent, points: float) -> list[Callable[[Student], None]]:
    """Checks 1 to 4 of a part, each worth `points`: episodes, endings, choices and seeds.

    The check of choices is left out for an agent that has no epsilon or no gamma.
    """

    def test_episodes(student: Student) -> None:
        """The agent plays exactly the episodes asked for, with one reset each."""
        check_episodes(student, agent)

    def test_endings(student: Student) -> None:
        """Termination ends the future, and otherwise it counts, even if it is negative."""
        check_endings(student, agent)
        check_negative_values(student, agent)

    def test_choices(student: Student) -> None:
        """The agent acts epsilon-greedily, with the epsilon that it was given."""
        check_exploration(student, agent)

    def test_same_seed(student: Student) -> None:
        """Equal seeds give equal runs."""
        check_same_seed(student, agent)

    rules: dict[Callable[[Student], None], list[str]] = {
        test_episodes: ["episodes"],
        test_endings: ["endings", "update"],
        test_choices: ["greedy", "exploration"],
        test_same_seed: ["randomness"],
    }
    return [
        number(n)(weight(points)(tags(agent.name, *about)(check)))
        for n, (check, about) in enumerate(rules.items(), 1)
        if check is not test_choices or agent.takes("epsilon", "gamma")
    ]
