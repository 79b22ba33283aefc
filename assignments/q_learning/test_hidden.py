"""Hidden checks for q_learning.py."""

from collections.abc import Sequence

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import Failure, Student, expect_frequencies, show

from ..oracles import legal, rules
from ..shared.inputs import edge_alphas, edge_gammas, shapes
from .cases import Q_LEARNING, picks


def expect_epsilon_greedy(
    student: Student, row: Sequence[float], epsilon: float, times: int
) -> None:
    best = np.equal(row, max(row))
    chances = epsilon / len(row) + (1 - epsilon) * best / best.sum()
    expect_frequencies(
        picks(student, row, epsilon, times),
        dict(enumerate(chances.tolist())),
        "epsilon_greedy picks the actions with the wrong chances.",
        Given=f"q_values = {list(row)!r}, epsilon = {show(epsilon)}",
    )


def expect_best(student: Student, row: list[float], times: int) -> None:
    best = row.index(max(row))
    if others := sorted(picks(student, row, 0.0, times).keys() - {best}):
        raise Failure(
            "With epsilon = 0, epsilon_greedy picked an action that is not the best.",
            Given=f"q_values = {row!r}" if len(row) < 9 else f"a row of {len(row)} values",
            Expected=f"action {best}, whose value is {row[best]!r}",
            Yours=f"action {others[0]}, whose value is {row[others[0]]!r}",
        )


@number(11)
@weight(1)
@tags("epsilon_greedy", "greedy")
def test_only_exact_ties(student: Student) -> None:
    """Only values that are exactly the maximum tie, however small or large they are."""
    for row in ([1.0, 1 + 2**-52], [0.0, 1e-300], [1e15, 1e15 + 1], [-3e300, -1e300, -2e300]):
        expect_best(student, student.random.sample(row, len(row)), 40)
    expect_best(student, [-1.0, 2.0, -1.0], 40)  # a sum of 0 is no sign of an untried state
    expect_best(student, [-1.0] * 299 + [0.0], 5)
    expect_best(student, [1.0, 2.0, 0.0, -1.0], 1500)


@number(12)
@weight(2)
@tags("epsilon_greedy", "exploration", "greedy")
def test_chances(student: Student) -> None:
    """The chances are right for small and large epsilon, with ties and with many actions."""
    cases = [
        ([3.0], 0.5, 20),
        ([0.0, -1.0, 0.0, -2.0], 0.0, 100),
        ([1.0] * 6, 0.0, 600),
        ([2.0, 5.0, 5.0, 5.0], 0.5, 2000),
        ([1.0, 0.0], 0.5, 2000),
        ([float(a) for a in range(12)], 1.0, 1200),
        ([0.0, 1.0], 0.04, 2500),
    ]
    for row, epsilon, times in cases:
        expect_epsilon_greedy(student, row, epsilon, times)
    # Which action is explored must not depend on the draw that chose to explore.
    expect_epsilon_greedy(student, [0.0, 0.0, 9.0, 0.0, 0.0], 0.4, 1000)


@number(13)
@weight(2)
@tags("q_learning", "update", "endings", "greedy")
@settings(max_examples=15)
@given(shape=shapes, alpha=edge_alphas, gamma=edge_gammas, epsilon=st.sampled_from([0.5, 0.0, 1.0]))
@example(shape=(1, 1), alpha=0.5, gamma=0.9, epsilon=0.5)
@example(shape=(3, 3), alpha=0.0, gamma=0.9, epsilon=0.5)
@example(shape=(3, 3), alpha=1.0, gamma=1.0, epsilon=0.5)
@example(shape=(2, 3), alpha=0.9, gamma=0.0, epsilon=0.0)
def test_every_step_is_legal(
    student: Student, shape: tuple[int, int], alpha: float, gamma: float, epsilon: float
) -> None:
    """On generated MDPs, every step and update of Q-learning is one that the rules allow."""
    arena = rules.generated_run(
        student, Q_LEARNING, shape, 4, alpha=alpha, gamma=gamma, epsilon=epsilon
    )
    legal.expect_legal_run(Q_LEARNING, arena, legal.td_step)


@number(14)
@weight(1)
@tags("q_learning", "episodes", "update")
def test_long_run(student: Student) -> None:
    """Q-learning keeps to the rules in long runs, and with huge or tiny numbers."""
    legal.expect_legal_run(Q_LEARNING, rules.long_run(student, Q_LEARNING), legal.td_step)
    rules.check_any_scale(student, Q_LEARNING)


@number(15)
@weight(1)
@tags("q_learning", "exploration", "greedy", "update")
def test_action_rules(student: Student) -> None:
    """Q-learning keeps epsilon as given, and breaks ties at random."""
    rules.check_action_rules(student, Q_LEARNING)


@number(16)
@weight(1)
@tags("q_learning", "update", "exploration")
def test_convergence(student: Student) -> None:
    """Q-learning converges to Q* as fast as theory says."""
    rules.check_convergence(student, Q_LEARNING)
