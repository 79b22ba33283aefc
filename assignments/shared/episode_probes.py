"""Probes of how an agent starts and ends its episodes."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from bellmark.checks import Failure, Student
from rl_lab.remote import OldResetEnv

from .arena import Agent, Arena
from .attempts import after_first_step, attempt, updates_outside_the_loop
from .worlds import Move, corridor, finish, scripted

ENDINGS = [(True, False), (False, True), (True, True)]  # (terminated, truncated)
FORTUNE = 2.0**24  # the next state's value
LARGE = 2.0**12  # a value that only the FORTUNE can explain
LONGER_THAN_ANY_USUAL_CAP = 1001


def short_episodes(count: int, **options: Any) -> Arena:
    world = scripted((2, 1), [(0, [Move(0, 1.0), finish(1, 1.0)])] * count)
    return Arena(world, np.zeros((2, 1)), **options)


def steps_for_each_action(student: Student, agent: Agent) -> Iterator[str]:
    """The best action changes with every state of a corridor. When does the action taken change?"""
    length, actions = 60, 7
    q = np.eye(actions)[np.arange(length + 1) % actions]
    arena = Arena(corridor([0.0] * actions, length), q)
    settings = agent.one_update | agent.those_it_takes(epsilon=0.0)
    steps = attempt(student, agent, arena, **settings).steps
    switches = [k for k in range(1, len(steps)) if steps[k].a != steps[k - 1].a]
    if len(switches) > actions and math.gcd(*switches) > 1:
        yield "steps-twice"


def resets(student: Student, agent: Agent) -> Iterator[str]:
    asked = 3
    arena = short_episodes(asked + 2)  # with some to spare, for code that plays too many
    try:
        attempt(student, agent, arena, episodes=asked)
    except Failure as crash:
        yield from old_gym_hints(student, agent, arena, crash)
        return
    calls = [call.removeprefix("seeded ") for call in arena.calls]
    if arena.overran:
        alone = attempt(student, agent, short_episodes(1))
        if not arena.steps or not alone.overran:
            yield "no-reset"
    elif arena.finished > asked or attempt(student, agent, short_episodes(1), episodes=0).steps:
        yield "extra-episode"
    elif arena.finished == 1 and calls.count("step") == 2:
        yield "first-episode-only"
    elif arena.finished == asked - 1 and calls.count("step") == 2 * arena.finished:
        yield "missing-episode"
    elif not arena.steps and attempt(student, agent, short_episodes(1)).finished:
        yield "missing-episode"  # it plays only when it is asked for more
    all_played = asked <= arena.finished < arena.world.episodes
    too_many = all_played and calls.count("reset") > arena.finished
    if too_many or calls[:3] == ["reset", "reset", "step"]:
        yield "spare-reset"
    if "seeded reset" in arena.calls:
        yield "seeds-the-reset"
    if "close" in calls:
        yield "closes-the-env"


def old_gym_hints(student: Student, agent: Agent, arena: Arena, crash: Failure) -> Iterator[str]:
    """The crash goes away, or comes later, when `reset` returns what it did in the old Gym."""
    old = short_episodes(1, env_type=OldResetEnv)
    try:
        attempt(student, agent, old)
        cured = not arena.finished and old.finished > 0
    except Failure:
        cured = len(old.steps) > len(arena.steps)
    reason = f"{crash.headline} {crash.details}"
    if cured or (len(arena.steps) == 1 and "too many values to unpack (expected 4" in reason):
        yield "old-gym-api"


def endings(student: Student, agent: Agent) -> Iterator[str]:
    """One step into a state that is worth a great deal. Only the flags differ between the runs."""
    old = 0.375

    def run(flags: tuple[bool, bool]) -> Arena:
        q = np.array([[old], [FORTUNE], [0.0]])
        world = scripted(q.shape, [(0, one_step(flags, then=FORTUNE))])
        return attempt(student, agent, Arena(world, q))

    runs = [run(flags) for flags in ENDINGS]
    yield from overrun_hints(*(each.overran and bool(each.steps) for each in runs))
    if updates_outside_the_loop(student, agent):
        return
    going_on = run((False, False))  # the control: what this code learns when the episode goes on
    learned = going_on.steps[1].q[0, 0] if len(going_on.steps) > 1 else old
    values = [float(after_first_step(each)[0, 0]) for each in runs]
    if learned != old and old in values:
        yield "last-step-not-learned"
    if abs(after_first_step(going_on)[0, 0]) > LARGE:
        futures = [None if value == old else abs(value) > LARGE for value in values]
        yield from future_hints(*futures)
    elif future_after_teaching(student, agent, (False, False)):
        yield from future_hints(*(future_after_teaching(student, agent, each) for each in ENDINGS))
    if runs[0].q[1, 0] != runs[0].steps[0].q[1, 0] == FORTUNE == going_on.steps[-1].q[1, 0]:
        yield "zeroes-terminal-row"


def overrun_hints(terminated: bool, truncated: bool, both: bool) -> Iterator[str]:
    """Whether the episode went on after each of the ENDINGS."""
    if both and truncated and not terminated:
        yield "truncation-keeps-it-going"
        return
    yield from ["runs-past-termination"] * terminated
    yield from ["runs-past-truncation"] * truncated


def future_after_teaching(student: Student, agent: Agent, flags: tuple[bool, bool]) -> bool | None:
    """For code that starts from a table of its own: a first episode teaches it the FORTUNE."""
    world = scripted((3, 1), [(1, [finish(2, FORTUNE)]), (0, one_step(flags, then=0.0))])
    q = attempt(student, agent, Arena(world, np.zeros((3, 1))), **agent.one_update).q
    return bool(abs(q[0, 0]) > LARGE) if q[0, 0] and q[1, 0] else None


def one_step(flags: tuple[bool, bool], then: float) -> list[Move]:
    """From state 0 to 1. If the flags do not end the episode, a second step pays `then`."""
    return [Move(1, 3.0, *flags)] + ([] if any(flags) else [finish(2, then)])


def future_hints(*futures: bool | None) -> Iterator[str]:
    """Whether the future counted after each of the ENDINGS. None if nothing was learned."""
    terminated, truncated, both = futures
    if terminated and truncated is False and not both:
        yield "flags-swapped"
        return
    if terminated:
        yield "termination-ignored"
    elif both:
        yield "truncation-wins"
    if truncated is False:
        yield "truncation-as-terminal"


def long_episode(student: Student, agent: Agent) -> Iterator[str]:
    moves = [Move(0, 1.0), Move(0, -1.0)] + [Move(0, 0.0)] * LONGER_THAN_ANY_USUAL_CAP
    world = scripted((2, 1), [(0, [*moves, finish(1, 0.0)]), (0, [finish(1, 0.0)])])
    arena = attempt(student, agent, Arena(world, np.zeros((2, 1))), **agent.one_update)
    if not arena.finished and 0 < len(arena.steps) == arena.calls.count("step"):
        yield "caps-the-episode"
