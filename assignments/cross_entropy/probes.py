"""Fixed experiments whose outcomes tell known mistakes apart."""

from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.kit.hints import about
from bellmark.kit.student import Student
from bellmark.kit.values import same

from ..shared.probing import until_a_rule_is_broken
from .cases import CONTENDERS, Generation, Search, samples, touring, uniform


def attempt(student: Student, search: Search, **settings: Any) -> Search:
    with until_a_rule_is_broken():
        search.run(student, **settings)
    return search


def favoured(generation: Generation) -> list[int]:
    """The policies whose every action became more probable."""
    gained = generation.after > generation.before + 1e-9
    shown = enumerate(generation.actions())
    return [i for i, policy in shown if all(gained[s, a] for s, a in policy.items())]


@tags("sample_policy")
def chances(student: Student) -> list[Any]:
    table = np.array([[0.1, 0.0, 0.9], [0.5, 0.5, 0.0], [0.5, 0.5, 0.0]])
    drawn = np.array(samples(student, table, 800))
    shares = [[about(float(np.mean(column == a)), 0.12) for a in range(3)] for column in drawn.T]
    seen = [sorted(set(column.tolist())) for column in drawn.T]
    return [shares, seen, about(float(np.mean(drawn[:, 1] == drawn[:, 2])), 0.15)]


@tags("sample_policy")
def repeatability(student: Student) -> list[bool]:
    runs = [samples(student, uniform(3, 4), 20, np.random.default_rng(n)) for n in (1, 1, 2)]
    return [runs[0] == runs[1], runs[0] == runs[2]]


@tags("select_elites")
def elites(student: Student) -> list[Any]:
    found: list[Any] = []
    for n_elites in (1, 2, 4):
        chosen = student.call("select_elites", [2.5, -20.0, 9.0, 3.5, -1.0], n_elites)
        found += [sorted(np.ravel(chosen).tolist()), student.changed]
    tied = np.ravel(student.call("select_elites", [3.0, 9.0, 3.0, 3.0, 3.0], 3)).tolist()
    return [found, len(tied), len(set(tied))]


@tags("refit")
def tables(student: Student) -> list[Any]:
    found = []
    for alpha in (0.3, 1.0):
        table = np.array([[0.1, 0.2, 0.7], [0.5, 0.25, 0.25]])
        policies = [np.array(policy) for policy in ([0, 2], [1, 2], [0, 2], [0, 0], [1, 0], [0, 1])]
        student.call("refit", table, policies, alpha)
        found.append(table.tolist())
    return found


@tags("cross_entropy_search")
def favourites(student: Student) -> list[Any]:
    """Which policies each iteration follows, how far, and what it plays and returns."""
    paid = [run for runs in CONTENDERS for run in runs]
    search = touring(uniform(10, 40), paid + [[a - 20, b] for a, b in reversed(paid)])
    sizes = {"iterations": 2, "population": 6, "n_elites": 2, "episodes": 2}
    stage = attempt(student, search, **sizes, alpha=0.05, gamma=0.5).stage
    if stage.finished < 24 or search.result is None:
        return [stage.finished, stage.calls[-1:]]
    generations = search.generations()
    played = [policy for generation in generations for policy in generation.policies()]
    return [
        [favoured(generation) for generation in generations],
        [float(generation.after.min()) for generation in generations],
        len({tuple(policy) for policy in played}),
        len({tuple(step.a for step in steps) for steps in stage.episodes()}),
    ]


@tags("cross_entropy_search")
def results(student: Student) -> list[Any]:
    """Is the result the first table's likeliest policy, or the best one played?"""
    found: list[Any] = []
    for alpha in (0.01, 1.0):
        table = np.tile([0.1] * 8 + [0.2], (14, 1))
        search = touring(table, [[1.0], [5.0], [2.0]] * 2)
        attempt(student, search, iterations=2, population=3, alpha=alpha)
        found.append(search.stage.finished)
        if search.stage.finished == 6 and search.result is not None:
            first, second = (generation.policies() for generation in search.generations())
            found += [same(search.result, policy) for policy in ([8] * 14, first[1], second[1])]
            found.append(second == [first[1]] * 3)
    return found
