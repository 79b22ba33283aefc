"""Hidden checks for backups.py: boundary values, odd sizes and scales, and properties."""

from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import Student, as_number, same, show
from rl_lab import Outcome, QTable, random_mdp
from rl_lab.generated import random_outcomes

from ..oracles.values import backup, optimal_q
from ..shared.compare import expect_table
from ..shared.inputs import alphas, edge_alphas, edge_gammas, gammas, reward, shapes, table

scales = st.sampled_from([1.0, 1e-6, 1e13 / 7, 1 / 3])  # against rounding, clipping and floors
counts = st.integers(1, 6)


def backup_inputs(
    student: Student, shape: tuple[int, int], count: int, scale: float
) -> tuple[QTable, list[Outcome]]:
    """Some next states are NumPy integers, some rewards are whole or zero, and one row is tied."""
    random = student.random
    q = table(random, shape) * scale
    q[0] = q[0, 0]
    return q, [
        (p, random.choice((int, np.int64))(s), random.choice((r * scale, r * scale, 0)), end)  # type: ignore[misc]
        for p, s, r, end in random_outcomes(random, shape[0], count, terminal_chance=0.3)
    ]


def expect_value(
    student: Student, name: str, q: QTable, items: list[Any], gamma: float, want: float
) -> None:
    size = float(np.abs(q).max())
    got = as_number(student.call(name, q.copy(), items, gamma), f"The result of {name}")
    if not same(got / size, want / size):
        headline = f"{name} returns the wrong value."
        raise student.failure(headline, Expected=show(want), Yours=show(got))


@number(11)
@weight(2)
@tags("expected_backup", "update", "endings", "average")
@settings(max_examples=20)
@given(shape=shapes, count=counts, gamma=edge_gammas, scale=scales)
@example(shape=(1, 1), count=1, gamma=0.5, scale=1.0)
@example(shape=(2, 2), count=5, gamma=0.0, scale=1.0)
@example(shape=(4, 3), count=5, gamma=1.0, scale=1e13 / 7)
@example(shape=(4, 1), count=5, gamma=0.5, scale=1e-6)
@example(shape=(30, 12), count=300, gamma=0.5, scale=1.0)
def test_expected_backup_anywhere(
    student: Student, shape: tuple[int, int], count: int, gamma: float, scale: float
) -> None:
    """Expected backups are right at any size, scale and gamma."""
    q, outcomes = backup_inputs(student, shape, count, scale)
    if count > 2:  # an outcome that cannot happen, and one that hardly ever does
        p, *rest = outcomes.pop()
        outcomes += [(0.0, 1, 9 * scale, False), (p - 1e-7, *rest), (1e-7, 1, 1e4 * scale, False)]  # type: ignore[list-item]
    expect_value(student, "expected_backup", q, outcomes, gamma, backup(q, outcomes, gamma))


@number(12)
@weight(1)
@tags("expected_backup", "update", "average")
@settings(max_examples=5)
@given(shape=shapes, gamma=gammas)
def test_optimal_values_are_a_fixed_point(
    student: Student, shape: tuple[int, int], gamma: float
) -> None:
    """Expected backups leave Q* as it is, and bring any other table closer to it."""
    model = random_mdp(*shape, seed=student.random.getrandbits(32), terminal_chance=0).model
    other = table(student.random, shape)
    best = optimal_q(model, other, gamma)
    for s in range(shape[0]):
        outcomes = list(model[s][0])
        got = student.call("expected_backup", best.copy(), outcomes, gamma)
        student.expect(
            got, best[s, 0], "q is Q* here, so the backup should equal the pair's entry."
        )
        got = as_number(
            student.call("expected_backup", other.copy(), outcomes, gamma), "The result"
        )
        bound = gamma * np.abs(other - best).max()
        if abs(got - best[s, 0]) > bound + 1e-9:
            raise student.failure(
                "A backup should shrink the distance to Q* by gamma or more.",
                Expected=f"within {bound:.4g} of {show(best[s, 0])}",
                Yours=show(got),
            )


@number(13)
@weight(2)
@tags("monte_carlo_backup", "update", "endings", "average")
@settings(max_examples=20)
@given(shape=shapes, count=counts, gamma=edge_gammas, scale=scales)
@example(shape=(1, 1), count=1, gamma=0.5, scale=1.0)
@example(shape=(2, 2), count=5, gamma=0.0, scale=1.0)
@example(shape=(4, 3), count=5, gamma=1.0, scale=1e13 / 7)
@example(shape=(4, 1), count=5, gamma=0.5, scale=1e-6)
@example(shape=(30, 12), count=1100, gamma=0.5, scale=1.0)
def test_monte_carlo_backup_anywhere(
    student: Student, shape: tuple[int, int], count: int, gamma: float, scale: float
) -> None:
    """Monte Carlo backups are right at any size, scale and gamma."""
    q, outcomes = backup_inputs(student, shape, count, scale)
    samples = [outcome[1:] for outcome in outcomes]
    want = backup(q, [(1 / count, *sample) for sample in samples], gamma)
    expect_value(student, "monte_carlo_backup", q, samples, gamma, want)


def expect_td(
    student: Student, q: QTable, step: tuple[Any, ...], alpha: float, gamma: float, scale: float = 1
) -> None:
    want = q.copy()
    want[step[:2]] += alpha * (backup(q, [(1.0, step[2], step[3], step[4])], gamma) - q[step[:2]])
    student.call("td_update", q, *step, alpha=alpha, gamma=gamma)
    expect_table(student, q, want, "td_update leaves the wrong table.", scale)


@number(14)
@weight(1)
@tags("td_update", "update")
@settings(max_examples=15)
@given(shape=shapes, alpha=alphas, gamma=gammas, scale=scales)
@example(shape=(1, 1), alpha=0.5, gamma=0.5, scale=1.0)
@example(shape=(4, 3), alpha=0.5, gamma=0.5, scale=1e13 / 7)
@example(shape=(4, 1), alpha=0.5, gamma=0.5, scale=1e-11)
@example(shape=(30, 12), alpha=0.5, gamma=0.5, scale=1.0)
def test_td_update_anywhere(
    student: Student, shape: tuple[int, int], alpha: float, gamma: float, scale: float
) -> None:
    """TD updates are right at any size and scale, and change one entry."""
    random = student.random
    for index in (int, np.int64):
        q = table(random, shape) * scale
        s, a, s_next = (index(random.randrange(n)) for n in (*shape, shape[0]))
        if random.random() < 0.3:
            q[s_next] = -abs(q[s_next])
        step = (s, a, s_next, reward(random) * scale, False)
        expect_td(student, q, step, alpha, gamma, scale)


@number(15)
@weight(1)
@tags("td_update", "update", "endings")
@settings(max_examples=16)
@given(alpha=edge_alphas, gamma=edge_gammas)
def test_td_update_boundaries(student: Student, alpha: float, gamma: float) -> None:
    """TD updates are right when alpha or gamma is 0 or 1, and when the reward is 0."""
    for s_next, r, terminated in [(1, 3, False), (0, -2.5, False), (1, 0.0, True), (0, 1.5, True)]:
        q = table(student.random, (2, 2))
        expect_td(student, q, (0, int(q[0].argmax()), s_next, r, terminated), alpha, gamma)
