"""Public checks for backups.py.

`student.expected` is what the course's solution gave for the same inputs. The inputs come from
`student.random`, and grading runs each check on others too.
"""

from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import given, settings
from hypothesis import strategies as st

from bellmark.checks import Failure, Student, as_number, same, show, show_named
from rl_lab import QTable, Sample, marshmallows
from rl_lab.generated import random_outcomes
from rl_lab.marshmallows import ACTION_NAMES, EAT, STATE_NAMES, WAIT

from ..shared.compare import expect_learning, expect_table
from ..shared.inputs import alpha_and_gamma, fraction, gammas, reward, shapes, table


def expect_backup(student: Student, name: str, q: QTable, items: list[Any], label: str) -> None:
    """`items` are outcomes or samples."""
    got = student.call(name, q.copy(), items, fraction(student.random))
    student.expect(got, student.expected(label, got), f"{name} returns the wrong value.")


def expect_arguments_unchanged(student: Student, name: str, items: list[Any]) -> None:
    q = table(student.random, (3, 3))
    before = q.copy()
    got = as_number(student.call(name, q, items, 0.5), f"The result of {name}")
    expect_table(student, q, before, f"{name} changed q.")
    if student.changed:
        raise student.failure(f"{name} changed its list.", Yours=show(student.changed[0]))
    if same(got, student.call(name, before + 1, items, 0.5)):
        raise student.failure(f"{name} gives {show(got)} whatever q holds.")


def expect_td(student: Student, q: QTable, label: str, *step: Any) -> None:
    """`step` is (s, a, s_next, r, terminated)."""
    student.call("td_update", q, *step, **alpha_and_gamma(student.random))
    want = np.array(student.expected(label, q))
    expect_table(student, q, want, "td_update leaves the wrong table.")


def expect_backup_looks_ahead(student: Student, name: str, *probability: float) -> None:
    s_next = student.random.randrange(4)

    def backed_up(r: float, next_value: float) -> float:
        q = np.zeros((4, 2))
        q[s_next] = next_value, 2 * next_value
        items = [(*probability, s_next, r, terminated) for terminated in (False, True)]
        return as_number(student.call(name, q, items, 0.75), f"The result of {name}")

    expect_learning(student, backed_up, "The result")


def fractional_table(student: Student) -> QTable:
    """Two rows that give no target a whole value, so that losing the fraction always shows."""
    return table(student.random, (2, 2)) + 1 / 7


def some_samples(student: Student, states: range, count: int) -> list[Sample]:
    return [(student.random.choice(states), reward(student.random), False) for _ in range(count)]


@number(1)
@weight(2)
@tags("expected_backup", "update", "endings", "average")
def test_expected_backup(student: Student) -> None:
    """An expected backup weights each target by its probability."""
    q = table(student.random, (2, 2))
    expect_backup(student, "expected_backup", q, [(1.0, 1, 2.0, False)], "one outcome")
    mdp = marshmallows()
    q = table(student.random, mdp.shape)
    q[1], q[5] = -abs(q[1]), abs(q[5])  # one row is all negative, and one all positive
    for s, a in np.ndindex(mdp.shape):
        label = f"Marshmallows {STATE_NAMES[s]} {ACTION_NAMES[a]}"
        expect_backup(student, "expected_backup", q, list(mdp.model[s][a]), label)
    whole = [(0.25, 0, 2, False), (0.75, 1, -3, False)]
    expect_backup(student, "expected_backup", fractional_table(student), whole, "integer rewards")


@number(2)
@weight(1)
@tags("expected_backup", "update", "endings", "average")
def test_expected_backup_outcomes(student: Student) -> None:
    """Outcomes may terminate, and may share a next state."""
    q, r = table(student.random, (2, 2)), reward(student.random)
    cases: dict[str, list[Any]] = {
        "terminates": [(1.0, 1, r, True)],
        "terminates first": [(0.25, 0, r, True), (0.75, 1, 6.0, False)],
        "terminates last": [(0.25, 0, r, False), (0.75, 1, 6.0, True)],
        "two rewards": [(0.25, 1, r, False), (0.75, 1, 6.0, False)],
        "NumPy's flags": [(0.25, 0, r, np.True_), (0.75, 1, 6.0, np.False_)],
        "listed twice": [(0.25, 1, r, False), (0.5, 0, 6.0, False), (0.25, 1, r, False)],
    }
    for label, outcomes in cases.items():
        expect_backup(student, "expected_backup", q, outcomes, label)


