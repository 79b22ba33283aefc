"""Probes that suit both agents with a replay buffer: what they replay, when, and how often."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise
from typing import Any

import numpy as np

from bellmark.checks import Student

from . import counting, counting_probes, probing
from .arena import Agent, Arena
from .attempts import attempt, walk
from .counting import STILL, TOO_MANY, Paths, whole_updates
from .counting_probes import (
    ASKED,
    CORRIDOR,
    Causes,
    bound,
    from_memory,
    number_of_updates,
    real_updates,
    shows,
    stored_fields,
    without_symptoms,
)
from .episode_probes import ENDINGS, future_hints
from .observing import error_of, near, unless_it_raises
from .probing import Probe
from .update_probes import first_update
from .worlds import Episode, Move, finish, scripted

WAITS = (5, 130, 1030)  # steps: just more than code waits for a small batch, a large one, a warm-up
BATCH = 32  # more than any probe asks for in a short run
FOLLOW_FROM_THE_COUNT = {
    "updates-twice",
    "wrong-step-size",
    "alpha-ignored",
    "alpha-reversed",
    "learns-on-a-copy",
    "updates-late",
    "update-outside-the-loop",
    "last-step-not-learned",
}


def for_agent(agent: Agent) -> list[Probe]:
    """The agent's settings must make it draw uniformly, from a buffer with room to spare."""
    causes_in_shared_probes: Causes = {
        partial(crashes, agent=agent): {"learns-on-a-copy"},
        partial(miscounts, agent=agent): FOLLOW_FROM_THE_COUNT,
    }
    causes: Causes = {
        partial(pools_next_states, agent=agent): {"mixes-in-real-step"},
        shows(latest_step, agent): {"extra-real-update", "wrong-number-of-updates"},
    }
    probes = [
        bound(agent, when_it_learns, "replay", "update"),
        *counting_probes.for_agent(agent, "replay"),
        bound(agent, memory, "replay", "capacity"),
        bound(agent, old_steps, "replay", "capacity"),
        bound(agent, latest_step, "replay", "capacity"),
        bound(agent, latest_table, "replay", "update"),
        bound(agent, size_of_updates, "replay", "update"),
        bound(agent, replayed_target, "endings", "update"),
        *without_symptoms(causes_in_shared_probes, probing.for_agent(agent)),
        bound(agent, behind_a_warm_up, "replay", "update"),
    ]
    return without_symptoms(causes, probes)


def crashes(student: Student, agent: Agent) -> bool:
    """Then the shared probes try a capacity of 1, from which code that waits never learns."""
    return bool(error_of(walk, student, agent, WAITS[1]))


def miscounts(student: Student, agent: Agent) -> bool:
    """The shared probes expect one update a step. If that is what is wrong, ours say so."""
    if counting.saves_up_its_updates(student, agent):
        return False
    hints = chain(when_it_learns(student, agent), number_of_updates(student, agent))
    if any(hint in ("waits-for-a-batch", "replays-once-an-episode") for hint in hints):
        return True
    runs = [whole_updates(student, agent, [range(6)], capacity=n) for n in (2, 9)]
    if runs[1][0].sum() > 1:
        return counting.first_count_is_wrong(student, agent, 1)
    return any(run.any() for run in runs) and any((run.sum(axis=1) != 1).any() for run in runs)


def replayed(student: Student, agent: Agent, paths: Paths, count: int, **settings: Any) -> Any:
    """By step, whether replay made a difference. It needs no updates of the right size."""
    run = partial(counting.updates, student, agent, paths, **settings)
    real = unless_it_raises(run, replay_steps=0)  # an empty batch may raise an error
    if real is None or 2 + STILL < real.sum(axis=1).max() < TOO_MANY:  # it replays even then
        real = np.zeros(1)
    return (np.abs(run(replay_steps=count) - real) > STILL).any(axis=1)


def warm_up(student: Student, agent: Agent) -> int:
    """A capacity that the agent replays from, by the time that it overflows. 0 if there is none."""
    for n in WAITS:
        for paths in ([[0]] * (n + 1), [[0] * (n + 1)]):  # it may cap episodes, or forget them
            if replayed(student, agent, paths, 2, capacity=n).any():
                return n
    return 0


