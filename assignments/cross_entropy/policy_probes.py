"""Experiments that name mistakes in sample_policy and select_elites."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Hint, Student, plausible, same

from ..shared.answers import listed


def drawn(student: Student, rows: Any, times: int, seed: int = 1) -> list[Any]:
    table, rng = np.array(rows, float), np.random.default_rng(seed)
    return [listed(policy) for policy in student.repeat(times, "sample_policy", table, rng)]


@tags("sample_policy", "rows")
def policy_form(student: Student) -> Iterator[Hint]:
    table = np.array([[0.5, 0.25, 0.25], [0.125, 0.375, 0.5]])
    given = table.copy()
    policy = listed(student.call("sample_policy", given, student.rng()))
    if not same(given, table):
        yield Hint(
            "sampling-changes-the-table",
            "sample_policy changes the probabilities. Work in a new array.",
            "Sampling a policy",
        )
    if np.shape(policy) != (2,):
        yield Hint(
            "not-one-action-each",
            "sample_policy does not return one action for each state. The states are the rows of "
            "the table.",
            "Sampling a policy",
        )
    elif any(type(a) is float for a in policy):
        yield Hint(
            "float-actions",
            "Your policy holds floats. Actions are integers, so give its array an integer type.",
            "Sampling a policy",
        )


@tags("sample_policy", "rows", "chances")
def chances(student: Student) -> Iterator[Hint]:
    rows = [[0.1, 0.6, 0.3], [0.6, 0.3, 0.1], [0.3, 0.1, 0.6]]
    policies = drawn(student, rows, 500)
    counts = [[[policy[s] for policy in policies].count(a) for a in range(3)] for s in range(3)]

    def fit(table: Sequence[Sequence[float]]) -> bool:
        return all(plausible(counts[s][a], 500, table[s][a]) for s, a in np.ndindex(3, 3))

    if np.shape(policies) != (500, 3) or fit(rows):
        return
    if policies == [[1, 0, 2]] * 500:
        yield Hint(
            "likeliest-not-sampled",
            "You take each row's most probable action instead of drawing one, so every policy is "
            "the same.",
            "Sampling a policy",
        )
    elif policies == [policies[0]] * 500:
        return
    elif fit([[1 / 3] * 3] * 3):
        yield Hint(
            "uniform-policies",
            "You draw every action with the same chance, whatever the table says.",
            "Sampling a policy",
        )
    elif any(fit([row] * 3) for row in rows):
        yield Hint(
            "one-row-for-all-states",
            "You draw every state's action from the same row. Each state has its own.",
            "Sampling a policy",
        )
    else:
        yield Hint(
            "wrong-chances",
            "Your actions do not come up as often as their row says. Each action's chance is its "
            "own entry in the table.",
            "Sampling a policy",
        )


@tags("sample_policy", "independence", "seeds", "chances")
def independence(student: Student) -> Iterator[Hint]:
    policies = drawn(student, [[0.25] * 4] * 4, 80)
    if student.global_draws:
        yield Hint(
            "global-generator",
            "sample_policy draws from a generator other than rng, so equal seeds give different "
            "policies.",
            "Sampling a policy",
        )
    agreeing = sum(policy[0] == policy[1] for policy in policies)
    if policies == [policies[0]] * 80:
        if drawn(student, [[0.24, 0.26, 0.25, 0.25]] * 12, 1) != [[1] * 12]:
            yield Hint(
                "own-seed",
                "Every call gives the same policy. Draw from rng, and seed no generator of your "
                "own.",
                "Sampling a policy",
            )
    elif agreeing == 80:
        yield Hint(
            "one-draw-for-all-states",
            "You use one random number for all the states, so their actions rise and fall "
            "together.",
            "Sampling a policy",
        )
    elif agreeing == 0:
        yield Hint(
            "without-replacement",
            "Two states never get the same action. Each draws from its whole row, whatever the "
            "others drew.",
            "Sampling a policy",
        )


def elites_of(student: Student, scores: Sequence[float], n_elites: int) -> Any:
    return listed(student.call("select_elites", list(scores), n_elites))


@tags("select_elites", "ranking", "ties")
def ranking(student: Student) -> Iterator[Hint]:
    scores = [30.5, 80.5, 10.5, 50.5, 20.5, 90.5, 40.5, 70.5]
    best_first = [5, 1, 7, 3, 6, 0, 4, 2]
    got = elites_of(student, scores, 3)
    if student.changed:
        yield Hint(
            "changes-the-scores",
            "You sort or overwrite the caller's scores. Work on a copy, or on their positions.",
            "Choosing the elites",
        )
    if not isinstance(got, list) or any(type(i) is not int for i in got):
        yield Hint(
            "not-positions",
            "select_elites does not return a list of positions. It should give where the best "
            "scores are, not what they are.",
            "Choosing the elites",
        )
        return
    if len(got) != 3:
        yield Hint(
            "wrong-number-of-elites",
            "You return more or fewer than n_elites positions, even when no scores tie.",
            "Choosing the elites",
        )
    if not got or len(got) == len(scores):
        return
    if set(got) == set(best_first[-len(got) :]):
        yield Hint(
            "lowest-scores",
            "Your elites are the lowest scores. A sort puts the smallest first.",
            "Choosing the elites",
        )
    elif set(got) != set(best_first[: len(got)]):
        yield Hint(
            "not-the-best-positions",
            "Your positions are not those of the highest scores in the list as it was given. "
            "Sorting or removing scores moves them.",
            "Choosing the elites",
        )
    elif set(elites_of(student, [x - 100 for x in scores], 3)) != set(got):
        yield Hint(
            "negative-scores",
            "Your elites are right for scores above 0, but not below. A score counts with its "
            "sign, and 0 is no floor.",
            "Choosing the elites",
        )
    elif set(elites_of(student, [1 + x * 1e-13 for x in scores], 3)) != set(got):
        yield Hint(
            "close-scores",
            "You treat scores that are merely close as tied. Compare them as they are, without "
            "rounding.",
            "Choosing the elites",
        )


@tags("select_elites", "ties")
def ties(student: Student) -> Iterator[Hint]:
    apart = elites_of(student, [1.0, 3.1, 9.0, 3.2, 3.3, 3.4], 3)
    tied = elites_of(student, [1.0, 3.0, 9.0, 3.0, 3.0, 3.0], 3)
    if any(type(i) is not int for i in tied):
        return
    if len(tied) > len(apart):
        yield Hint(
            "threshold-keeps-ties",
            "You keep every score that reaches a threshold, which is too many when scores tie.",
            "Choosing the elites",
        )
    elif len(tied) < len(apart):
        yield Hint(
            "ties-lost",
            "You return too few positions when scores tie. Equal scores are still different "
            "policies.",
            "Choosing the elites",
        )
    elif len(set(tied)) < len(set(apart)):
        yield Hint(
            "index-of-tied-score",
            "Tied scores give the same position twice, as they do if you look a score up by its "
            "value.",
            "Choosing the elites",
        )


PROBES = [policy_form, chances, independence, ranking, ties]
