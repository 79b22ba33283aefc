"""Experiments that name the mistakes in `ReplayBuffer.sample`."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Call, Hint, Student, do, plausible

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
def form_of_draws(student: Student) -> Iterator[Hint]:
    script = filled(5, GIVEN[:4])
    *_, before, answer, after = student.script(
        *script, do("transitions"), do("sample", 2, student.rng()), do("transitions")
    )
    if Counter(map(which, before)) != Counter(map(which, after)):
        yield Hint(
            "sample-changes-buffer",
            "sample changes what your buffer holds. A transition stays after it has been drawn.",
            "Drawing from the buffer",
        )
    items = listed(answer)
    if type(items) is list and items and all(type(item) is int for item in items):
        yield Hint(
            "returns-positions",
            "sample returns plain numbers. It should list the transitions at the positions drawn.",
            "Drawing from the buffer",
        )
    elif type(items) is list and [len(listed(item)) for item in items] == [2] * 5:
        yield Hint(
            "returns-columns",
            "sample returns one sequence for each field, as in deep RL. Ours returns one "
            "transition for each draw.",
            "Drawing from the buffer",
        )
    elif type(items) is list and type(listed(items[0])[0]) is float:
        if type(before) is list and type(listed(before[0])[0]) is not float:
            yield Hint(
                "draws-as-floats",
                "sample turns states and actions into floats, as rng.choice does when it is given "
                "a list of tuples. Draw positions instead.",
                "Drawing from the buffer",
            )
    elif type(answer) is not list:
        yield Hint(
            "draws-not-a-list",
            "sample does not return a list of transitions.",
            "Drawing from the buffer",
        )


@tags("ReplayBuffer.sample", "draws")
def number_of_draws(student: Student) -> Iterator[Hint]:
    script = four_to_draw_from(student)
    three, nine, none = (batches(student, script, count, 1) for count in (3, 9, 0))
    if not any(k is not None for k in three[0]) or len(three[0]) == 5:
        return  # these are not transitions
    if len(three[0]) != 3:
        yield Hint(
            "wrong-number-of-draws",
            "sample does not return count transitions, though the buffer holds more than that.",
            "Drawing from the buffer",
        )
    elif nine and len(nine[0]) < 9:
        yield Hint(
            "count-capped",
            "Asked for more draws than the buffer holds, you return too few. With replacement, "
            "any count is possible.",
            "Drawing from the buffer",
        )
    elif none != [[]]:
        yield Hint(
            "count-of-zero",
            "With a count of 0, sample should return an empty list. Yours does not.",
            "Drawing from the buffer",
        )


@tags("ReplayBuffer.sample", "draws")
def independence(student: Student) -> Iterator[Hint]:
    script = four_to_draw_from(student)
    triples = [batch for batch in batches(student, script, 3, 60) if len(batch) > 1]
    different = {len(set(batch)) for batch in triples}
    if len(set(chain(*triples))) < 2 or None in chain(*triples):
        return
    if all(len(set(batch)) == len(batch) for batch in triples):
        yield Hint(
            "without-replacement",
            "One call of sample never gives the same transition twice. The draws should be "
            "independent, with replacement.",
            "Drawing from the buffer",
        )
    elif different == {1}:
        yield Hint(
            "one-draw-repeated",
            "One call of sample gives the same transition every time. Make count separate draws.",
            "Drawing from the buffer",
        )
    elif all(batch == sorted(batch) for batch in triples):
        yield Hint(
            "draws-sorted",
            "sample lists its draws from the oldest to the newest. Keep the order in which they "
            "were drawn.",
            "Drawing from the buffer",
        )


@tags("ReplayBuffer.sample", "draws")
def chances(student: Student) -> Iterator[Hint]:
    script = four_to_draw_from(student)
    own, counts = set(held(student, script)) - {None}, drawn_singly(student, script, 1000)
    sampling = do("sample", 1, student.rng()).times(60)
    if not counts and "IndexError" in error_of(student.script, *script, sampling):
        yield Hint(
            "draws-past-the-end",
            "Even when your buffer is full, sample can reach beyond its last place. Positions run "
            "from 0 to its length less 1.",
            "Drawing from the buffer",
        )
    if len(own) < 3 or not counts or None in counts:
        return
    roomy = filled(9, GIVEN[:4])
    spare, wrapped = drawn_singly(student, roomy), drawn_singly(student, filled(4, GIVEN[:6]))
    if not spare or None in spare:
        yield Hint(
            "draws-unfilled-places",
            "sample works when your buffer is full, but otherwise draws places that are not "
            "filled. Draw among the transitions held, not up to the capacity.",
            "Drawing from the buffer",
        )
    if len(counts) == 1:
        yield Hint(
            "always-one-transition",
            "With a count of 1, sample gives the same transition every time. Draw it with rng.",
            "Drawing from the buffer",
        )
        return
    if len(own - set(counts)) == 1:
        yield Hint(
            "never-draws-one",
            "One transition in your buffer is never drawn. Positions start at 0, and rng.integers "
            "already leaves out its upper end.",
            "Drawing from the buffer",
        )
    elif not all(plausible(counts[k], counts.total(), 1 / len(own)) for k in own):
        yield Hint(
            "not-uniform",
            "sample draws some transitions more often than others. Each place is equally likely.",
            "Drawing from the buffer",
        )
    elif len(wrapped) < 3 and len(set(held(student, filled(4, GIVEN[:6])))) == 4:
        yield Hint(
            "draws-below-write-position",
            "After your buffer has filled, sample leaves some transitions out. Those beyond the "
            "write position can still be drawn.",
            "Drawing from the buffer",
        )
    repeats = filled(9, [GIVEN[1], *[GIVEN[0]] * 6, GIVEN[2]])
    if held(student, repeats).count(0) == 6:
        counts = drawn_singly(student, repeats, 200)
        if None not in counts and 0 < counts[0] < 0.5 * counts.total() and 1 in counts:
            yield Hint(
                "draws-distinct-transitions",
                "A transition that is held several times is not drawn that much more often.",
                "Drawing from the buffer",
            )


@tags("ReplayBuffer.sample", "randomness")
def randomness(student: Student) -> Iterator[Hint]:
    script = four_to_draw_from(student)

    def draws(rng: np.random.Generator) -> list[Any]:
        answers = student.script(*script, do("sample", 3, rng).times(15))[-1]
        return [which(item) for answer in answers for item in answer]

    if len(set(held(student, script)) - {None}) > 2:
        yield from randomness_hints(student, draws)


PROBES = [form_of_draws, number_of_draws, independence, chances, randomness]
