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
from ..shared.observing import error_of, randomness_hints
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
    if type(items) is list and items and all(type(item) is int for item in items):
        yield "returns-positions"
    elif type(items) is list and [len(listed(item)) for item in items] == [2] * 5:
        yield "returns-columns"
    elif type(items) is list and type(listed(items[0])[0]) is float:
        if type(before) is list and type(listed(before[0])[0]) is not float:
            yield "draws-as-floats"
    elif type(answer) is not list:
        yield "draws-not-a-list"


@tags("ReplayBuffer.sample", "draws")
def number_of_draws(student: Student) -> Iterator[str]:
    script = four_to_draw_from(student)
    three, nine, none = (batches(student, script, count, 1) for count in (3, 9, 0))
    if not any(k is not None for k in three[0]) or len(three[0]) == 5:
        return  # these are not transitions
    if len(three[0]) != 3:
        yield "wrong-number-of-draws"
    elif nine and len(nine[0]) < 9:
        yield "count-capped"
    elif none != [[]]:
        yield "count-of-zero"


@tags("ReplayBuffer.sample", "draws")
def independence(student: Student) -> Iterator[str]:
    script = four_to_draw_from(student)
    triples = [batch for batch in batches(student, script, 3, 60) if len(batch) > 1]
    different = {len(set(batch)) for batch in triples}
    if len(set(chain(*triples))) < 2 or None in chain(*triples):
        return
    if all(len(set(batch)) == len(batch) for batch in triples):
        yield "without-replacement"
    elif different == {1}:
        yield "one-draw-repeated"
    elif all(batch == sorted(batch) for batch in triples):
        yield "draws-sorted"


@tags("ReplayBuffer.sample", "draws")
def chances(student: Student) -> Iterator[str]:
    script = four_to_draw_from(student)
    own, counts = set(held(student, script)) - {None}, drawn_singly(student, script, 1000)
    sampling = do("sample", 1, student.rng()).times(60)
    if not counts and "IndexError" in error_of(student.script, *script, sampling):
        yield "draws-past-the-end"
    if len(own) < 3 or not counts or None in counts:
        return
    roomy = filled(9, GIVEN[:4])
    spare, wrapped = drawn_singly(student, roomy), drawn_singly(student, filled(4, GIVEN[:6]))
    if not spare or None in spare:
        yield "draws-unfilled-places"
    if len(counts) == 1:
        yield "always-one-transition"
        return
    if len(own - set(counts)) == 1:
        yield "never-draws-one"
    elif not all(plausible(counts[k], counts.total(), 1 / len(own)) for k in own):
        yield "not-uniform"
    elif len(wrapped) < 3 and len(set(held(student, filled(4, GIVEN[:6])))) == 4:
        yield "draws-below-write-position"
    repeats = filled(9, [GIVEN[1], *[GIVEN[0]] * 6, GIVEN[2]])
    if held(student, repeats).count(0) == 6:
        counts = drawn_singly(student, repeats, 200)
        if None not in counts and 0 < counts[0] < 0.5 * counts.total() and 1 in counts:
            yield "draws-distinct-transitions"


@tags("ReplayBuffer.sample", "randomness")
def randomness(student: Student) -> Iterator[str]:
    script = four_to_draw_from(student)

    def draws(rng: np.random.Generator) -> list[Any]:
        answers = student.script(*script, do("sample", 3, rng).times(15))[-1]
        return [which(item) for answer in answers for item in answer]

    if len(set(held(student, script)) - {None}) > 2:
        yield from randomness_hints(student, draws)


PROBES = [form_of_draws, number_of_draws, independence, chances, randomness]
