"""Public checks for sample_updates.py."""

from collections import Counter
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import Student, expect_frequencies, same, show

from ..shared.answers import listed
from ..shared.compare import expect_table
from ..shared.inputs import fraction, mild_reward, mild_table
from .cases import expect_history, expect_length, history, hits


def expect_only_the_entry_changes(student: Student, name: str, budget: int) -> None:
    outcomes = [(p, 2, mild_reward(student.random), False) for p in (0.25, 0.625, 0.125)]
    q = mild_table(student.random, (3, 2)) + 200
    want = q.copy()
    got = history(student, name, q, (1, 0), outcomes, budget, 0.5)
    if student.changed:
        raise student.failure("You changed the outcomes.", Yours=show(student.changed[0]))
    if budget and got:
        want[1, 0] = got[-1]
    headline = "q should end with the history's last value in q[s, a], and no other change."
    expect_table(student, q, want, headline)
    expect_length(student, got, budget)


def expect_rewards_to_count(student: Student, name: str, **settings: Any) -> None:
    """It asks for no exact number, so an honest attempt passes even with several mistakes."""
    r = student.random.randint(200, 900)
    for rewards in ([0, 0], [r, 0], [0, r]):
        outcomes = [(0.5, 1 + k, float(paid), False) for k, paid in enumerate(rewards)]
        q = np.zeros((3, 1))
        got = listed(student.call(name, q, 0, 0, outcomes, budget=50, gamma=0.5, **settings))
        moved = q[0, 0] != 0 or (type(got) is list and any(type(x) is float and x for x in got))
        if moved != any(rewards):
            headline = "The entry should move from 0 if either outcome pays, and only then."
            raise student.failure(headline, Yours=f"{show(got)}, and q[0, 0] = {show(q[0, 0])}")


@number(1)
@weight(1.5)
@tags("expected_updates", "cost", "update", "history")
def test_expected_cost(student: Student) -> None:
    """An expected update changes the entry only when all its units are spent."""
    for chances in ([0.25, 0.75], [0.5, 0.125, 0.125, 0.25], [0.75, 0.0, 0.25]):
        outcomes = [(p, 1 + k, mild_reward(student.random), False) for k, p in enumerate(chances)]
        q, gamma = mild_table(student.random, (5, 2)), fraction(student.random)
        q[0] += 50
        got = history(student, "expected_updates", q, (0, 1), outcomes, len(chances) + 1, gamma)
        expect_history(student, got, student.expected(f"{chances}", got))
    # Integer rewards, a next state whose values are all negative, and an outcome that terminates.
    outcomes = [(0.25, 1, student.random.randint(1, 5), False), (0.75, 2, -3, True)]
    q = mild_table(student.random, (3, 2)) * [[1], [-1], [1]]
    got = history(student, "expected_updates", q, (0, 1), outcomes, 2, fraction(student.random))
    expect_history(student, got, student.expected("an ending", got))


@number(2)
@weight(0.5)
@tags("expected_updates", "cost", "update", "history")
def test_expected_again(student: Student) -> None:
    """Expected updates go on while the budget lasts, and each sees the last."""
    outcomes = [(p, s, mild_reward(student.random), False) for p, s in [(0.75, 0), (0.25, 1)]]
    q = np.array([[90.0], [mild_reward(student.random)]])
    got = history(student, "expected_updates", q, (0, 0), outcomes, 7, fraction(student.random))
    expect_history(student, got, student.expected("history", got))


@number(3)
@weight(0.5)
@tags("expected_updates", "history")
def test_expected_effects(student: Student) -> None:
    """Expected updates change q[s, a] in place, and nothing else."""
    for budget in (0, 6):
        expect_only_the_entry_changes(student, "expected_updates", budget)


