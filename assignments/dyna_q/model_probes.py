"""Experiments that name mistakes in LearnedModel."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Call, Hint, Student, do, new, plausible, same

from ..shared.random_hints import global_random_hints
from .cases import as_outcomes, as_pairs, as_samples, taught

# Three samples that differ in their next state, which every kind of model tells apart.
A, B, C = (1, 4.0, False), (2, 5.0, False), (3, 6.0, False)


def outcomes_after(student: Student, calls: list[Call]) -> list[tuple[Any, ...]]:
    return as_outcomes(student.script(*calls, do("outcomes", 0, 1))[-1])


@tags("LearnedModel", "outcomes")
def one_sample(student: Student) -> Iterator[Hint]:
    """A model that has seen one sample should give it back whole."""
    r = 7.123456789
    answer = student.script(*taught({(3, r, True): 1}), do("outcomes", 0, 1))[-1]
    match answer:
        case [[_, 3, int() | float() as reward, terminated]]:
            if not terminated:
                yield Hint(
                    "forgets-terminated",
                    "Your model forgets whether a sample terminated.",
                    "The learned model",
                )
            if not same(reward, r) and abs(reward - r) < 1:
                yield Hint(
                    "rounds-rewards",
                    "Your model rounds rewards. Keep each as it was given, not in an array of "
                    "integers or of float32.",
                    "The learned model",
                )
        case []:
            if outcomes_after(student, taught({A: 1})):
                yield Hint(
                    "drops-endings",
                    "Your model leaves out the samples that terminated. They count like any other.",
                    "The learned model",
                )
        case _:
            yield Hint(
                "outcome-format",
                "After one update, outcomes should be a list of one tuple, in the order "
                "(frequency, s_next, r, terminated). Yours has another form.",
                "The learned model",
            )


@tags("LearnedModel", "outcomes")
def counting(student: Student) -> Iterator[Hint]:
    found = outcomes_after(student, taught({A: 4, B: 1, C: 3}))
    weights, states = [row[0] for row in found], [row[1] for row in found]
    if states == [3]:
        yield Hint(
            "last-outcome-only",
            "Your model keeps only a pair's last sample. It should count every one.",
            "The learned model",
        )
    elif states == [1]:
        yield Hint(
            "first-outcome-only",
            "Your model gives only one of a pair's samples. It should count every one.",
            "The learned model",
        )
    elif len(states) == 8:
        yield Hint(
            "outcomes-repeated",
            "Your outcomes list a sample once for each time it was seen. List each distinct "
            "sample once, with its frequency.",
            "The learned model",
        )
    elif states == [1, 2, 3] and len(set(weights)) == 1:
        yield Hint(
            "seen-not-counted",
            "All of a pair's outcomes get the same frequency, however often each was seen.",
            "The learned model",
        )
    elif states == [1, 2, 3] and not same(sum(weights), 1):
        yield Hint(
            "frequencies-do-not-sum-to-one",
            "A pair's frequencies do not add up to 1. Each is a count out of all the times that "
            "this pair was tried.",
            "The learned model",
        )


@tags("LearnedModel", "outcomes")
def distinct_samples(student: Student) -> Iterator[Hint]:
    if len(outcomes_after(student, taught({A: 1, B: 1}))) != 2:
        return  # it keeps no two samples apart
    if len(outcomes_after(student, taught({A: 1, (1, 8.0, False): 1}))) == 1:
        yield Hint(
            "one-reward-per-state",
            "Your model keeps one reward, or an average, for each next state. Samples with "
            "different rewards are different outcomes.",
            "The learned model",
        )
    ended = (1, 4.0, True)
    keeps_flag = [row[3] for row in outcomes_after(student, taught({ended: 1}))] == [True]
    if keeps_flag and len(outcomes_after(student, taught({A: 1, ended: 1}))) == 1:
        yield Hint(
            "one-flag-per-state",
            "Your model merges samples that differ only in terminated. They are different "
            "outcomes.",
            "The learned model",
        )


@tags("LearnedModel", "outcomes")
def what_else_matters(student: Student) -> Iterator[Hint]:
    """A pair's outcomes should depend on all of its own samples, and on nothing else."""
    script = taught({A: 1, B: 1})
    alone = outcomes_after(student, script)
    others = [do("update", 0, 0, *C), do("update", 1, 1, *C), do("update", 1, 0, *C)]
    if outcomes_after(student, [*script, *others]) != alone:
        yield Hint(
            "pairs-mixed-up",
            "Updating one pair changes the outcomes of another. Each pair has its own counts and "
            "its own total.",
            "The learned model",
        )
    if outcomes_after(student, [*script[:-1], do("outcomes", 0, 1), script[-1]]) != alone:
        yield Hint(
            "stale-outcomes",
            "Calling outcomes changes what your model answers later. Only update changes the "
            "counts, and every answer reflects the latest ones.",
            "The learned model",
        )
    if len(alone) == 2 and len(outcomes_after(student, taught({A: 1, B: 1100}))) == 1:
        yield Hint(
            "forgets-old-samples",
            "Your model forgets a sample once many others have followed it. It should keep every "
            "count.",
            "The learned model",
        )


