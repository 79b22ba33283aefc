"""Experiments that name the mistakes in `ReplayBuffer.sample`."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Call, Student, do, plausible

from ..shared.answers import listed
from ..shared.buffer_probing import GIVEN, which
from ..shared.observing import error_of, randomness_hints, unless_it_raises
from .cases import filled
from .readings import batches, drawn_singly, held


def four_to_draw_from(student: Student) -> list[Call]:
    """A buffer that holds four transitions and can be drawn from: with room to spare, or full."""
    roomy = filled(5, GIVEN[:4])
    found = drawn_singly(student, roomy, 60)
    return roomy if found and None not in found else filled(4, GIVEN[:4])


@tags("ReplayBuffer.sample", "draws")
def form_of_draws(student: Student) -> Iterator[str]:
    script = filled(5, GIVEN[:4])
    *_, before, answer, after = student.script(
        *script, do("transitions"), do("sample", 2, student.rng()), do("transitions")
    )
    if Counter(map(which, before)) != Counter(map(which, after)):
        yield "sample-changes-buffer"
    items = listed(answer)
    whole = type(items) is list and all(type(listed(item)) is list for item in items)
    by_field = whole and len(items) > 2 and all(len(listed(item)) == 2 for item in items)
    if not whole or by_field:
        yield "draws-not-transitions"
    elif type(listed(items[0])[0]) is float and type(listed(before[0])[0]) is not float:
        yield "states-as-floats"
    elif type(answer) is not list:
        yield "draws-not-transitions"


@tags("ReplayBuffer.sample", "draws")
def number_of_draws(student: Student) -> Iterator[str]:
    script = four_to_draw_from(student)
    three, nine, none = (batches(student, script, count, 1) for count in (3, 9, 0))
    if not any(k is not None for k in three[0]) or len(three[0]) == 5:
        return  # these are not transitions
    if takes_from_one_end(student, script):
        return
    # Drawing without replacement raises an error too, and has a hint of its own.
    refuses = not nine and any(len(set(batch)) < 3 for batch in batches(student, script, 3, 30))
    if len(three[0]) == 3 and (refuses or (nine and len(nine[0]) < 9)):
        yield "count-capped"
    elif len(three[0]) != 3 or none != [[]]:
        yield "wrong-number-of-draws"


def takes_from_one_end(student: Student, script: list[Call]) -> bool:
    found = {frozenset(batch) for count in (2, 3) for batch in batches(student, script, count, 9)}
    return sorted(map(sorted, found)) in ([[0, 1], [0, 1, 2]], [[1, 2, 3], [2, 3]])


@tags("ReplayBuffer.sample", "draws", "randomness")
def independence(student: Student) -> Iterator[str]:
    script = four_to_draw_from(student)
    triples = [batch for batch in batches(student, script, 3, 60) if len(batch) > 1]
    if len(set(chain(*triples))) < 2 or None in chain(*triples):
        return
    if takes_from_one_end(student, script):
        yield "sample-not-random"
        return

    def draws(rng: np.random.Generator) -> list[Any]:
        answers = student.script(*script, do("sample", 3, rng).times(15))[-1]
        return [which(item) for answer in answers for item in answer]

    yield from randomness_hints(student, draws)
    if len(set(map(tuple, triples))) == 1:
        return  # one seed for every call, so there is only one batch to judge by
    if all(len(set(batch)) == len(batch) for batch in triples):
        yield "without-replacement"
    elif all(len(set(batch)) == 1 for batch in triples):
        yield "one-draw-repeated"


@tags("ReplayBuffer.sample", "draws")
def chances(student: Student) -> Iterator[str]:
    """In a buffer that has room, in one that is just full, and in one that has gone round."""
    if "draws-not-transitions" in (unless_it_raises(list, form_of_draws(student)) or []):
        return
    for script in (filled(9, GIVEN[:4]), filled(4, GIVEN[:4]), filled(4, GIVEN[:6])):
        own, counts = set(held(student, script)) - {None}, drawn_singly(student, script, 1000)
        error = error_of(student.script, *script, do("sample", 1, student.rng()).times(60))
        even = all(plausible(counts[k], counts.total(), 1 / len(own)) for k in own)
        blanks = None in counts and len(counts) > 1 and len(own) == 4
        if blanks or "IndexError" in error:
            yield "draws-unfilled-places"
        elif len(counts) > 1 and set(counts) <= own and not even:
            yield "not-uniform"


PROBES = [form_of_draws, number_of_draws, independence, chances]
