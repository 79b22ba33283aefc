"""Hidden checks for expectimax.py."""

from copy import deepcopy

from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import Student, show
from rl_lab import Model

from ..oracles.horizon import horizon_values
from ..oracles.zeros import zeros
from ..shared.inputs import edge_gammas
from ..shared.lookahead import generated, graph, tree
from .cases import LOOK_UPS_PER_NODE, HostedModel, expect_values, search
from .test_public import check_look_ups

shapes = st.tuples(st.integers(1, 6), st.integers(1, 3))


def compare(student: Student, model: Model, s: int, depth: int, gamma: float) -> None:
    got = search(student, model, s, depth, gamma)
    expect_values(student, got, horizon_values(model, depth, gamma)[s], model)


@number(9)
@weight(3)
@tags("expectimax")
@settings(max_examples=15)
@given(shape=shapes, outcomes=st.integers(1, 3), depth=st.integers(1, 3), gamma=edge_gammas)
@example(shape=(4, 2), outcomes=1, depth=7, gamma=0.25)
@example(shape=(3, 2), outcomes=2, depth=2, gamma=0.0)
@example(shape=(3, 2), outcomes=2, depth=3, gamma=1.0)
@example(shape=(4, 3), outcomes=2, depth=3, gamma=0.9)
def test_generated_models(
    student: Student, shape: tuple[int, int], outcomes: int, depth: int, gamma: float
) -> None:
    """On generated MDPs, the values are those of dynamic programming."""
    model = generated(student.random, shape, outcomes, ending=0.25)
    compare(student, model, student.random.randrange(shape[0]), depth, gamma)


@number(10)
@weight(1.5)
@tags("expectimax")
def test_extremes(student: Student) -> None:
    """Deep searches, many actions, rare outcomes, zeros and huge costs count."""
    random = student.random
    compare(student, generated(random, (7, 1), 1, ending=0), 3, 50, 1.0)
    compare(student, generated(random, (4, 2), 1, ending=0), 0, 6, 1.0)
    compare(student, generated(random, (300, 1), 12, ending=0.2), 299, 2, 1.0)
    compare(student, generated(random, (2, 12), 1, ending=0), 1, 2, 1.0)
    compare(student, zeros(random), 0, 4, 0.9)
    rare = [(1e-9, 1, 1e9, False), (0.0, 1, 7.0, False), (1 - 1e-9, 0, 0.0, False)]
    costly = {a: [(1.0, 1, -1e12 * random.randint(1, 9), False)] for a in range(2)}
    twice = [(0.5, 0, 0.0, False)] * 2
    compare(student, {0: {0: rare, 1: twice}, 1: costly}, 0, 3, 1.0)
    compare(student, {0: {0: [(0.5, 0, 3.0, False)] * 2}}, 0, 2, 1.0)


@number(11)
@weight(1.5)
@tags("expectimax", "reads")
def test_look_ups_on_generated_models(student: Student) -> None:
    """On generated MDPs, the search stays within its depth and its budget."""
    random = student.random
    for depth, ending in [(0, 0.0), (1, 0.0), (2, 0.5), (3, 0.0), (3, 0.4)]:
        model = generated(random, (60, 2), 2, ending)
        check_look_ups(student, model, random.randrange(60), depth, 0.9)
    check_look_ups(student, graph(random, {s: [(s + 1) % 20] for s in range(20)}), 5, 10, 1.0)


@number(12)
@weight(1)
@tags("expectimax", "memory")
def test_calls_are_independent(student: Student) -> None:
    """A search leaves the model unchanged, and keeps nothing for the next."""
    first, second = (tree(student.random, 2, [0.75, 0.25], 2) for _ in range(2))
    for model, gamma in [(first, 0.5), (first, 0.9), (second, 0.9)]:
        got = student.call("expectimax", deepcopy(model), 0, depth=2, gamma=gamma)
        if student.changed:
            raise student.failure("expectimax changed the model.", Yours=show(student.changed[0]))
        expect_values(student, got, horizon_values(model, 2, gamma)[0], "as in the call")
    # The caller may edit a model between two searches, so even the same object is read afresh.
    hosted, times = HostedModel(graph(student.random, {0: [1], 1: [1]})), 2 * LOOK_UPS_PER_NODE
    student.repeat(times, "expectimax", hosted, 0, depth=2, gamma=0.5)
    for s in (0, 1):
        if hosted.look_ups[s, 0] < times:
            raise student.failure(
                "Each search must read the model afresh: it may have changed since the last.",
                Expected=f"a look-up of model[{s}][0] in each of {times} searches",
                Yours=f"{hosted.look_ups[s, 0]} in all",
            )