@number(3)
@weight(2)
@tags("monte_carlo_backup", "update", "average")
def test_monte_carlo_backup(student: Student) -> None:
    """A Monte Carlo backup is the mean target of its samples."""
    q = table(student.random, (3, 2))
    q[0] = -abs(q[0])  # a row that is all negative
    for count in (1, 2, 3, 7):
        samples = some_samples(student, range(3), count)
        expect_backup(student, "monte_carlo_backup", q, samples, f"{count} samples")
    repeated = [(0, 1.0, False), (0, 1.0, False), (2, -3.0, False)]
    expect_backup(student, "monte_carlo_backup", q, repeated, "a sample seen twice")
    q, whole = fractional_table(student), [(0, 2, False), (1, -3, False), (0, 5, False)]
    expect_backup(student, "monte_carlo_backup", q, whole, "integer rewards")


@number(4)
@weight(1)
@tags("monte_carlo_backup", "update", "endings", "average")
def test_monte_carlo_terminated(student: Student) -> None:
    """A sample that terminated has no future."""
    q, r = table(student.random, (2, 2)), reward(student.random)
    expect_backup(student, "monte_carlo_backup", q, [(1, r, True)], "alone")
    mixed = [(0, r, False), (1, 6.0, True), (1, -7.0, False)]
    expect_backup(student, "monte_carlo_backup", q, mixed, "among others")
    flags = [(0, r, np.True_), (1, 6.0, np.False_)]
    expect_backup(student, "monte_carlo_backup", q, flags, "NumPy's flags")


@number(5)
@weight(0.5)
@tags("expected_backup", "arguments")
def test_expected_backup_changes_nothing(student: Student) -> None:
    """An expected backup leaves its arguments unchanged."""
    outcomes = [(0.25, 1, 2.0, False), (0.5, 2, 1.0, True), (0.25, 0, 3.0, False)]
    more = random_outcomes(student.random, 3, 4)
    for items in (outcomes, more):
        expect_arguments_unchanged(student, "expected_backup", items)


@number(6)
@weight(0.5)
@tags("monte_carlo_backup", "arguments")
def test_monte_carlo_changes_nothing(student: Student) -> None:
    """A Monte Carlo backup leaves its arguments unchanged."""
    samples = [(1, 2.0, False), (2, 1.0, True), (0, 3.0, False)]
    expect_arguments_unchanged(student, "monte_carlo_backup", samples)


@number(7)
@weight(1)
@tags("td_update", "update")
def test_lecture_example(student: Student) -> None:
    """The lecture's worked example, step by step.

    A step is a state, an action, the next state and a reward. It is tried with the lecture's alpha
    and gamma, and then with others.
    """
    steps = [("0T", EAT, "0F", 0), ("0F", EAT, "1F", -1), ("0T", EAT, "0F", 0)]
    steps += [("0F", WAIT, "1F", -1), ("0T", EAT, "0F", 0)]
    for alpha, gamma in [(0.1, 0.9), alpha_and_gamma(student.random).values()]:
        q = np.zeros((6, 2))
        for i, (name, a, next_name, r) in enumerate(steps, 1):
            s, s_next = STATE_NAMES.index(name), STATE_NAMES.index(next_name)
            student.call("td_update", q, s, a, s_next, float(r), False, alpha=alpha, gamma=gamma)
            want = np.array(student.expected(f"step {i}, {alpha=}, {gamma=}", q))
            headline = f"Step {i}: {name}, {ACTION_NAMES[a]} -> {next_name}, reward {r}"
            expect_table(student, q, want, headline)