@tags("LearnedModel", "pairs")
def listed_pairs(student: Student) -> Iterator[Hint]:
    seen = [(0, 1), (0, 1), (0, 0), (2, 1)]
    script = [new("LearnedModel"), *(do("update", *pair, *A) for pair in seen), do("pairs")]
    listed = as_pairs(student.script(*script)[-1])
    if len(listed) > len(set(listed)):
        yield Hint(
            "pairs-repeated",
            "Your model lists a pair more than once. List each seen pair once.",
            "The learned model",
        )
    if set(listed) != set(seen):
        yield Hint(
            "wrong-pairs",
            "Your list of pairs leaves out a pair that was seen, or holds one that was not.",
            "The learned model",
        )
    other = [new("LearnedModel").on("other"), do("update", 4, 0, *A).on("other")]
    if as_pairs(student.script(*script[:-1], *other, do("pairs"))[-1]) != listed:
        yield Hint(
            "models-share-counts",
            "All your models share one table of counts. Make it in __init__, not in the class or "
            "in a default argument.",
            "The learned model",
        )


@tags("LearnedModel.sample", "sampling")
def drawn_samples(student: Student) -> Iterator[Hint]:
    """The draws, against the frequencies that the same model reports."""
    draws = 600
    *_, before, answers, after = student.script(
        *taught({A: 1, B: 6, C: 1}),
        do("outcomes", 0, 1),
        do("sample", 0, 1, student.rng()).times(draws),
        do("outcomes", 0, 1),
    )
    yield from global_random_hints(student)
    match answers[0]:
        case [int(), _, _]:
            drawn = as_samples(answers)
        case [float(1 | 2 | 3), _, _] | np.ndarray(shape=(3,)):
            yield Hint(
                "sample-of-floats",
                "Your sample gives the next state as a float. Given a list of tuples, rng.choice "
                "makes an array of floats.",
                "The learned model",
            )
            return
        case _:
            yield Hint(
                "sample-format",
                "Your sample does not return the three fields (s_next, r, terminated), in that "
                "order.",
                "The learned model",
            )
            return
    if before != after:
        yield Hint(
            "sampling-counts",
            "Drawing a sample changes your model's counts. Only update should.",
            "The learned model",
        )
    elif not same([row[0] / as_outcomes(before)[0][0] for row in as_outcomes(before)], [1, 6, 1]):
        return  # the counts themselves are wrong
    elif not drawn.keys() <= {A, B, C}:
        yield Hint(
            "sample-never-seen",
            "Your sample returns a mix of fields that never occurred together. Draw one of the "
            "seen samples whole.",
            "The learned model",
        )
    elif len(drawn) == 1:
        yield Hint(
            "always-one-sample",
            "Your sample always returns the same outcome. Draw one by the frequencies.",
            "The learned model",
        )
    elif all(plausible(drawn[sample], draws, 1 / 3) for sample in (A, B, C)):
        yield Hint(
            "samples-distinct-uniformly",
            "You draw uniformly among the distinct samples, not by how often each was seen.",
            "The learned model",
        )
    elif not drawn[A] or not drawn[C]:
        yield Hint(
            "sample-off-by-one",
            "Your sample never draws the first or the last outcome when that was seen just once. "
            "Look for a bound that is off by one.",
            "The learned model",
        )


MODEL_PROBES = [one_sample, counting, distinct_samples, what_else_matters, listed_pairs]
MODEL_PROBES += [drawn_samples]
