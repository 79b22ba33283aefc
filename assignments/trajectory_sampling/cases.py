"""What the public checks, the hidden checks and the probes of this part share."""

from collections import Counter
from collections.abc import Sequence, Sized
from itertools import pairwise
from typing import Any

import numpy as np

from bellmark.checks import Student, expect_frequencies, show
from rl_lab import Model, Outcome, Pair, QTable

from ..shared.answers import as_pair_list

Rows = Sequence[Sequence[Sequence[Outcome]]]  # a model, as lists


def as_model(rows: Rows) -> Model:
    return {s: {a: list(outcomes) for a, outcomes in enumerate(row)} for s, row in enumerate(rows)}


def uniform(
    student: Student, rows: Rows, q: QTable, updates: int, offset: int = 0, gamma: float = 0.5
) -> list[Pair]:
    settings = {"updates": updates, "offset": offset, "gamma": gamma}
    return as_pair_list(student, student.call("uniform_updates", as_model(rows), q, **settings))


def on_policy(student: Student, rows: Rows, q: QTable, updates: int, **chosen: Any) -> list[Pair]:
    settings = {"updates": updates, "start": 0, "gamma": 0.5, "epsilon": 0.0} | chosen
    settings.setdefault("rng", student.rng())
    return as_pair_list(student, student.call("on_policy_updates", as_model(rows), q, **settings))


def expect_count(student: Student, pairs: Sized, updates: int) -> None:
    student.expect(len(pairs), updates, "The list should have one pair for each update.")


def ring(rewards: Sequence[float], n_actions: int = 1) -> Rows:
    """Each state leads on to the next, and the last to state 0, for one of two rewards."""

    def outcomes(s: int, r: float) -> list[Outcome]:
        s_next = (s + 1) % len(rewards)
        return [(0.75, s_next, r + 4, False), (0.25, s_next, r, False)]

    return [[outcomes(s, r + a) for a in range(n_actions)] for s, r in enumerate(rewards)]


def ending_ring(r: int) -> Rows:
    """Two states that lead to each other. Rewards are integers, and one outcome terminates."""
    return [[[(1.0, 1, r, False)]], [[(0.75, 0, -r, False), (0.25, 1, 2 * r, True)]]]


def corridor(r: float, start: int) -> Rows:
    """From `start`, which is 1 or 2, to the other, to 0, and then an ending in state 3."""
    following = {start: 3 - start, 3 - start: 0, 0: 3, 3: 3}
    return [[[(1.0, following[s], r, s in (0, 3))]] for s in range(4)]


def choices(
    student: Student, row: Sequence[float], epsilon: float, updates: int, *, ends: bool = False
) -> list[int]:
    """The actions chosen while `q[0]` stays `row`: each action pays its own value."""
    rows = [[[(1.0, 0, r, ends)] for r in row]]
    pairs = on_policy(student, rows, np.array([row]), updates, gamma=0.0, epsilon=epsilon)
    if len(pairs) < updates // 2:
        expect_count(student, pairs, updates)
    return [a for _, a in pairs]


def expect_choices(
    actions: list[int], row: Sequence[float], epsilon: float, when: str = ""
) -> None:
    best = [value == max(row) for value in row]
    expect_frequencies(
        Counter(actions),
        {a: epsilon / len(row) + (1 - epsilon) * top / sum(best) for a, top in enumerate(best)},
        f"The actions are not chosen epsilon-greedily{when}.",
        Given=f"one state, q[0] = {show(row)} throughout, epsilon = {show(epsilon)}",
    )


def departures(
    student: Student, hub: Sequence[Sequence[Outcome]], visits: int, **chosen: Any
) -> list[tuple[int, int]]:
    """The action and the state met next, for each visit to state 0. States 1 to 4 lead back."""
    rows = [hub, *[[[(1.0, 0, 0.0, False)]] * len(hub)] * 4]
    pairs = on_policy(student, rows, np.zeros((5, len(hub))), 2 * visits, **chosen)
    found = [(a, s_next) for (s, a), (s_next, _) in pairwise(pairs) if s == 0][:visits]
    if len(found) < visits // 2:
        headline = "Every other state leads straight back to state 0, but your trajectory does not."
        raise student.failure(headline, Yours=f"{len(pairs)} pairs: {show(pairs[:12])}")
    return found


def traces(student: Student, seeds: Sequence[int]) -> list[list[tuple[int, int]]]:
    """Runs with ties, exploration and random outcomes, one for each seed."""
    hub = [[(0.25, s, 0.0, False) for s in range(1, 5)]] * 3
    generators = map(np.random.default_rng, seeds)
    return [departures(student, hub, 40, epsilon=0.5, rng=rng) for rng in generators]
