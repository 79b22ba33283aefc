"""Experiments that name the mistakes in `on_policy_updates`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student, plausible
from rl_lab import Outcome, QTable

from ..shared.backup_hints import one_outcome, outcome_hints, termination_hints
from ..shared.choice_hints import exploration_hints, greedy_hints
from ..shared.observing import randomness_hints
from ..shared.random_hints import global_random_hints
from ..shared.runs import explores_less_later
from ..shared.update_hints import update_hints
from . import cases
from .cases import Rows, on_policy, ring
from .readings import effect_hints, first_update

LONG = 1100  # steps: more than any usual limit


@tags("on_policy_updates", "trajectory", "update")
def effects_of_on_policy(student: Student) -> Iterator[str]:
    yield from effect_hints(student, partial(on_policy, student), updates=2)


@tags("on_policy_updates", "update")
def on_policy_backup(student: Student) -> Iterator[str]:
    def backed_up(q: QTable, outcomes: list[Outcome], gamma: float) -> float:
        run = partial(on_policy, student, q=q, gamma=gamma)
        return first_update(q, outcomes, partial(run, updates=1), partial(run, updates=2))

    coin = [(0.5, 1, 1.0, False), (0.5, 2, 5.0, False)]
    samples = len({backed_up(np.zeros((3, 1)), coin, 0.5) for _ in range(16)}) > 1
    for hint in update_hints(one_outcome(backed_up), alpha=None):
        if not (samples and hint == "uses-a-step-size"):  # a sample update comes with one
            yield hint
    yield from termination_hints(one_outcome(backed_up))
    if samples:
        yield "sample-not-expected"
    else:
        yield from outcome_hints(backed_up)


def states_met(student: Student, rows: Rows, updates: int, **chosen: Any) -> list[int]:
    """The states updated, in order, in a model with one action."""
    return [s for s, _ in on_policy(student, rows, np.zeros((len(rows), 1)), updates, **chosen)]


def leading(s_next: int, *, ends: bool = False) -> list[list[Outcome]]:
    """A state with one action and one outcome."""
    return [[(1.0, s_next, 1.0, ends)]]


@tags("on_policy_updates", "trajectory")
def trajectories(student: Student) -> Iterator[str]:
    # From state 2 to 3, to 1, and then to an ending in state 4. State 0 leads to 1.
    rows = [leading(1), leading(4, ends=True), leading(3), leading(1), leading(4, ends=True)]
    asked = 14
    found = states_met(student, rows, asked, start=2)
    if found[:2] == [3, 1]:
        return  # it lists the next state, which the probe of the effects reports
    if found[0] != 2:
        yield "ignores-start"
    if len(found) > 2 and len(set(found)) == 1 and found[0] != 4:
        yield "never-moves"
        return
    after_the_end = {s_next for s, s_next in pairwise(found) if s == 1}
    if 1 not in found and found[:3] == [2, 3, 2]:
        yield "last-pair-not-updated"
    elif after_the_end - {2} and found[0] == 2:
        yield "no-restart"
    if len(found) <= 3 and found[-1] in (1, 3):
        yield "one-trajectory-only"
    elif len(found) >= 2 * asked:
        yield "more-than-a-pair"
    elif len(found) != asked or states_met(student, rows, 0, start=2):
        yield "wrong-number-of-pairs"


@tags("on_policy_updates", "draws", "update")
def next_states(student: Student) -> Iterator[str]:
    """What follows state 0. Each other state ends the trajectory, and in state 0."""
    given, visits = {1: 0.15, 2: 0.6, 3: 0.25}, 350
    rows = [[[(p, s, 0.0, False) for s, p in given.items()]], *[leading(0, ends=True)] * 3]
    steps = pairwise(states_met(student, rows, 2 * visits))
    counts = Counter(s_next for s, s_next in steps if s == 0)
    total = counts.total()
    if total < visits - 1 or counts[0]:
        return  # the trajectory does not go where the model leads
    if len(counts) == 1:
        yield "no-fresh-draws"
    elif all(plausible(counts[s], total, 1 / 3) for s in given):
        yield "uniform-outcomes"
    elif not all(plausible(counts[s], total, p) for s, p in given.items()):
        yield "wrong-chances"


@tags("on_policy_updates", "greedy")
def current_table(student: Student) -> Iterator[str]:
    """Each update drops its entry below the others, so a greedy choice never repeats."""
    q = np.array([[103.0, 101.0, 104.0, 102.0], [0.0] * 4])
    rows = [[[(1.0, 0, -900.0, False)]] * 4, [[(1.0, 0, 0.0, False)]] * 4]
    pairs = on_policy(student, rows, q, 3, gamma=0.25)
    if pairs[:2] == [(0, 2), (0, 2)] and q[0, 2] < q[0, 1] < q[0, 0]:
        yield "policy-is-frozen"
    # Action 0 leads to state 1, and action 1 to state 2. The update makes action 0 the worse.
    hub = [[(1.0, 1, -50.0, False)], [(1.0, 2, 0.0, False)]]
    q = np.array([[5.0, 4.0], [0.0, 0.0], [0.0, 0.0]])
    pairs = on_policy(student, [hub, *[leading(0) * 2] * 2], q, 2)
    if pairs[0] == (0, 0) and pairs[1][0] == 2:
        yield "follows-another-action"


def picks(student: Student, row: Sequence[float], epsilon: float, times: int) -> list[int]:
    """Choices from one row. Each step is to a new state, and each action pays its own value."""
    rows = [[[(1.0, s + 1, r, False)] for r in row] for s in range(times + 2)]
    rows.append([[(1.0, 0, 0.0, True)]] * len(row))
    q = np.array([row] * len(rows))
    pairs = on_policy(student, rows, q, times + 1, epsilon=epsilon, gamma=0.0)[:times]
    if [s for s, _ in pairs] != list(range(times)):
        return cases.choices(student, row, epsilon, times, ends=True)  # all in one state, then
    return [a for _, a in pairs]


@tags("on_policy_updates", "greedy")
def greedy_choices(student: Student) -> Iterator[str]:
    yield from greedy_hints(partial(picks, student))


@tags("on_policy_updates", "exploration")
def exploration(student: Student) -> Iterator[str]:
    best = [a == 0 for a in cases.choices(student, [1.0] + [0.0] * 59, 1.0, 900, ends=True)]
    decays = explores_less_later(best, 1 / 60)
    if decays:
        yield "decays-epsilon"
    yield from exploration_hints(partial(picks, student), 0, steady=not decays)


@tags("on_policy_updates", "randomness")
def randomness(student: Student) -> Iterator[str]:
    on_policy(student, ring([0.0, 0.0], 3), np.zeros((2, 3)), 30, epsilon=0.5)
    if student.global_draws:
        yield from global_random_hints(student)
        return

    def states(rng: np.random.Generator) -> list[int]:
        anywhere = [[(0.25, s, 0.0, False) for s in range(4)]]
        return states_met(student, [anywhere] * 4, 40, rng=rng)

    if len(set(states(np.random.default_rng(0)))) > 2:  # or it follows one outcome always
        yield from randomness_hints(student, states)


@tags("on_policy_updates", "trajectory")
def long_trajectory(student: Student) -> Iterator[str]:
    """State 0 leads into a loop of two states, which never ends."""
    rows = [leading(1), leading(2), leading(1)]
    found = states_met(student, rows, LONG)
    if found[:3] == [0, 1, 2] and (0 in found[1:] or len(found) < LONG - 1):
        yield "caps-the-episode"


PROBES = [
    effects_of_on_policy,
    on_policy_backup,
    trajectories,
    next_states,
    current_table,
    greedy_choices,
    exploration,
    randomness,
    long_trajectory,
]
