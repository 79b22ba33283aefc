"""Experiments that name mistakes in LearnedModel."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Call, Student, do, new, plausible, same

from ..shared.random_hints import global_random_hints
from .cases import as_outcomes, as_pairs, as_samples, taught

# Three samples that differ in their next state, which every kind of model tells apart.
A, B, C = (1, 4.0, False), (2, 5.0, False), (3, 6.0, False)


def outcomes_after(student: Student, calls: list[Call]) -> list[tuple[Any, ...]]:
    return as_outcomes(student.script(*calls, do("outcomes", 0, 1))[-1])


@tags("LearnedModel", "outcomes")
def one_sample(student: Student) -> Iterator[str]:
    """A model that has seen one sample should give it back whole."""
    r = 7.123456789
    answer = student.script(*taught({(3, r, True): 1}), do("outcomes", 0, 1))[-1]
    match answer:
        case [[_, 3, int() | float() as reward, terminated]]:
            if not terminated:
                yield "forgets-terminated"
            rounded = [float(np.float32(r)), *(round(r, digits) for digits in range(9))]
            if not same(reward, r) and reward in rounded:
                yield "rounds-rewards"
        case []:
            return  # it drops samples that terminated, or all of them
        case _:
            yield "outcome-format"


@tags("LearnedModel", "outcomes")
def counting(student: Student) -> Iterator[str]:
    found = outcomes_after(student, taught({A: 4, B: 1, C: 3}))
    weights, states = [row[0] for row in found], [row[1] for row in found]
    if states == [3]:
        yield "last-outcome-only"
    elif states == [1]:
        yield "first-outcome-only"
    elif len(states) == 8:
        yield "outcomes-repeated"
    elif weights == [0, 0, 0] and outcomes_after(student, taught({A: 4}))[0][0] == 1:
        yield "drops-the-fraction"
    elif states == [1, 2, 3] and len(set(weights)) == 1:
        yield "seen-not-counted"
    elif states == [1, 2, 3] and not same(sum(weights), 1):
        yield "frequencies-do-not-sum-to-one"


@tags("LearnedModel", "outcomes")
def distinct_samples(student: Student) -> Iterator[str]:
    if len(outcomes_after(student, taught({A: 1, B: 1}))) != 2:
        return  # it keeps no two samples apart
    if len(outcomes_after(student, taught({A: 1, (1, 8.0, False): 1}))) == 1:
        yield "one-reward-per-state"
        return  # the flag is usually kept in the same way
    ended = (1, 4.0, True)
    keeps_flag = [row[3] for row in outcomes_after(student, taught({ended: 1}))] == [True]
    if keeps_flag and len(outcomes_after(student, taught({A: 1, ended: 1}))) == 1:
        yield "one-flag-per-state"


@tags("LearnedModel", "outcomes")
def what_else_matters(student: Student) -> Iterator[str]:
    """A pair's outcomes should depend on its own samples, and on nothing else."""
    script = taught({A: 1, B: 1})
    alone = outcomes_after(student, script)
    others = [do("update", 0, 0, *C), do("update", 1, 1, *C), do("update", 1, 0, *C)]
    if outcomes_after(student, [*script, *others]) != alone:
        yield "pairs-mixed-up"
    if outcomes_after(student, [*script[:-1], do("outcomes", 0, 1), script[-1]]) != alone:
        yield "stale-outcomes"


@tags("LearnedModel", "pairs")
def listed_pairs(student: Student) -> Iterator[str]:
    seen = [(0, 1), (0, 1), (0, 0), (2, 1)]
    script = [new("LearnedModel"), *(do("update", *pair, *A) for pair in seen), do("pairs")]
    listed = as_pairs(student.script(*script)[-1])
    if len(listed) > len(set(listed)):
        yield "pairs-repeated"
    other = [new("LearnedModel").on("other"), do("update", 4, 0, *A).on("other")]
    if as_pairs(student.script(*script[:-1], *other, do("pairs"))[-1]) != listed:
        yield "keeps-state"


@tags("LearnedModel.sample", "sampling")
def drawn_samples(student: Student) -> Iterator[str]:
    """The next states drawn, against the frequencies that the same model reports."""
    draws = 600
    script = taught({A: 1, B: 6, C: 1})
    weights = [row[0] for row in outcomes_after(student, script)]
    answers = student.script(*script, do("sample", 0, 1, student.rng()).times(draws))[-1]
    yield from global_random_hints(student)
    match answers[0]:
        case [int(), _, _]:
            drawn = Counter(sample[0] for sample in as_samples(answers).elements())
        case [float(1 | 2 | 3), _, _] | np.ndarray(shape=(3,)):
            yield "sample-of-floats"
            return
        case _:
            yield "sample-format"
            return
    if not same([weight / weights[0] for weight in weights], [1, 6, 1]):
        return  # the counts themselves are wrong
    if not drawn.keys() <= {A[0], B[0], C[0]}:
        return  # so are the samples
    if len(drawn) == 1:
        yield "always-one-sample"
    elif all(plausible(drawn[sample[0]], draws, 1 / 3) for sample in (A, B, C)):
        yield "samples-distinct-uniformly"
    elif not drawn[A[0]] or not drawn[C[0]]:
        yield "sample-off-by-one"


MODEL_PROBES = [one_sample, counting, distinct_samples, what_else_matters, listed_pairs]
MODEL_PROBES += [drawn_samples]
