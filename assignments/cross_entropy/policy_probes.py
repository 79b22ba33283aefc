"""Experiments that name mistakes in sample_policy and select_elites."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student, plausible

from ..shared.answers import listed


def drawn(student: Student, rows: Any, times: int, seed: int = 1) -> list[Any]:
    table, rng = np.array(rows, float), np.random.default_rng(seed)
    return [listed(policy) for policy in student.repeat(times, "sample_policy", table, rng)]


@tags("sample_policy", "rows")
def policy_form(student: Student) -> Iterator[str]:
    policy = drawn(student, [[0.5, 0.25, 0.25], [0.125, 0.375, 0.5]], 1)[0]
    if np.shape(policy) == (2,) and any(type(a) is float for a in policy):
        yield "float-actions"


@tags("sample_policy", "rows", "chances")
def chances(student: Student) -> Iterator[str]:
    rows = [[0.1, 0.6, 0.3], [0.6, 0.3, 0.1], [0.3, 0.1, 0.6]]
    times = 500
    policies = drawn(student, rows, times)
    counts = [[[policy[s] for policy in policies].count(a) for a in range(3)] for s in range(3)]

    def fit(table: Sequence[Sequence[float]]) -> bool:
        return all(plausible(counts[s][a], times, table[s][a]) for s, a in np.ndindex(3, 3))

    if np.shape(policies) != (times, len(rows)) or fit(rows):
        return
    if policies == [np.argmax(rows, axis=1).tolist()] * times:
        yield "likeliest-not-sampled"
    elif policies != [policies[0]] * times:
        yield "uniform-policies" if fit([[1 / 3] * 3] * 3) else "wrong-chances"


@tags("sample_policy", "independence", "seeds", "chances")
def independence(student: Student) -> Iterator[str]:
    policies = drawn(student, [[0.25] * 4] * 4, 80)
    if student.global_draws:
        yield "global-random"
    if all(policy == policies[0] for policy in policies):
        if set(drawn(student, [[0.24, 0.26, 0.25, 0.25]] * 12, 1)[0]) != {1}:  # not the likeliest
            yield "fixed-seed"
    elif all(policy[0] == policy[1] for policy in policies):
        yield "one-draw-for-all-states"


def elites_of(student: Student, scores: Sequence[float], n_elites: int) -> Any:
    return listed(student.call("select_elites", list(scores), n_elites))


@tags("select_elites", "ranking", "ties")
def ranking(student: Student) -> Iterator[str]:
    scores = [30.5, 80.5, 10.5, 50.5, 20.5, 90.5, 40.5, 70.5]
    best_first = [5, 1, 7, 3, 6, 0, 4, 2]
    got = elites_of(student, scores, 3)
    if student.changed:
        yield "changes-the-scores"
    if not isinstance(got, list) or any(type(i) is not int for i in got):
        yield "not-positions"
        return
    if len(got) != 3:
        yield "wrong-number-of-elites"
    if not got or len(got) == len(scores):
        return
    if set(got) == set(best_first[-len(got) :]):
        yield "lowest-scores"
    elif set(got) != set(best_first[: len(got)]):
        yield "not-the-best-positions"
    elif set(elites_of(student, [x - 100 for x in scores], 3)) != set(got):
        yield "negative-scores"


@tags("select_elites", "ties")
def ties(student: Student) -> Iterator[str]:
    apart = elites_of(student, [1.0, 3.1, 9.0, 3.2, 3.3, 3.4], 3)
    tied = elites_of(student, [1.0, 3.0, 9.0, 3.0, 3.0, 3.0], 3)
    if any(type(i) is not int for i in tied):
        return
    if len(tied) != len(apart):
        yield "threshold-for-elites"
    elif len(set(tied)) < len(set(apart)):
        yield "index-of-tied-score"


PROBES = [policy_form, chances, independence, ranking, ties]