def when_it_learns(student: Student, agent: Agent) -> Iterator[str]:
    steps = replayed(student, agent, CORRIDOR, ASKED)
    starts_late = not steps[:2].any() and steps[-4:-1].all()
    if starts_late:
        yield "waits-for-a-batch"
    elif not steps.any() and (capacity := warm_up(student, agent)):
        yield "waits-for-a-batch"
        run = partial(counting.updates, student, agent, [[0]] * (capacity + 1), capacity=capacity)
        two, four = (run(replay_steps=n)[-1].sum() for n in (2, 4))
        if near(two, four) and 4 < two < TOO_MANY:  # a batch size of its own
            yield "wrong-number-of-updates"
        corridor = [range(capacity + 2)]
        counts = counting.updates(student, agent, corridor, capacity=capacity, replay_steps=ASKED)
        replays_the_latest = np.diag(counts)[1:].max() > 2  # more than a real update could explain
        if replays_the_latest and np.abs(np.tril(counts, -1)).max() < STILL:
            yield "replays-only-the-latest"
    elif not steps.any() and real_updates(student, agent, CORRIDOR).any():
        yield "never-replays"
        return
    if real_updates(student, agent, CORRIDOR).any():
        yield "extra-real-update"


def patient(student: Student, agent: Agent) -> Agent:
    """The agent with uniform draws and, if it waits, with room and time to get past that."""
    uniform = agent.settings | agent.those_it_takes(exponent=0.0)
    if replayed(student, agent, [[0, 0]], BATCH)[0] or not (room := warm_up(student, agent)):
        return replace(agent, settings=uniform)
    waited = int(replayed(student, agent, [[0] * (room + 1)], 2, capacity=room).argmax())
    wait = max(waited + 1, BATCH) if waited else room
    one_update = {"capacity": max(wait, waited + 4), "replay_steps": 1}
    return replace(agent, settings=uniform | one_update, one_update=one_update, warm_up=wait)


def past_the_wait(student: Student, agent: Agent, count: int) -> Any:
    """By step and state, the updates along a corridor that follows the warm-up in state 0."""
    path = [0] * agent.warm_up + list(range(1, 42))
    found = counting.updates(student, agent, [path], replay_steps=count)
    return found[agent.warm_up : len(path) - 1, :-1]


def latest_step(student: Student, agent: Agent) -> Iterator[str]:
    """Uniform draws from a long corridor would seldom give the step just taken."""
    counts = past_the_wait(student, patient(student, agent), 3).round(1)
    others = np.tril(counts).any() and (counts.sum(axis=1) == 3).all()
    if len(counts) > BATCH and counts.diagonal(1).all() and others:
        yield "always-the-latest"


def behind_a_warm_up(student: Student, agent: Agent) -> Iterator[str]:
    """What the short runs of other probes cannot show of code that waits."""
    starts_at_once = replayed(student, agent, [[0, 0]], 1)[0]  # then `first_update` has seen it
    if not (agent := patient(student, agent)).warm_up:
        return
    path = [0] + [1] * agent.warm_up + [2] * BATCH
    drawn = counting.updates(student, agent, [path], replay_steps=BATCH)[:-1]
    if drawn[:, 0].any() and not drawn[:, 1:].any():
        yield "state-not-advanced"
        return
    counted = drawn.max() < TOO_MANY and drawn[:, 2].any()
    if counted and drawn[:, 0].sum() > drawn[:, 1].sum() / 2:
        yield "stands-still-while-waiting"
        return
    sizes = past_the_wait(student, agent, 1)
    entries = (sizes > STILL).sum(axis=1)
    if entries.any() and entries.mean() <= 1 / 2 and sizes.max() < TOO_MANY:
        yield "wrong-number-of-updates"
    if entries.max() == 1 and not starts_at_once:  # it has no batch size of its own
        yield from first_update(student, agent)
    yield from stored_fields(student, agent)


def old_steps(student: Student, agent: Agent) -> Iterator[str]:
    """Only the first episode pays. Does its entry still move when it should have been dropped?"""
    agent = patient(student, agent)
    capacity = agent.settings["capacity"] if agent.warm_up else 3
    paid = max(capacity, 16)
    spare = [1]  # for code that plays one episode too few
    episodes, _ = counting.along([[0] * paid, [1] * (capacity + BATCH), spare], [1.0, 0.0])
    moved = counting.changes(student, agent, episodes, np.zeros((3, 1)), capacity=capacity)
    late = np.abs(moved[paid + capacity + 2 : paid + capacity + BATCH - 1, 0, 0])
    if np.count_nonzero(late > STILL) > 2 and late.max() < TOO_MANY:
        yield "capacity-ignored"


def memory(student: Student, agent: Agent) -> Iterator[str]:
    ending, ongoing = (from_memory(student, agent, [range(n)], 28) for n in (2, 4))
    if ending[1, 0] and not ending[1, 1] and ongoing[1, 1]:
        yield "last-step-not-stored"
    capacity, asked = 3, 16
    counts = from_memory(student, agent, [range(7)], asked, capacity=capacity)
    if counts[-1].sum() != asked:  # the updates of earlier steps may show only now
        counts = counts[:-1]
    if np.count_nonzero(counts, axis=1).max() > capacity:
        yield "capacity-ignored"


