"""Public checks for sparse_sampling.py."""

from collections import Counter

from gradescope_utils.autograder_utils.decorators import number, tags, weight

from bellmark.kit.student import Student
from rl_lab import Model

from ..shared.inputs import fraction, mild_reward, reward
from ..shared.lookahead import REVISITS, endings, graph, tree
from .cases import expect_calls, expect_values, search


def compare(student: Student, model: Model, depth: int, width: int, gamma: float = 1.0) -> None:
    """Against the reference's result. Gamma is 1 in checks that are not about it."""
    got, calls = search(student, model, depth, width, gamma)
    expect_values(student, got, student.expected(f"call {student.calls}", got), calls)


def compare_calls(student: Student, model: Model, depth: int, width: int) -> None:
    _, calls = search(student, model, depth, width, 0.5)
    made = Counter(call.s for call in calls if call.a == 0)
    want = student.expected(f"call {student.calls}", sorted(made.items()))
    expect_calls(student, calls, dict(want), len(model[0]))


@number(1)
@weight(2)
@tags("sparse_sampling")
def test_last_step(student: Student) -> None:
    """With one step left an estimate is the mean reward; with none, 0."""
    random = student.random
    for n_actions, width in [(1, 2), (2, 3), (3, 1)]:
        compare(student, tree(random, n_actions, [1 / width] * width, 1), 1, width)
    r = mild_reward(random)
    compare(student, {0: {0: [(1 / 3, 0, x, False) for x in (r, r + 6, r)]}}, 1, 3)
    compare(student, tree(random, 2, [1.0], 1), 0, 2)


@number(2)
@weight(2)
@tags("sparse_sampling")
def test_best_next_action(student: Student) -> None:
    """The future is the highest estimate in the next state, discounted."""
    for n_actions, depth in [(1, 2), (2, 2), (3, 2), (1, 4), (2, 3)]:
        model = tree(student.random, n_actions, [1.0], depth)
        compare(student, model, depth, width=1, gamma=fraction(student.random))
    costs = {a: [(1.0, 0, -abs(reward(student.random)), False)] for a in range(2)}
    compare(student, {0: costs}, depth=2, width=1)


@number(3)
@weight(2)
@tags("sparse_sampling")
def test_every_sample_is_searched(student: Student) -> None:
    """Every sample's future counts, and the width is the same at each level."""
    for n_actions, depth, width in [(1, 2, 2), (2, 2, 2), (2, 2, 3), (1, 3, 2)]:
        compare(student, tree(student.random, n_actions, [1 / width] * width, depth), depth, width)


@number(4)
@weight(1.5)
@tags("sparse_sampling")
def test_termination(student: Student) -> None:
    """A sample that terminates has its reward and no future."""
    compare(student, endings(student.random), depth=2, width=2)


@number(5)
@weight(1.5)
@tags("sparse_sampling")
def test_calls(student: Student) -> None:
    """Each action gets as many samples as the width, and none past the end."""
    width = student.random.randint(2, 4)
    compare_calls(student, tree(student.random, 2, [1 / width] * width, 2), 2, width)
    compare_calls(student, tree(student.random, 2, [1 / width] * width, 2), 1, width)
    compare_calls(student, tree(student.random, 2, [1.0], 1), 0, width)
    compare_calls(student, {s: {0: [(1.0, 1, 2.0, True)]} for s in range(2)}, 3, width)


@number(6)
@weight(1)
@tags("sparse_sampling")
def test_meeting_a_state_again(student: Student) -> None:
    """A state that comes up again gets a new search."""
    width = student.random.randint(2, 4)
    compare_calls(student, graph(student.random, {0: [1], 1: [2], 2: [2]}), 3, width)
    for successors in REVISITS:
        compare(student, graph(student.random, successors), depth=3, width=2)
