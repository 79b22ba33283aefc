"""Fixed experiments whose outcomes tell known mistakes apart."""

from random import Random
from typing import Any

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.kit.execute import Step
from bellmark.kit.student import Student

from ..shared.answers import listed
from ..shared.lookahead import REVISITS, endings, generated, graph, tree
from .cases import search


@tags("expectimax")
def values(student: Student) -> list[Any]:
    model = tree(Random(1), 3, [0.7, 0.3], 2)
    return [search(student, model, 0, depth, 0.9)[0] for depth in (1, 2)]


@tags("expectimax")
def no_step_left(student: Student) -> list[Any]:
    return [search(student, endings(Random(2)), 0, 0, 0.9)[0]]


@tags("expectimax")
def special_cases(student: Student) -> list[Any]:
    random = Random(3)
    costs = {0: {0: [(1.0, 0, -2.0, False)], 1: [(1.0, 0, -3.0, False)]}}
    repeated = {0: {0: [(0.25, 0, 1.0, False), (0.75, 0, 5.0, False)]}}
    models = [endings(random), costs, repeated, tree(random, 2, [1.0], 3)]
    return [search(student, model, 0, 3, 0.9)[0] for model in models]


@tags("expectimax")
def revisits(student: Student) -> list[Any]:
    return [search(student, graph(Random(4), nexts), 0, 3, 1.0)[0] for nexts in REVISITS]


@tags("expectimax")
def look_ups(student: Student) -> list[Any]:
    chain = graph(Random(5), {s: [min(s + 1, 5)] for s in range(6)})
    searches = [(chain, 1, 2), (generated(Random(6), (5, 2), 1, ending=1.0), 0, 3)]
    seen = [sorted({x for x, _ in search(student, *case, 0.5)[1]}) for case in searches]
    return [seen, search(student, graph(Random(7), {0: [0]}), 0, 8, 0.5)[1].total() > 160]


@tags("expectimax")
def two_searches(student: Student) -> list[Any]:
    models = [tree(Random(seed), 2, [1.0], 2) for seed in (8, 9)]
    settings, module = {"depth": 2, "gamma": 0.5}, student.modules["expectimax"]
    results = student.script(*(Step("expectimax", (m, 0), settings, module) for m in models))
    return [listed(got) for got in results]
