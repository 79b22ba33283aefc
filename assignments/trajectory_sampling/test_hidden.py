"""Hidden checks for trajectory_sampling.py."""

from collections import Counter
from itertools import cycle, islice
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import Student, expect_frequencies, show, show_named
from rl_lab import QTable, random_mdp

from ..oracles.values import backup
from ..shared.compare import expect_table, is_greedy
from ..shared.inputs import edge_gammas, fraction, mild_reward, shapes, table
from . import cases
from .cases import Rows, expect_count, on_policy, ring, uniform


def generated(student: Student, shape: tuple[int, int]) -> tuple[Rows, QTable]:
    random = student.random
    branching = random.randint(1, 3)
    mdp = random_mdp(*shape, seed=random.getrandbits(32), branching=branching, terminal_chance=0.25)
    return [list(row.values()) for row in mdp.model.values()], table(random, shape)


def check_uniform(
    student: Student, rows: Rows, q: QTable, updates: int, offset: int, gamma: float
) -> None:
    want = q.copy()
    order = list(islice(cycle(np.ndindex(q.shape)), offset, offset + updates))
    got = uniform(student, rows, q, updates, offset, gamma)
    told = show_named(shape=q.shape, updates=updates, offset=offset, gamma=gamma)
    for k, ((s, a), yours) in enumerate(zip(order, got, strict=False), 1):
        if yours != (s, a):
            headline = f"With {told}, update {k} is of the wrong pair."
            raise student.failure(headline, Expected=show((s, a)), Yours=show(yours))
        want[s, a] = backup(want, rows[s][a], gamma)
    expect_count(student, got, updates)
    expect_table(student, q, want, f"With {told}, the updates leave the wrong values in q.")


def expect_legal_trajectory(
    student: Student, rows: Rows, q: QTable, updates: int, **chosen: Any
) -> None:
    want, told = q.copy(), show_named(updates=updates, **chosen)
    got = on_policy(student, rows, q, updates, **chosen)
    reachable = {chosen["start"]}
    for k, (s, a) in enumerate(got, 1):
        if s not in reachable or not 0 <= a < q.shape[1]:
            reason = "the start"
            if k > 1:
                last = got[k - 2]
                reason = f"the last pair was {last}, with outcomes {rows[last[0]][last[1]]}"
            raise student.failure(
                f"With {told}, update {k} is of a pair that the trajectory cannot reach.",
                Expected=f"a state in {sorted(reachable)}: {reason}",
                Yours=show((s, a)),
            )
        if chosen["epsilon"] == 0 and not is_greedy(want[s], a):
            raise student.failure(
                f"With {told}, update {k} is of an action that is not greedy.",
                Before=f"q[{s}] = {show(want[s])}, after the updates so far",
                Yours=show((s, a)),
            )
        want[s, a] = backup(want, rows[s][a], chosen["gamma"])
        reachable = {chosen["start"] if end else s_next for _, s_next, _, end in rows[s][a]}
    expect_count(student, got, updates)
    expect_table(student, q, want, f"With {told}, q is not what updating your pairs gives.")


@number(11)
@weight(2)
@tags("uniform_updates", "order", "offset", "update")
@settings(max_examples=15)
@given(shape=shapes, updates=st.integers(0, 45), offset=st.integers(0, 45), gamma=edge_gammas)
@example(shape=(1, 1), updates=3, offset=2, gamma=0.9)
@example(shape=(3, 2), updates=0, offset=4, gamma=0.9)
@example(shape=(3, 2), updates=1, offset=6, gamma=0.0)
@example(shape=(2, 4), updates=30, offset=7, gamma=1.0)
def test_any_uniform_updates(
    student: Student, shape: tuple[int, int], updates: int, offset: int, gamma: float
) -> None:
    """Uniform updates are right on generated MDPs, for any count and offset."""
    check_uniform(student, *generated(student, shape), updates, offset, gamma)


@number(12)
@weight(0.5)
@tags("uniform_updates", "order", "offset", "update")
def test_many_uniform_updates(student: Student) -> None:
    """Uniform updates cover a large table, and go on after it has settled."""
    rewards = [mild_reward(student.random) for _ in range(300)]
    check_uniform(student, ring(rewards, 2), np.zeros((300, 2)), 1300, 10_007, 0.9)
    check_uniform(student, ring(rewards[:2]), np.zeros((2, 1)), 300, 0, 0.25)


