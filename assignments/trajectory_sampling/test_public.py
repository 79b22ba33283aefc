"""Public checks for trajectory_sampling.py."""

from collections import Counter
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import given, settings
from hypothesis import strategies as st

from bellmark.checks import Failure, Student, expect_frequencies, show
from rl_lab import QTable

from ..shared.compare import expect_table
from ..shared.convergence import SolvedMDP, expect_near, solved_mdps
from ..shared.inputs import fraction, mild_reward, mild_table
from . import cases
from .cases import on_policy, ring, uniform

WRONG_PAIRS = "You updated, or listed, the wrong pairs."


def rewards(student: Student, count: int) -> list[float]:
    return [mild_reward(student.random) for _ in range(count)]


def expect_reference_table(student: Student, q: QTable, label: str) -> None:
    if student.changed:
        raise student.failure("You changed the model.", Yours=show(student.changed[0]))
    want = np.array(student.expected(label, q))
    expect_table(student, q, want, "The updates leave the wrong values in q.")


def expect_reward_to_spread(student: Student, name: str, **settings: Any) -> None:
    """It asks for no exact number, so an honest attempt passes even with several mistakes."""
    paying = student.random.randrange(3)
    for r in (0.0, mild_reward(student.random)):
        # Three states in a ring, and a fourth that only leads to itself.
        rows = [
            [[(1.0, s_next, r * (s == paying), False)]] for s, s_next in enumerate([1, 2, 0, 3])
        ]
        q = np.zeros((4, 1))
        student.call(name, cases.as_model(rows), q, updates=200, gamma=0.5, **settings)
        if (q[:, 0] != 0).tolist() != [bool(r)] * 3 + [False]:
            headline = "A reward should change the states that lead to it, and no other."
            raise student.failure(headline, Yours=f"q[:, 0] = {show(q[:, 0])}")


@number(1)
@weight(1.5)
@tags("uniform_updates", "order")
def test_uniform_order(student: Student) -> None:
    """Uniform updates go round the pairs in order, and stop when told."""
    for updates in (student.random.randint(3, 5), student.random.randint(13, 17), 6, 0):
        got = uniform(student, ring(rewards(student, 3), 2), np.zeros((3, 2)), updates)
        student.expect(got, [*map(tuple, student.expected(f"{updates=}", got))], WRONG_PAIRS)


@number(2)
@weight(1)
@tags("uniform_updates", "offset")
def test_offset(student: Student) -> None:
    """Uniform updates begin at the given offset along the cycle."""
    for offset in (student.random.randint(1, 2), student.random.choice([7, 9, 14, 16])):
        got = uniform(student, ring(rewards(student, 2), 3), np.zeros((2, 3)), 2, offset)
        student.expect(got, [*map(tuple, student.expected(f"{offset=}", got))], WRONG_PAIRS)


@number(3)
@weight(1)
@tags("uniform_updates", "update")
def test_uniform_values(student: Student) -> None:
    """Each uniform update is an expected backup, in place, that sees the last."""
    for n_actions, updates in [(1, 3), (2, 6), (1, 6)]:
        q = mild_table(student.random, (3, n_actions))
        uniform(
            student, ring(rewards(student, 3), n_actions), q, updates, 0, fraction(student.random)
        )
        expect_reference_table(student, q, f"{n_actions=}, {updates=}")
    q = -10 - mild_table(student.random, (2, 1))
    uniform(student, cases.ending_ring(student.random.randint(1, 3)), q, 2)
    expect_reference_table(student, q, "negative values, and an ending")


@number(4)
@weight(1.5)
@tags("on_policy_updates", "trajectory")
def test_trajectories(student: Student) -> None:
    """A trajectory begins at the start, and another begins when it terminates."""
    start = student.random.randint(1, 2)
    for updates in (2, student.random.choice([7, 8, 10]), 0):
        rows = cases.corridor(mild_reward(student.random), start)
        got = on_policy(student, rows, np.zeros((4, 1)), updates, start=start)
        student.expect(got, ([(start, 0), (3 - start, 0), (0, 0)] * 4)[:updates], WRONG_PAIRS)
    # From state 0 into state 1, which never ends and never leads back. There is no time limit.
    trap = [[[(1.0, 1, 1.0, False)]]] * 2
    states = [s for s, _ in on_policy(student, trap, np.zeros((2, 1)), 260)]
    if 0 in states[1:]:
        headline = f"You went back to the start after {states.index(0, 1)} steps, with no ending."
        raise student.failure(headline)
    cases.expect_count(student, states, 260)


@number(5)
@weight(1.5)
@tags("on_policy_updates", "update", "greedy")
def test_on_policy_values(student: Student) -> None:
    """Each pair that is met gets an expected backup, in place."""
    for updates in (2, student.random.randint(4, 7)):
        q = mild_table(student.random, (3, 2))
        q[:, 1] += 20  # action 1 also pays more, so every choice is clear
        q[:, 0] /= 10
        on_policy(student, ring(rewards(student, 3), 2), q, updates, gamma=fraction(student.random))
        expect_reference_table(student, q, f"{updates=}")
    q = -10 - mild_table(student.random, (2, 1))
    on_policy(student, cases.ending_ring(student.random.randint(1, 3)), q, 2)
    expect_reference_table(student, q, "negative values, and an ending")


