"""Probes of the updates that an agent makes from memory, whether it replays or plans."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial, wraps
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags
from numpy.typing import NDArray

from bellmark.checks import Failure, Student

from . import counting
from .arena import Agent
from .counting import Paths, setting_of, whole_updates
from .episode_probes import FORTUNE
from .observing import near, unless_it_raises
from .probing import AgentProbe, Probe
from .worlds import Episode, Move, finish

CORRIDOR = [range(14)]  # one episode, with a new state on every step
ASKED = 5  # updates from memory, after each step
# Mistakes that some probe names, each with the hints that would only follow from it.
Causes = Mapping[Callable[[Student], bool], Collection[str]]


def bound(agent: Agent, experiment: AgentProbe, *rules: str) -> Probe:
    def probe(student: Student) -> Iterator[str]:
        yield from experiment(student, agent)

    probe.__name__ = experiment.__name__
    tags(agent.name, *rules)(probe)
    return probe


def shows(experiment: AgentProbe, agent: Agent) -> Callable[[Student], bool]:
    """An experiment as a cause: whether it names anything."""
    return lambda student: any(experiment(student, agent))


def without_symptoms(causes: Causes, probes: Iterable[Probe]) -> list[Probe]:
    """The probes, less the hints that would only describe what follows from another mistake."""

    def explained(id: str, student: Student) -> bool:
        for cause, symptoms in causes.items():
            with suppress(Failure):
                if id in symptoms and cause(student):
                    return True
        return False

    def narrowed(probe: Probe) -> Probe:
        @wraps(probe)
        def run(student: Student) -> Iterator[str]:
            yield from (id for id in probe(student) if not explained(id, student))

        return run

    return [narrowed(probe) for probe in probes]


def for_agent(agent: Agent, rule: str) -> list[Probe]:
    """`rule` is the tag of the agent's checks about those updates."""
    return [
        bound(agent, real_variables, rule, "episodes"),
        bound(agent, number_of_updates, rule, "update"),
        bound(agent, steps_drawn, rule),
        bound(agent, stored_fields, rule, "endings", "update"),
    ]


def real_updates(student: Student, agent: Agent, paths: Paths) -> NDArray[np.int64]:
    """By step and state, the updates that the agent makes from each real step itself."""
    states = [s for path in paths for s in path]
    own = np.eye(max(states) + 1, dtype=np.int64)[states]
    found = unless_it_raises(whole_updates, student, agent, paths, **{setting_of(agent): 0})
    return 0 * own if found is None or (found * (1 - own)).any() else found


def from_memory(
    student: Student, agent: Agent, paths: Paths, count: int, **settings: Any
) -> NDArray[np.int64]:
    """By step and state, the other updates, when `count` are asked for after each step."""
    found = whole_updates(student, agent, paths, **settings, **{setting_of(agent): count})
    return found - real_updates(student, agent, paths)


def real_variables(student: Student, agent: Agent) -> Iterator[str]:
    # In the first steps, an agent that waits for a batch may skip the rest of its loop.
    if counting.loses_its_state(student, agent, from_step=3) or counting.loses_its_flags(
        student, agent
    ):
        yield "overwrites-real-step"


def repeats_count_once(student: Student, agent: Agent) -> bool:
    """As in one assignment for a whole batch: the draws vary, but no entry ever moves twice."""
    counts = from_memory(student, agent, [[0, 1, 2] * 10], ASKED)[10:]
    totals = set(counts.sum(axis=1).tolist())
    return bool(counts.max() == 1 and len(totals) > 1 and 0 not in totals)


def number_of_updates(student: Student, agent: Agent) -> Iterator[str]:
    counts = from_memory(student, agent, CORRIDOR, ASKED)
    *during, last = counts.sum(axis=1).tolist()
    if not any(during):
        if last > 0 and not counting.saves_up_its_updates(student, agent):
            yield "replays-once-an-episode"
        return
    if last <= 0 < during[-1]:
        yield "no-replay-after-last-step"
    if during[:2] == [0, 0] and all(during[-3:]):
        yield "waits-for-a-batch"
    if counts.max() == 1 and repeats_count_once(student, agent):
        yield "stale-table"
    elif during[-3] < during[-2] < during[-1]:
        yield "replays-everything"
    elif not counts[:, 1:].any():
        return  # it has lost track of its state, so its real updates cannot be told from these
    elif during[-3:] != [ASKED] * 3:
        right = ASKED + real_updates(student, agent, CORRIDOR)[0, 0]
        if counting.first_count_is_wrong(student, agent, right, **{setting_of(agent): ASKED}):
            yield "wrong-number-of-updates"
    elif 0 < during[1] < ASKED:
        yield "count-capped"


