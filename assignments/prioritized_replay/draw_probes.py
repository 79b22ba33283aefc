"""Experiments that name the mistakes in `PrioritizedBuffer.sample`."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Call, Hint, Student, do, plausible
from rl_lab.experience import Transition

from ..shared import buffer_probing
from ..shared.answers import listed
from ..shared.buffer_probing import GIVEN, which
from ..shared.observing import last_answer, near, randomness_hints
from .cases import filled
from .readings import probabilities, with_errors


def draws(student: Student, script: list[Call], times: int) -> list[tuple[int, int | None]]:
    """Each slot drawn and which transition came with it. There are none after an error."""
    answers = last_answer(student, *script, do("sample", student.rng()).times(times))
    in_order = (answer if type(answer[0]) is int else answer[::-1] for answer in answers or [])
    return [(slot, which(transition)) for slot, transition in in_order]


@tags("PrioritizedBuffer.sample", "draws")
def form_of_draws(student: Student) -> Iterator[Hint]:
    def give_back(given: list[Transition]) -> Any:
        answers = student.script(*filled(given, capacity=2), do("sample", student.rng()).times(40))
        parts = [listed(part) for answer in answers[-1] for part in answer]
        return next(part for part in parts if type(part) is list and given[-1][0] in part)

    answer = student.script(*filled(GIVEN[:3], capacity=3), do("sample", student.rng()))[-1]
    if type(answer) is not list or len(answer) != 2 or type(answer[0]) is not int:
        yield Hint(
            "not-slot-and-transition",
            "sample does not return a pair of the slot, as an integer, and then its transition.",
            "Priorities",
        )
    yield from buffer_probing.alteration_hints(give_back)


@tags("PrioritizedBuffer.sample", "draws")
def chances(student: Student) -> Iterator[Hint]:
    script = with_errors([16.0, 256.0, 16.0, 64.0], exponent=0.5, capacity=4)
    own = np.array(probabilities(student, script))
    own /= own.sum()
    counts = Counter(slot for slot, _ in draws(student, script, 500))

    def fits(chances: Any) -> bool:
        return all(plausible(counts[k], counts.total(), p) for k, p in enumerate(chances))

    if not counts or max(counts) > 3 or not own.min() > 0.02 or fits(own):
        return
    if not np.allclose(*student.script(*script, do("probabilities").times(2))[-1]):
        return  # there are no steady probabilities to follow
    if len(counts) == 1:
        yield Hint(
            "always-one-slot",
            "sample gives the same slot every time. Any filled slot can be drawn, by its "
            "probability.",
            "Priorities",
        )
    elif fits([1 / 4] * 4):
        yield Hint(
            "draws-uniformly",
            "You draw every slot equally often, whatever its probability.",
            "Priorities",
        )
    elif fits(np.array([16, 256, 16, 64]) / 352):
        yield Hint(
            "draws-without-exponent",
            "You draw in proportion to the priorities. The probabilities include the exponent.",
            "Priorities",
        )
    else:
        yield Hint(
            "wrong-chances",
            "sample does not draw the slots with the chances that your probabilities method "
            "gives. Look for a slot that is off by one, or sums that are out of date.",
            "Priorities",
        )


@tags("PrioritizedBuffer.sample", "draws")
def slots_drawn(student: Student) -> Iterator[Hint]:
    def stays_inside(**settings: Any) -> bool:
        found = draws(student, filled(GIVEN[:3], **settings), 40)
        return bool(found) and all(0 <= slot < 3 for slot, _ in found)

    if not stays_inside(capacity=3):
        if draws(student, filled(GIVEN[:3], capacity=3), 40):
            yield Hint(
                "not-a-slot",
                "sample returns a number that is not a slot, such as a node of a sum tree. Slots "
                "run from 0 to capacity - 1.",
                "Priorities",
            )
        return
    own = probabilities(student, filled(GIVEN[:3], exponent=0.0))
    offers_only_filled = len(own) == 3 and near(sum(own), 1)
    if offers_only_filled and not (stays_inside(exponent=0.0) and stays_inside(exponent=1.0)):
        yield Hint(
            "draws-unfilled-slots",
            "sample can draw a slot that is not filled. Leave those out even at exponent 0, where "
            "0 to the power 0 is 1.",
            "Priorities",
        )
    first = draws(student, filled(GIVEN[:3], capacity=4), 60)
    if any(slot != k for slot, k in first if k is not None):
        yield Hint(
            "slot-and-transition-differ",
            "The transition that sample returns is not the one that was added to that slot.",
            "Priorities",
        )
    elif {slot for slot, _ in first} == {0, 1, 2}:
        twice = draws(student, filled([*GIVEN[:2], GIVEN[0]], capacity=4), 80)
        if {slot for slot, _ in twice} == {0, 1}:
            yield Hint(
                "slot-by-lookup",
                "A transition that was added twice always comes back with its first slot. It has "
                "two slots: return the one that you drew.",
                "Priorities",
            )
        later = draws(student, filled(GIVEN[:5], capacity=3), 60)
        if any(k != (3, 4, 2)[slot] for slot, k in later if slot < 3):
            yield Hint(
                "wrong-transition-when-full",
                "Once the buffer has been full, sample returns transitions with the wrong slots. "
                "The first one too many belongs in slot 0, and the others do not move.",
                "Priorities",
            )


@tags("PrioritizedBuffer.sample", "randomness")
def randomness(student: Student) -> Iterator[Hint]:
    def run(rng: np.random.Generator) -> list[Any]:
        script = filled(GIVEN[:4], capacity=4)
        return list(map(repr, student.script(*script, do("sample", rng).times(30))[-1]))

    yield from randomness_hints(student, run)


PROBES = [form_of_draws, chances, slots_drawn, randomness]
