"""Probes that suit both agents with a replay buffer: what they replay, when, and how often."""

from collections.abc import Iterator
from functools import wraps
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags
from numpy.typing import NDArray

from bellmark.checks import Failure, Student

from . import counting, probing
from .arena import Agent
from .counting import Paths, whole_updates
from .observing import near, unless_it_raises
from .probing import Probe

STEPS = 14
CORRIDOR = [range(STEPS)]  # one episode, with a new state on every step
FOLLOW_FROM_THE_COUNT = {
    "updates-twice",
    "wrong-step-size",
    "alpha-ignored",
    "alpha-reversed",
    "learns-on-a-copy",
    "updates-late",
    "last-step-not-learned",
}


def for_agent(agent: Agent) -> list[Probe]:
    """The agent's settings must make it draw uniformly, from a buffer with room to spare."""

    def probe(experiment: probing.AgentProbe, *rules: str) -> Probe:
        def run(student: Student) -> Iterator[str]:
            yield from experiment(student, agent)

        run.__name__ = experiment.__name__
        tags(agent.name, *rules)(run)
        return run

    return [
        probe(real_variables, "replay", "episodes"),
        probe(number_of_updates, "replay", "update"),
        probe(transitions_drawn, "replay"),
        probe(memory, "replay", "capacity"),
        probe(stored_fields, "replay", "endings", "update"),
        probe(latest_table, "replay", "update"),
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

    @wraps(shared)
    def probe(student: Student) -> Iterator[str]:
        for hint in shared(student):
            if hint not in FOLLOW_FROM_THE_COUNT or not miscounts(student):
                yield hint

    return probe


def real_updates(student: Student, agent: Agent, paths: Paths) -> NDArray[np.int64]:
    """The updates that the agent makes from each real step itself. There should be none."""
    found = whole_updates(student, agent, paths, replay_steps=0)
    states = [s for path in paths for s in path]
    own = np.eye(found.shape[1], dtype=np.int64)[states]
    return own if (found == own).all() else 0 * own


def replayed(student: Student, agent: Agent, paths: Paths, **settings: Any) -> NDArray[np.int64]:
    """By step and state, the updates that come from the buffer."""
    return whole_updates(student, agent, paths, **settings) - real_updates(student, agent, paths)


def real_variables(student: Student, agent: Agent) -> Iterator[str]:
    if counting.loses_its_state(student, agent, "replay_steps") or counting.loses_its_flags(
        student, agent, "replay_steps"
    ):
        yield "replay-overwrites-variables"


def number_of_updates(student: Student, agent: Agent) -> Iterator[str]:
    real = unless_it_raises(real_updates, student, agent, CORRIDOR)
    if real is not None and real.any():
        yield "extra-real-update"

    def totals(**settings: Any) -> list[int]:
        found = whole_updates(student, agent, CORRIDOR, **settings)
        return [int(total) for total in (found - (0 if real is None else real)).sum(axis=1)]

    *during, last = totals(replay_steps=5, capacity=30)
    usual = during[-1]
    if not any(during):
        if last:
            yield "replays-once-an-episode"
        elif any(totals(replay_steps=2, capacity=3)):
            yield "waits-until-full"
        elif real is not None and real.any():
            yield "never-replays"
        return
    if not last and usual:
        yield "no-replay-after-last-step"
    if during[:2] == [0, 0] and all(during[-3:]):
        yield "waits-for-a-batch"
    if during[-3:] == [11, 12, 13] or during[-3:] == [10, 11, 12]:
        yield "replays-whole-buffer"
    elif usual == 30:
        yield "capacity-for-replay-steps"
    elif during[-3:] != [5] * 3:
        right = 5 + bool(real is not None and real.any())
        if counting.first_count_is_wrong(student, agent, right, replay_steps=5):
            yield "wrong-number-of-updates"
    elif 0 < during[1] < 5:
        yield "updates-capped"


def transitions_drawn(student: Student, agent: Agent) -> Iterator[str]:
    counts = replayed(student, agent, CORRIDOR, replay_steps=6)
    batches = counts[2:][counts[2:].sum(axis=1) > 1]
    # Too few states get updates if the agent loses track of its state, and then little shows.
    if np.count_nonzero(counts.sum(axis=0)) < 5 or len(batches) < 6:
        return
    if not np.tril(counts, -1).any():
        yield "replays-only-the-latest"
    elif (np.count_nonzero(batches, axis=1) == 1).all():
        yield "replays-one-draw"
    elif batches.max() == 1 and batches.sum(axis=1).max() <= 7:
        yield "replays-without-replacement"


def memory(student: Student, agent: Agent) -> Iterator[str]:
    # Until the second step has been stored, there is nothing that replay could overwrite.
    both = replayed(student, agent, [[0, 1]], replay_steps=28, capacity=28)
    ongoing = replayed(student, agent, [[0, 1, 2, 3]], replay_steps=28, capacity=28)
    if both[1].sum() == 0:
        both = ongoing  # it makes no update at the end of an episode
    if both[1, 0] and not both[0, 0] and not both[1, 1]:
        yield "adds-after-replay"
    elif both[1, 0] and not both[1, 1] and ongoing[1, 1]:
        yield "last-step-not-stored"
    if ongoing[2:, 0].any():
        split = replayed(student, agent, [[0, 1], [2, 3]], replay_steps=28, capacity=28)
        if split[2:].any() and not split[2:, :2].any():
            yield "buffer-per-episode"
    counts = replayed(student, agent, [range(7)], replay_steps=16, capacity=3)
    if np.count_nonzero(counts, axis=1).max() > 3:
        yield "capacity-ignored"


def stored_fields(student: Student, agent: Agent) -> Iterator[str]:
    if counting.takes_the_reward_for_a_state(student, agent):
        yield "reward-and-next-state-swapped"
        return
    for field in counting.borrowed_from_the_real_step(student, agent, replay_steps=24):
        if field == "terminated":
            yield "real-steps-flag"
        else:
            yield "real-steps-sample"


def latest_table(student: Student, agent: Agent) -> Iterator[str]:
    """Three updates from one transition should do the same after one step as over three."""
    counts = [whole_updates(student, agent, [[0, 0]], replay_steps=n)[0, 0] for n in (1, 3)]
    apart = counting.after_a_loop(student, agent, 3, replay_steps=1, capacity=1)
    together = counting.after_a_loop(student, agent, 1, replay_steps=3, capacity=3)
    if counts == [1, 3] and not near(apart, together):
        yield "stale-table"
    elif counts == [1, 1] and near(
        counting.updates(student, agent, [[0, 0]], replay_steps=2, alpha=0.5)[0, 0], 0.875
    ):  # two steps of a quarter close 7/16 of the gap, which is 7/8 of alpha
        yield "alpha-shared-out"