def latest_table(student: Student, agent: Agent) -> Iterator[str]:
    """A state leads to itself for nothing, so each update should shrink its entry by one factor.

    This follows the gap between two runs, which a reward of the agent's own making leaves alone.
    """
    if not (capacity := warm_up(student, agent)):
        return
    episodes, _ = counting.along([[0] * (capacity + 2)], [0.0])

    def entries(count: int, start: float) -> Any:
        arena = Arena(scripted((2, 1), episodes), np.array([[start], [0.0]]))
        settings = {"capacity": capacity, "replay_steps": count, "alpha": 0.125, "gamma": 0.5}
        settings |= agent.those_it_takes(exponent=0.0)
        steps = attempt(student, agent, arena, **settings).steps[min(WAITS) - 1 :]
        return np.array([step.q.item(0) for step in steps])

    def factor(count: int) -> float:
        """Over the first step that has several transitions to draw from, and changes the entry."""
        gaps = entries(count, 0.5) - entries(count, 0.25)
        factors = (float(new / old) for old, new in pairwise(gaps) if old)
        return next((found for found in factors if found != 1), 1.0)

    one, two, three = factor(1), factor(2), factor(3)
    adds_up = 0 < three < two < one < 1 and 1 - three > 1.5 * (1 - one)
    compounds = math.isclose(three * one, two * two, rel_tol=1e-5)
    if adds_up and not compounds and not counting_probes.has_frozen_targets(student, agent):
        yield "stale-table"


def size_of_updates(student: Student, agent: Agent) -> Iterator[str]:
    """Several draws each make part of an update, and in all they do as much as one draw."""
    one, several = (
        counting.updates(student, agent, CORRIDOR, replay_steps=n)[-3:] for n in (1, ASKED)
    )
    whole = [np.allclose(found, found.round(), rtol=0, atol=STILL) for found in (one, several)]
    if whole == [True, False] and several.max() < TOO_MANY and near(several.sum(), one.sum()):
        yield "alpha-shared-out"


def repeated(
    student: Student, agent: Agent, capacity: int, moves: list[Move], q: Any, **settings: Any
) -> float:
    """How far state 0 moves, in multiples of alpha, over more such episodes than `capacity`."""
    episodes: list[Episode] = [(0, moves)] * (capacity + min(WAITS))
    settings |= {"capacity": capacity} | agent.those_it_takes(exponent=0.0)
    return float(counting.changes(student, agent, episodes, q, **settings)[:, 0].sum())


def share_of_row(run: Callable[..., float], moves: list[Move], row: int, count: int = 1) -> float:
    """How much of a row's value is in the first move's target, at gamma 0.5. The move pays 1."""
    without, with_value = (
        run(moves, q, replay_steps=count, gamma=0.5)
        for q in (np.zeros((4, 1)), np.eye(4)[:, [row]])
    )
    return round(with_value / without - 1, 2) if without > STILL else math.nan


def pools_next_states(student: Student, agent: Agent) -> bool:
    """Does another transition's next state count, but only when the two are in one batch?"""
    run = partial(repeated, student, agent, warm_up(student, agent) or min(WAITS))
    moves = [Move(1, 1.0), Move(2, 0.0), finish(3, 0.0)]
    pooled = share_of_row(run, moves, 2, count=4) > 0 == share_of_row(run, moves, 2)
    return pooled and not counting.loses_its_state(student, agent)


def replayed_target(student: Student, agent: Agent) -> Iterator[str]:
    if not (capacity := warm_up(student, agent)):
        return
    if pools_next_states(student, agent):
        yield "max-of-whole-table"
    run = partial(repeated, student, agent, capacity, alpha=1.0, gamma=1.0)
    # The same number, as a reward and as the next state's value.
    paid = run([finish(1, 0.1)], np.zeros((2, 1)))
    if paid == float(np.float32(0.1)) != run([Move(1, 0.0, truncated=True)], [[0.0], [0.1]]):
        yield "loses-digits"
    if replayed(student, agent, [[0, 1]], 1)[0]:
        return  # it replays from its first step, where the shared probes look
    run = partial(repeated, student, agent, capacity)
    future = share_of_row(run, [Move(1, 1.0), finish(2, 0.0)], 1)
    endings = [share_of_row(run, [Move(1, 1.0, *flags)], 1) for flags in ENDINGS]
    if future == 1:
        yield "no-discount"
    if future > 0:
        yield from future_hints(*(None if math.isnan(share) else share > 0 for share in endings))
