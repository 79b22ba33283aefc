"""Probes that suit both agents with a replay buffer: what they replay, when, and how often."""

from collections.abc import Iterator
from functools import wraps
from itertools import chain

import numpy as np

from bellmark.checks import Failure, Student

from . import counting, counting_probes, probing
from .arena import Agent
from .counting import whole_updates
from .counting_probes import CORRIDOR, bound, from_memory, number_of_updates, real_updates
from .observing import near
from .probing import Probe

WARM_UP = 260  # steps: more than most code waits for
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
    return [
        bound(agent, when_it_learns, "replay", "update"),
        *counting_probes.for_agent(agent, "replay"),
        bound(agent, memory, "replay", "capacity"),
        bound(agent, latest_table, "replay", "update"),
        *(unless_miscounted(shared, agent) for shared in probing.for_agent(agent)),
    ]


def unless_miscounted(shared: Probe, agent: Agent) -> Probe:
    """The shared probes expect one update a step. If that is what is wrong, ours say so."""

    def miscounts(student: Student) -> bool:
        try:
            runs = [whole_updates(student, agent, [range(6)], capacity=n) for n in (2, 9)]
        except Failure:
            return False
        if runs[1][0].sum() > 1:
            return counting.first_count_is_wrong(student, agent, 1)
        return any(run.any() for run in runs) and any((run.sum(axis=1) != 1).any() for run in runs)

    def waits(student: Student) -> bool:
        hints = chain(when_it_learns(student, agent), number_of_updates(student, agent))
        try:
            return not {"waits-for-a-batch", "replays-once-an-episode"}.isdisjoint(hints)
        except Failure:
            return False

    @wraps(shared)
    def probe(student: Student) -> Iterator[str]:
        for hint in shared(student):
            if hint not in FOLLOW_FROM_THE_COUNT or not (miscounts(student) or waits(student)):
                yield hint

    return probe


def when_it_learns(student: Student, agent: Agent) -> Iterator[str]:
    real = real_updates(student, agent, CORRIDOR).any()
    if not from_memory(student, agent, CORRIDOR, 2).any():
        soon_full = from_memory(student, agent, CORRIDOR, 2, capacity=3)
        if soon_full.any() or from_memory(student, agent, [[0] * WARM_UP], 2).any():
            yield "waits-for-a-batch"
        elif real:
            yield "never-replays"
            return
    if real:
        yield "extra-real-update"


def memory(student: Student, agent: Agent) -> Iterator[str]:
    ending, ongoing = (from_memory(student, agent, [range(n)], 28) for n in (2, 4))
    if ending[1, 0] and not ending[1, 1] and ongoing[1, 1]:
        yield "last-step-not-stored"
    capacity = 3
    counts = from_memory(student, agent, [range(7)], 16, capacity=capacity)
    if np.count_nonzero(counts, axis=1).max() > capacity:
        yield "capacity-ignored"


def latest_table(student: Student, agent: Agent) -> Iterator[str]:
    """Three updates from one transition should do the same after one step as over three."""
    counts = [whole_updates(student, agent, [[0, 0]], replay_steps=n)[0, 0] for n in (1, 3)]
    apart = counting.after_a_loop(student, agent, 3, replay_steps=1, capacity=1)
    together = counting.after_a_loop(student, agent, 1, replay_steps=3, capacity=3)
    if counts == [1, 3] and not near(apart, together):
        if not counting_probes.has_frozen_targets(student, agent):
            yield "stale-table"
    elif counts == [1, 1] and near(
        counting.updates(student, agent, [[0, 0]], replay_steps=2, alpha=0.5)[0, 0], 0.875
    ):  # two steps of a quarter close 7/16 of the gap, which is 7/8 of alpha
        yield "alpha-shared-out"
