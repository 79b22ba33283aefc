"""Hidden checks for sparse_sampling.py."""

from collections import Counter
from random import Random
from statistics import fmean

from gradescope_utils.autograder_utils.decorators import number, tags, weight
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bellmark.checks import Student
from rl_lab import Model, timed_marshmallows

from ..oracles.horizon import horizon_values
from ..oracles.zeros import zeros
from ..shared.inputs import edge_gammas, reward
from ..shared.lookahead import generated, graph, nodes, tree
from ..shared.simulator import HostedSimulator, simulator_of
from .cases import dealer, expect_calls, expect_values, search

sizes = st.integers(1, 3)


def rough_tree(random: Random, n_actions: int, width: int, depth: int) -> Model:
    """A tree with rewards of both signs, and samples that terminate."""
    return {
        s: {
            a: [(p, s_next, reward(random), random.random() < 0.25) for p, s_next, _, _ in outcomes]
            for a, outcomes in actions.items()
        }
        for s, actions in tree(random, n_actions, [1 / width] * width, depth).items()
    }


def compare(student: Student, model: Model, depth: int, width: int, gamma: float, s: int) -> None:
    got, calls = search(student, model, depth, width, gamma, s)
    expect_values(student, got, horizon_values(model, depth, gamma)[s], calls)


@number(8)
@weight(3)
@tags("sparse_sampling")
@settings(max_examples=10)
@given(n_actions=st.integers(1, 2), width=sizes, depth=sizes, gamma=edge_gammas)
@example(n_actions=2, width=2, depth=2, gamma=0.0)
@example(n_actions=2, width=2, depth=3, gamma=1.0)
@example(n_actions=3, width=3, depth=2, gamma=0.9)
def test_generated_trees(
    student: Student, n_actions: int, width: int, depth: int, gamma: float
) -> None:
    """On generated trees, the estimates are exact for the samples drawn."""
    compare(student, rough_tree(student.random, n_actions, width, depth), depth, width, gamma, 0)


@number(9)
@weight(2)
@tags("sparse_sampling", "reads")
def test_calls_on_random_worlds(student: Student) -> None:
    """On Marshmallows and elsewhere, each sample gets one search of its own."""
    for s, depth, width in [(student.random.randrange(3), 4, 2), (13, 4, 3), (4, 2, 5)]:
        simulator = simulator_of(timed_marshmallows().model, student.random, budget=1000)
        student.call("sparse_sampling", simulator, s, depth=depth, width=width, gamma=1.0)
        # A timed state tells how many steps led to it.
        going_on = [call.s_next for call in simulator.calls if not call.terminated]
        searches = Counter([s, *(x for x in going_on if x // 6 - s // 6 < depth)])
        expect_calls(student, simulator.calls, {x: n * width for x, n in searches.items()}, 2)
    for gamma in (0.0, 0.9):
        model = rough_tree(student.random, 2, 2, 3)
        _, calls = search(student, model, 3, 2, gamma)
        expect_calls(student, calls, {x: 2 * n for x, n in nodes(model, 0, 3).items()}, 2)


@number(10)
@weight(1.5)
@tags("sparse_sampling")
def test_extremes(student: Student) -> None:
    """Deep and wide searches, many actions, zeros and huge costs come out right."""
    random = student.random
    compare(student, generated(random, (7, 1), 1, ending=0), 50, 1, 1.0, s=3)
    compare(student, generated(random, (4, 2), 1, ending=0), 6, 1, 1.0, s=1)
    compare(student, generated(random, (300, 12), 1, ending=0.2), 2, 1, 1.0, s=299)
    compare(student, rough_tree(random, 1, 260, 1), 1, 260, 1.0, s=0)
    compare(student, zeros(random), 4, 1, 0.9, s=0)
    # However long the samples agree, the next one may differ.
    usual, rare = ((1 / 60, 0, r, False) for r in random.sample([-7.0, 0.0, 2.0, 5.0], 2))
    compare(student, {0: {0: [usual] * 59 + [rare]}}, 1, 60, 1.0, s=0)
    costly = {a: [(1.0, 0, -1e12 * random.randint(1, 9), False)] for a in range(2)}
    compare(student, {0: costly}, 2, 2, 1.0, s=0)


@number(11)
@weight(1.5)
@tags("sparse_sampling", "memory", "repeats")
def test_searches_are_independent(student: Student) -> None:
    """Searches of one state share nothing, within a call or between calls."""
    chance = Random(student.random.random())
    for width in (3, 3, 2):
        simulator = HostedSimulator(
            (5, 1), lambda s, a: (min(s + 1, 4), abs(reward(chance)), False), 500
        )
        got = student.call("sparse_sampling", simulator, 0, depth=3, width=width, gamma=1.0)
        # With one action there is no maximum, so it does not matter which search got which sample.
        levels = [[call.r for call in simulator.calls if call.s == t] for t in range(3)]
        if not all(levels):
            expect_calls(student, simulator.calls, {t: width ** (t + 1) for t in range(3)}, 1)
        want = sum(map(fmean, levels))
        expect_values(student, got, [want], simulator.calls)
    simulator = dealer(graph(student.random, {0: [1], 1: [1]}), budget=500)
    student.repeat(3, "sparse_sampling", simulator, 0, depth=2, width=1, gamma=0.5)
    expect_calls(student, simulator.calls, {0: 3, 1: 3}, 1)