def steps_drawn(student: Student, agent: Agent) -> Iterator[str]:
    counts = from_memory(student, agent, CORRIDOR, ASKED)
    batches = counts[2:][counts[2:].sum(axis=1) > 1]
    # Too few states get updates if the agent loses track of its state, and then little shows.
    if counts.min() < 0 or min(len(np.flatnonzero(counts.sum(axis=0))), len(batches)) < ASKED:
        return
    if not np.tril(counts, -1).any():
        yield "replays-only-the-latest"
        return
    if (np.count_nonzero(batches, axis=1) == 1).all():
        yield "one-draw-repeated"
        return
    no_repeats = batches.max() == 1 and batches[-1].sum() == batches[-2].sum()
    if no_repeats and not repeats_count_once(student, agent):
        yield "without-replacement"
    if not counts.diagonal()[1:].any() and counts[1:ASKED].any():
        yield "latest-step-left-out"


def stored_fields(student: Student, agent: Agent) -> Iterator[str]:
    if counting.takes_the_reward_for_a_state(student, agent):
        yield "reward-and-next-state-swapped"
    elif counting.borrows_from_the_real_step(student, agent):
        yield "mixes-in-real-step"
    elif has_frozen_targets(student, agent):
        yield "frozen-target"
    yield from later_episodes(student, agent)


def later_episodes(student: Student, agent: Agent) -> Iterator[str]:
    """The same steps, in one episode and in two."""
    drawn = partial(from_memory, student, agent, count=28)
    first, second = [0] * agent.warm_up + [0, 1], [2] * agent.warm_up + [2, 3]
    if drawn([first + second])[len(first) :, 0].any():
        split = drawn([first, second])[len(first) :]
        if split.any() and not split[:, :2].any():
            yield "forgets-each-episode"


def has_frozen_targets(student: Student, agent: Agent) -> bool:
    """State 0 leads to state 1. Does its update see what an earlier step taught state 1?"""

    def moves(start: float, r: float) -> NDArray[np.float64]:
        """By step, how far the entries of states 0 and 1 moved."""
        steps = [Move(1, 1.0), Move(2, r), *[Move(2, 0.0)] * 12, finish(3, 0.0)]
        episodes: list[Episode] = [(0, steps)]
        settings = {setting_of(agent): 8, "alpha": 1 / 16, "gamma": 0.5}
        settings |= agent.those_it_takes(exponent=0.0)
        table = [[0.0], [start], [0.0], [0.0]]
        return counting.changes(student, agent, episodes, table, **settings)[:, :2, 0].T

    (first, second), (first_taught, second_taught) = moves(0.0, 0.0), moves(0.0, 64.0)
    taught = np.flatnonzero(second != second_taught)
    later = [t for t in np.flatnonzero(first) if taught.size and t > taught[0]]
    if not later or first_taught[later[0]] != first[later[0]]:
        return False
    # A control: the value that state 1 starts with counts, and in that later update too.
    first_given = moves(64.0, 0.0)[0]
    gain = first_given - first
    return not near(first_given.sum(), first.sum()) and gain[later[0]] * gain.sum() > 0


def planned_flag(student: Student, agent: Agent) -> Iterator[str]:
    """A step reaches a state that is worth a fortune. Which of its updates count that?"""

    def fortunes(terminated: bool) -> tuple[int, int]:
        """In the real update, and in planning, which may come only in the next episode."""
        moves = [Move(1, 1.0, terminated)] + [finish(2, 0.0)] * (not terminated)
        episodes: list[Episode] = [(0, moves), (3, [Move(3, 0.0)] * 4 + [finish(2, 0.0)])]
        q = [[0], [FORTUNE], [0], [0]]
        run = partial(counting.changes, student, agent, episodes, q, gamma=1.0)
        real, total = (round(abs(run(planning_steps=n)[:, 0]).sum() / FORTUNE) for n in (0, 8))
        return real, total - real

    real, planned = fortunes(terminated=False)
    if not real or planned:
        return
    _, planned_at_the_end = fortunes(terminated=True)
    if 0 < planned_at_the_end < counting.TOO_MANY:
        yield "planning-flag-reversed"
