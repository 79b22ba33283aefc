"""Hidden checks for sample_updates.py."""

import math
from collections import Counter

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import TOLERANCE, Student, expect_frequencies, show
from rl_lab import Outcome, Pair, QTable
from rl_lab.generated import random_outcomes

from ..oracles.values import backup
from ..shared.compare import expect_table
from ..shared.inputs import edge_gammas, mild_reward, shapes, table
from .cases import expect_history, expect_length, history, hits


def generated(
    student: Student, shape: tuple[int, int], b: int
) -> tuple[QTable, Pair, list[Outcome]]:
    """Of several outcomes one is a self-loop, and of more than three one is impossible."""
    random = student.random
    s, a = random.randrange(shape[0]), random.randrange(shape[1])
    outcomes = random_outcomes(random, shape[0], b - (b > 3), 0.3)
    if b > 1:
        outcomes[0] = (outcomes[0][0], s, outcomes[0][2], False)
    outcomes += [(0.0, s, 99.0, True)] * (b > 3)
    random.shuffle(outcomes)
    return table(random, shape), (s, a), outcomes


def expect_legal_samples(
    student: Student, q: QTable, pair: Pair, outcomes: list[Outcome], budget: int, gamma: float
) -> None:
    want = q.copy()
    got = history(student, "sample_updates", q, pair, outcomes, budget, gamma)
    possible = [[(1.0, *outcome[1:])] for outcome in outcomes if outcome[0]]
    for t, value in enumerate(got, 1):
        old = float(want[pair])
        allowed = [old + (backup(want, drawn, gamma) - old) / t for drawn in possible]
        if not any(
            math.isclose(value, each, rel_tol=TOLERANCE, abs_tol=TOLERANCE) for each in allowed
        ):
            raise student.failure(
                f"No outcome that can be drawn explains update {t}.",
                Before=f"q{list(pair)} = {show(old)}",
                Expected=f"one of {show(allowed)}",
                Yours=show(value),
            )
        want[pair] = value
    expect_length(student, got, budget)
    expect_table(student, q, want, "q does not end as the history says.")


@number(9)
@weight(1.5)
@tags("expected_updates", "cost", "update", "history")
@settings(max_examples=15)
@given(shape=shapes, b=st.integers(1, 6), budget=st.integers(0, 20), gamma=edge_gammas)
@example(shape=(1, 1), b=1, budget=1, gamma=0.9)
@example(shape=(3, 2), b=1, budget=3, gamma=0.9)
@example(shape=(3, 2), b=5, budget=4, gamma=0.9)
@example(shape=(2, 1), b=4, budget=14, gamma=1.0)
@example(shape=(4, 3), b=3, budget=6, gamma=0.0)
@example(shape=(2, 1), b=2, budget=80, gamma=0.5)  # settles, by ever smaller changes
@example(shape=(5, 2), b=300, budget=1250, gamma=0.9)
def test_any_expected_updates(
    student: Student, shape: tuple[int, int], b: int, budget: int, gamma: float
) -> None:
    """Expected updates are right for any outcomes and budget."""
    q, pair, outcomes = generated(student, shape, b)
    want, values = q.copy(), [float(q[pair])]
    for _ in range(budget // b):
        want[pair] = backup(want, outcomes, gamma)
        values.append(float(want[pair]))
    got = history(student, "expected_updates", q, pair, outcomes, budget, gamma)
    expect_history(student, got, np.repeat(values, b)[1 : budget + 1].tolist())
    expect_table(student, q, want, "q does not end as the history says.")


@number(10)
@weight(1.5)
@tags("sample_updates", "step size", "update", "history")
@settings(max_examples=15)
@given(shape=shapes, b=st.integers(1, 6), budget=st.integers(0, 20), gamma=edge_gammas)
@example(shape=(1, 1), b=1, budget=1, gamma=0.9)
@example(shape=(2, 1), b=4, budget=40, gamma=1.0)
@example(shape=(4, 3), b=5, budget=1, gamma=0.9)
@example(shape=(4, 3), b=6, budget=40, gamma=0.0)
@example(shape=(3, 2), b=6, budget=60, gamma=0.9)
def test_any_sample_updates(
    student: Student, shape: tuple[int, int], b: int, budget: int, gamma: float
) -> None:
    """Every sample update is one that some possible outcome explains."""
    expect_legal_samples(student, *generated(student, shape, b), budget, gamma)


@number(11)
@weight(1)
@tags("sample_updates", "step size", "update", "history")
def test_long_run(student: Student) -> None:
    """The step size keeps falling, and the smallest change is still made."""
    r = mild_reward(student.random)
    outcomes = [(0.5, 1, r, False), (0.5, 1, r + 10, False)]
    expect_legal_samples(student, np.array([[3.0], [2.0]]), (0, 0), outcomes, 2500, 0.5)
    expect_legal_samples(student, np.zeros((1, 1)), (0, 0), [(1.0, 0, r * 1e-7, False)], 5, 0.5)


@number(12)
@weight(1)
@tags("sample_updates", "draws")
def test_independent_draws(student: Student) -> None:
    """Draws are independent, and rare outcomes get their share."""
    drawn = hits(student, [0.5, 0.5], student.random.randrange(2), 800)
    expect_frequencies(
        Counter(zip(drawn[::2], drawn[1::2], strict=False)),
        {(first, second): 0.25 for first in (True, False) for second in (True, False)},
        "Two draws in a row give one of two equally likely outcomes with the wrong chances.",
    )
    if bytes(drawn[:60]) in bytes(drawn[1:]):  # by chance, once in 1e15
        raise student.failure("Your first 60 draws come round again. Draw afresh for each update.")
    for chances, marked in [
        ([0.004] * 5 + [0.98], 5),
        ([0.005] * 120 + [0.4], 120),
        ([0.0, 1.0], 0),
    ]:
        expect_frequencies(
            Counter("drawn" if hit else "not" for hit in hits(student, chances, marked, 1500)),
            {"drawn": chances[marked], "not": 1 - chances[marked]},
            f"Of {len(chances)} outcomes, number {marked} is drawn with the wrong chance.",
            Given=f"the probabilities {show(chances)}",
        )