@number(8)
@weight(1)
@tags("td_update", "update")
def test_td_update(student: Student) -> None:
    """A TD update moves one entry, up or down, toward the target."""
    far_above, far_below = 30.0, -30.0  # every value of the table is within 10 of 0
    for a, r in [(0, far_above), (1, far_below), (0, 0.0), (1, reward(student.random))]:
        for s_next in (1, 0):  # another state, and the same one
            q = table(student.random, (2, 2))
            expect_td(student, q, f"{a=}, {r=}, {s_next=}", 0, a, s_next, r, False)
    expect_td(student, fractional_table(student), "an integer reward", 1, 0, 0, 2, False)
    negative = -abs(table(student.random, (3, 2)))
    expect_td(student, negative, "negative values", 2, 0, 1, reward(student.random), np.False_)


@number(9)
@weight(1)
@tags("td_update", "update", "endings")
def test_td_update_terminated(student: Student) -> None:
    """After a step that terminated, the target is the reward alone."""
    for s_next, terminated in [(1, True), (0, True), (1, np.True_)]:
        q, label = table(student.random, (2, 2)), f"{s_next=}, {type(terminated) is bool}"
        expect_td(student, q, label, 0, 1, s_next, reward(student.random), terminated)


@number(10)
@weight(1)
@tags("td_update.equivalence")
@settings(max_examples=10)
@given(shape=shapes, count=st.integers(2, 6), gamma=gammas)
def test_td_equals_monte_carlo(
    student: Student, shape: tuple[int, int], count: int, gamma: float
) -> None:
    """TD updates add up to the Monte Carlo backup, in both true forms.

    Hypothesis picks the table's shape, the number of samples and gamma. If the property fails, it
    looks for the smallest of each at which it still does.
    """
    q = table(student.random, shape)
    samples = some_samples(student, range(1, shape[0]), count)  # none loops back to state 0
    mean = student.call("monte_carlo_backup", q.copy(), samples, gamma)
    in_turn, summed = q.copy(), q[0, 0]
    for k, sample in enumerate(samples, 1):
        student.call("td_update", in_turn, 0, 0, *sample, alpha=1 / k, gamma=gamma)
        old = q.copy()
        student.call("td_update", old, 0, 0, *sample, alpha=1 / count, gamma=gamma)
        summed += old[0, 0] - q[0, 0]
    forms = {
        "one after another, with alpha = 1/k on the k-th": in_turn[0, 0],
        f"each against the old table with alpha = 1/{count}, and summed": summed,
    }
    for form, value in forms.items():
        if not same(mean, value):
            raise Failure(
                f"TD updates of q[0, 0], made {form}, should equal the Monte Carlo backup.",
                Given=show_named(q=q, samples=samples, gamma=gamma),
                Yours=f"{show(value)} by td_update, {show(mean)} by monte_carlo_backup",
            )


@number(16)
@weight(0)
@tags("td_update", "update")
def test_td_update_learns(student: Student) -> None:
    """What a TD update learns depends on the reward and on the next state's values."""
    s, s_next = student.random.sample(range(4), 2)

    def learned(r: float, next_value: float) -> QTable:
        q = np.zeros((4, 2))
        q[s_next] = next_value, 2 * next_value
        for terminated in (True, False):
            student.call("td_update", q, s, 1, s_next, r, terminated, alpha=0.5, gamma=0.75)
        return q[s, :]

    expect_learning(student, learned, f"q[{s}]")


@number(17)
@weight(0)
@tags("expected_backup", "update")
def test_expected_backup_looks_ahead(student: Student) -> None:
    """An expected backup depends on the reward and on the next state's values."""
    expect_backup_looks_ahead(student, "expected_backup", 0.5)


@number(18)
@weight(0)
@tags("monte_carlo_backup", "update")
def test_monte_carlo_looks_ahead(student: Student) -> None:
    """A Monte Carlo backup depends on the reward and on the next state's values."""
    expect_backup_looks_ahead(student, "monte_carlo_backup")