@number(13)
@weight(2)
@tags("on_policy_updates", "trajectory", "update", "greedy")
@settings(max_examples=15)
@given(
    shape=shapes,
    updates=st.integers(0, 40),
    gamma=edge_gammas,
    epsilon=st.sampled_from([0.0, 0.5, 1.0]),
)
@example(shape=(5, 3), updates=80, gamma=0.9, epsilon=0.0)
@example(shape=(8, 4), updates=80, gamma=0.0, epsilon=0.0)
@example(shape=(9, 3), updates=80, gamma=1.0, epsilon=1.0)
@example(shape=(6, 2), updates=80, gamma=0.0, epsilon=0.5)
@example(shape=(1, 1), updates=1, gamma=0.9, epsilon=0.5)
@example(shape=(3, 2), updates=1, gamma=0.9, epsilon=0.0)
def test_every_update_is_legal(
    student: Student, shape: tuple[int, int], updates: int, gamma: float, epsilon: float
) -> None:
    """On generated MDPs, every step and update is one that the rules allow."""
    chosen = {"start": student.random.randrange(shape[0]), "gamma": gamma, "epsilon": epsilon}
    rows, q = generated(student, shape)
    expect_legal_trajectory(student, rows, q, updates, **chosen)


@number(14)
@weight(1)
@tags("on_policy_updates", "trajectory", "update")
def test_long_trajectory(student: Student) -> None:
    """Nothing but termination ends a trajectory, however long it is."""
    rows = ring([mild_reward(student.random) for _ in range(13)])
    chosen = {"start": 0, "gamma": fraction(student.random), "epsilon": 0.1}
    expect_legal_trajectory(student, rows, np.zeros((13, 1)), 2100, **chosen)
    # A state that loops to itself for nothing is not terminal unless its outcome says so.
    trap = [[[(1.0, 1, 1.0, False)]], [[(1.0, 1, 0.0, False)]]]
    expect_legal_trajectory(student, trap, np.ones((2, 1)), 6, **chosen)


@number(15)
@weight(1)
@tags("on_policy_updates", "greedy", "exploration")
def test_action_rules(student: Student) -> None:
    """Epsilon stays as given, and ties are broken at random."""
    row = student.random.sample([1.0, 2.0, 3.0], 3)
    actions = cases.choices(student, row, 0.9, 2400, ends=True)
    cases.expect_choices(actions[:600], row, 0.9)
    late = " late in the call, though they are at first. epsilon should not change"
    cases.expect_choices(actions[-600:], row, 0.9, late)
    cases.expect_choices(cases.choices(student, row, 0.9, 1500)[-600:], row, 0.9, late)
    tied = [1.0, 2.0, 2.0]
    cases.expect_choices(cases.choices(student, tied, 0.0, 200), tied, 0.0)


@number(16)
@weight(1)
@tags("on_policy_updates", "draws", "trajectory", "exploration")
def test_outcomes_are_drawn_whole(student: Student) -> None:
    """Each step draws one whole outcome, afresh, for the action chosen."""
    one, other = student.random.sample(range(1, 4), 2)
    first = [(0.0, 4, 0.0, False), (0.2, one, 0.0, False), (0.3, one, 0.0, True)]
    first += [(0.1, other, 0.0, False), (0.4, other, 0.0, False)]
    hub = [first, [(0.9, one, 0.0, False), (0.1, other, 0.0, True)]]
    found = cases.departures(student, hub, 1300, epsilon=1.0)
    expect_frequencies(
        Counter(found),
        {(0, one): 0.1, (0, 0): 0.15, (0, other): 0.25, (1, one): 0.45, (1, 0): 0.05},
        "From the start, state 0, (action, state met next) comes with the wrong chances.",
        Given=f"epsilon = 1, model[0] = {show(dict(enumerate(hub)))}",
    )
    coin = [[(0.5, 1, 0.0, False), (0.5, 2, 0.0, False)]]
    states = [s_next for _, s_next in cases.departures(student, coin, 400)]
    expect_frequencies(
        Counter(zip(states[::2], states[1::2], strict=False)),
        {(s, again): 0.25 for s in (1, 2) for again in (1, 2)},
        "Two visits in a row to one pair lead to its next states with the wrong chances.",
        Given=f"model[0][0] = {show(coin[0])}",
    )