@number(6)
@weight(1)
@tags("on_policy_updates", "greedy", "update")
def test_greedy_choices(student: Student) -> None:
    """Each action is chosen from the table as the last update left it."""
    # An update drops its entry far below the others, so the best of the rest comes next.
    q = mild_table(student.random, (1, 4)) + 100
    want = [(0, a) for a in np.argsort(-q[0]).tolist()]
    got = on_policy(student, [[[(1.0, 0, 1.0, False)]] * 4], q, 4, gamma=0.25)
    student.expect(got[:4], want, WRONG_PAIRS)
    tied = student.random.sample([-3.0, -1.0, -1.0], 3)
    cases.expect_choices(cases.choices(student, tied, 0.0, 60), tied, 0.0)


@number(7)
@weight(1)
@tags("on_policy_updates", "exploration", "greedy")
def test_exploration(student: Student) -> None:
    """Actions are epsilon-greedy."""
    row = student.random.sample([1.0, 2.0, 3.0, 4.0], 4)
    for epsilon in (0.2, 0.8):
        cases.expect_choices(cases.choices(student, row, epsilon, 700), row, epsilon)
    # Among 60 actions, a uniform choice is seldom the best. So even a slow fall in epsilon shows.
    actions = cases.choices(student, [1.0] + [0.0] * 59, 1.0, 900, ends=True)
    expect_frequencies(
        Counter("best" if a == 0 else "other" for a in actions),
        {"best": 1 / 60, "other": 59 / 60},
        "With epsilon = 1 the best action comes up too often. Does your epsilon fall?",
        Given="one state, 60 actions, and 900 trajectories of one step each",
    )


@number(8)
@weight(1)
@tags("on_policy_updates", "draws")
def test_next_states(student: Student) -> None:
    """The next state is drawn by the outcomes' probabilities."""
    chances = dict(enumerate(student.random.sample([0.1, 0.2, 0.7], 3), 1))
    hub = [[(p, s, 0.0, False) for s, p in chances.items()]]
    expect_frequencies(
        Counter(s_next for _, s_next in cases.departures(student, hub, 600)),
        chances,
        "The states that follow state 0 come with the wrong chances.",
        Given=f"model[0][0] = {show(hub[0])}",
    )


@number(9)
@weight(0.5)
@tags("on_policy_updates", "randomness")
def test_same_seed(student: Student) -> None:
    """Equal seeds give equal trajectories, and different seeds different ones."""
    seed = student.random.randrange(10**6)
    first, again, other = cases.traces(student, [seed, seed, seed + 1])
    if first != again:
        raise Failure(
            "Two runs with equal rng seeds differ, so some randomness does not come from rng. "
            "Look for random, np.random or a generator of your own.",
            First=f"(action, next state) from state 0: {show(first[:10])}",
            Second=f"(action, next state) from state 0: {show(again[:10])}",
        )
    for k, drawn in enumerate(["actions", "next states"]):
        if [each[k] for each in first] == [each[k] for each in other]:
            raise Failure(f"Runs with different rng seeds have the same {drawn}. Draw from rng.")


@number(10)
@weight(0.5)
@tags("uniform_updates", "order", "update")
@settings(max_examples=5)
@given(mdp=solved_mdps(stochastic=True), rounds=st.integers(1, 4), offset=st.integers(0, 7))
def test_rounds_converge(student: Student, mdp: SolvedMDP, rounds: int, offset: int) -> None:
    """Wherever it begins, each round shrinks the distance to Q* by a factor of gamma."""
    distance = student.random.choice([-9, -5, 5, 9])
    q = mdp.q_star + distance
    rows = [list(row.values()) for row in mdp.model.values()]
    uniform(student, rows, q, rounds * q.size, offset, mdp.gamma)
    why = (
        f"updates = {rounds * q.size}, which is {rounds} rounds, and offset = {offset}. Every "
        f"entry started {abs(distance)} away from Q*, and gamma = {mdp.gamma}."
    )
    expect_near(mdp, q, abs(distance) * mdp.gamma**rounds, why)


@number(17)
@weight(0)
@tags("uniform_updates", "update")
def test_uniform_spreads_rewards(student: Student) -> None:
    """Uniform updates carry a reward back to the states that lead to it."""
    expect_reward_to_spread(student, "uniform_updates", offset=0)


@number(18)
@weight(0)
@tags("on_policy_updates", "update", "trajectory")
def test_on_policy_spreads_rewards(student: Student) -> None:
    """On-policy updates carry a reward back along the trajectory."""
    expect_reward_to_spread(student, "on_policy_updates", start=0, epsilon=0.0, rng=student.rng())
