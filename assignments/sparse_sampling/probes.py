"""Fixed experiments whose outcomes tell known mistakes apart."""

from collections import Counter
from random import Random
from typing import Any

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.kit.student import Student
from rl_lab import Model

from ..shared.lookahead import endings, graph, tree
from .cases import search


def outcome(student: Student, model: Model, depth: int, width: int) -> list[Any]:
    """The result, and the number of calls at each state."""
    got, calls = search(student, model, depth, width, 0.9)
    return [got, sorted(Counter(call.s for call in calls).items())]


@tags("sparse_sampling")
def values(student: Student) -> list[Any]:
    model = tree(Random(1), 2, [1 / 3] * 3, 2)
    return [outcome(student, model, depth, 3) for depth in (1, 2)]


@tags("sparse_sampling")
def no_step_left(student: Student) -> list[Any]:
    return outcome(student, endings(Random(2)), 0, 2)


@tags("sparse_sampling")
def termination(student: Student) -> list[Any]:
    return outcome(student, endings(Random(3)), 2, 2)


@tags("sparse_sampling")
def repeats_and_costs(student: Student) -> list[Any]:
    repeated = {0: {0: [(1 / 3, 0, r, False) for r in (1.0, 7.0, 1.0)]}}
    costs = {0: {0: [(1.0, 0, -2.0, False)], 1: [(1.0, 0, -3.0, False)]}}
    chain = graph(Random(4), {0: [1], 1: [2], 2: [3], 3: [3]})
    return [outcome(student, *case) for case in [(repeated, 1, 3), (costs, 3, 1), (chain, 3, 2)]]