@number(4)
@weight(1.5)
@tags("sample_updates", "step size", "update", "history")
def test_one_outcome(student: Student) -> None:
    """Sample update t is a TD update with alpha = 1 / t."""
    for s_next, terminated in [(1, False), (0, False), (2, True), (3, False)]:
        r = student.random.randint(1, 5)  # an integer, as many models pay
        outcomes = [(1.0, s_next, r, terminated)]
        q = np.array([[1.0, 90.0], [7.0, 3.0], [4.0, 5.0], [-6.5, -2.5]])
        got = history(student, "sample_updates", q, (0, 1), outcomes, 4, fraction(student.random))
        expect_history(student, got, student.expected(f"to state {s_next}", got))


@number(5)
@weight(1)
@tags("sample_updates", "step size", "update", "history")
@settings(max_examples=4)
@given(start=st.integers(-99, 99), n_outcomes=st.integers(1, 4), budget=st.integers(1, 12))
@example(start=9, n_outcomes=3, budget=40)
def test_running_mean(student: Student, start: int, n_outcomes: int, budget: int) -> None:
    """Wherever the entry starts, it is the mean of the targets drawn, if those hold still."""
    # State 1 is worth 0, so each target is a reward. The first outcome is twice as likely.
    rewards = student.random.sample([1.0, 3.0, 8.0, 21.0, 55.0], n_outcomes)
    outcomes = [((1 + (k == 0)) / (n_outcomes + 1), 1, r, False) for k, r in enumerate(rewards)]
    q = np.array([[start], [0.0]])
    got = history(student, "sample_updates", q, (0, 0), outcomes, budget, 0.5)
    total = 0.0
    for t, value in enumerate(got, 1):
        means = [(total + r) / t for r in rewards]
        if not any(same(value, mean) for mean in means):
            raise student.failure(
                f"After draw {t}, the entry is not the mean of the targets drawn.",
                Before=f"history {show(got[: t - 1])}",
                Expected=f"one of {show(means)}",
                Yours=show(value),
            )
        total = round(value * t)
    expect_length(student, got, budget)


@number(6)
@weight(1)
@tags("sample_updates", "draws")
def test_chances(student: Student) -> None:
    """Outcomes are drawn by their probabilities."""
    chances = student.random.sample([0.1, 0.2, 0.7], 3)
    for marked, chance in enumerate(chances):
        expect_frequencies(
            Counter("drawn" if hit else "not" for hit in hits(student, chances, marked, 800)),
            {"drawn": chance, "not": 1 - chance},
            f"Outcome {marked} is drawn with the wrong chance, to judge by when the history rises.",
            Given=f"outcomes with probabilities {show(chances)}; that one pays 1, the others 0",
        )


@number(7)
@weight(0.5)
@tags("sample_updates", "history")
def test_sample_effects(student: Student) -> None:
    """Sample updates change q[s, a] in place, and nothing else."""
    for budget in (0, 6):
        expect_only_the_entry_changes(student, "sample_updates", budget)


@number(8)
@weight(0.5)
@tags("sample_updates", "randomness")
def test_same_seed(student: Student) -> None:
    """Equal seeds give equal histories, and different seeds different ones."""
    seed = student.random.randrange(10**6)
    first, again, other = (hits(student, [0.5, 0.5], 0, 80, n) for n in (seed, seed, seed + 1))
    if first != again:
        raise student.failure(
            "Two runs with equal rng seeds differ, so some randomness does not come from rng. "
            "Look for random, np.random or a generator of your own."
        )
    if first == other:
        raise student.failure("Runs with different rng seeds agree, so rng is not being used.")


@number(13)
@weight(0)
@tags("expected_updates", "update")
def test_expected_follows_rewards(student: Student) -> None:
    """Every outcome's reward counts in expected updates."""
    expect_rewards_to_count(student, "expected_updates")


@number(14)
@weight(0)
@tags("sample_updates", "draws")
def test_samples_follow_rewards(student: Student) -> None:
    """Every outcome's reward comes to count in sample updates."""
    expect_rewards_to_count(student, "sample_updates", rng=student.rng())
