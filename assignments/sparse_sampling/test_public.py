"""Public checks for sparse_sampling.py."""

from collections import Counter

from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import Student
from rl_lab import Model

from ..shared.inputs import fraction, mild_reward
from ..shared.lookahead import (
    REVISITS,
    costs,
    endings,
    expect_rewards_to_count,
    generated,
    graph,
    integer_rewards,
    tree,
)
from ..shared.simulator import show_calls, simulator_of
from .cases import expect_calls, expect_values, search


def compare(student: Student, model: Model, depth: int, width: int, gamma: float = 1.0) -> None:
    """Against the reference's result. Gamma is 1 in checks that are not about it."""
    got, calls = search(student, model, depth, width, gamma)
    expect_values(student, got, student.expected(f"call {student.calls}", got), calls)


def compare_calls(student: Student, model: Model, depth: int, width: int) -> None:
    """Each pair must be sampled as often as the reference samples it."""
    _, calls = search(student, model, depth, width, 0.5)
    made = Counter(call.s for call in calls if call.a == 0)
    want = student.expected(f"call {student.calls}", sorted(made.items()))
    expect_calls(student, calls, dict(want), len(model[0]))


@number(1)
@weight(2)
@tags("sparse_sampling", "depth", "chance", "repeats")
def test_last_step(student: Student) -> None:
    """With one step left an estimate is the mean reward; with none, 0."""
    random = student.random
    for n_actions, width in [(1, 2), (2, 3), (3, 1)]:
        compare(student, tree(random, n_actions, [1 / width] * width, 1), 1, width)
    r = mild_reward(random)  # it comes up twice, and so counts twice
    compare(student, {0: {0: [(1 / 3, 0, x, False) for x in (r, r + 6, r)]}}, 1, 3)
    compare(student, tree(random, 2, [1.0], 1), 0, 2)


@number(2)
@weight(2)
@tags("sparse_sampling", "future", "rounding")
def test_best_next_action(student: Student) -> None:
    """The future is the highest estimate in the next state, discounted."""
    for n_actions, depth in [(1, 2), (2, 2), (3, 2), (1, 4), (2, 3)]:
        model = tree(student.random, n_actions, [1.0], depth)
        compare(student, model, depth, width=1, gamma=fraction(student.random))
    compare(student, costs(student.random), depth=2, width=1)
    compare(student, integer_rewards(student.random), depth=2, width=2, gamma=0.25)


@number(3)
@weight(2)
@tags("sparse_sampling", "chance")
def test_every_sample_is_searched(student: Student) -> None:
    """Every sample's future counts, and the width is the same at each level."""
    for n_actions, depth, width in [(1, 2, 2), (2, 2, 2), (2, 2, 3), (1, 3, 2)]:
        compare(student, tree(student.random, n_actions, [1 / width] * width, depth), depth, width)


@number(4)
@weight(1.5)
@tags("sparse_sampling", "endings")
def test_termination(student: Student) -> None:
    """A sample that terminates has its reward and no future."""
    compare(student, endings(student.random), depth=2, width=2)


@number(5)
@weight(1)
@tags("sparse_sampling", "reads")
def test_calls(student: Student) -> None:
    """Each action gets as many samples as the width, and none past the end."""
    width = student.random.randint(2, 4)
    compare_calls(student, tree(student.random, 2, [1 / width] * width, 2), 2, width)
    compare_calls(student, tree(student.random, 2, [1 / width] * width, 2), 1, width)
    compare_calls(student, tree(student.random, 2, [1.0], 1), 0, width)
    compare_calls(student, {s: {0: [(1.0, 1, 2.0, True)]} for s in range(2)}, 3, width)


@number(6)
@weight(1)
@tags("sparse_sampling", "repeats")
def test_meeting_a_state_again(student: Student) -> None:
    """A state that comes up again gets a new search."""
    width = student.random.randint(2, 4)
    compare_calls(student, graph(student.random, {0: [1], 1: [2], 2: [2]}), 3, width)
    for successors in REVISITS:
        compare(student, graph(student.random, successors), depth=3, width=2)


@number(7)
@weight(0.5)
@tags("sparse_sampling", "reads")
@settings(max_examples=6)
@given(
    n_states=st.integers(1, 30),
    n_actions=st.integers(1, 2),
    width=st.integers(1, 3),
    depth=st.integers(1, 2),
)
@example(n_states=2, n_actions=1, width=2, depth=3)
def test_cost_is_independent_of_the_states(
    student: Student, n_states: int, n_actions: int, width: int, depth: int
) -> None:
    """The calls depend on the width and the depth, not on the number of states."""
    model = generated(student.random, (n_states, n_actions), 2, ending=0)
    simulator = simulator_of(model, student.random, budget=1000)
    student.call("sparse_sampling", simulator, 0, depth=depth, width=width, gamma=0.5)
    levels = [(n_actions * width) ** level for level in range(1, depth + 1)]
    if len(simulator.calls) != sum(levels):
        raise student.failure(
            "Each level of the search should make n_actions x width times the calls of the last.",
            World=f"n_states = {n_states}, n_actions = {n_actions}, and nothing terminates",
            Samples=show_calls(simulator.calls),
            Expected=f"{' + '.join(map(str, levels))} calls",
            Yours=str(len(simulator.calls)),
        )


@number(12)
@weight(0)
@tags("sparse_sampling", "idea")
def test_rewards_count(student: Student) -> None:
    """An estimate rises and falls with the rewards ahead."""
    expect_rewards_to_count(student, lambda model: search(student, model, 3, 2, gamma=1.0)[0])
