"""Experiments that name the mistakes in `PrioritizedBuffer.sample`."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Call, Student, do, plausible
from rl_lab.experience import Transition

from ..shared import buffer_probing
from ..shared.answers import listed
from ..shared.buffer_probing import GIVEN, which
from ..shared.observing import last_answer, near, randomness_hints, unless_it_raises
from .cases import filled
from .readings import drifts, forgets_old_priority, probabilities, with_errors
from .slot_probes import replacement


def draws(student: Student, script: list[Call], times: int) -> list[tuple[int, int | None]]:
    """Each slot drawn and which transition came with it. There are none after an error."""
    answers = last_answer(student, *script, do("sample", student.rng()).times(times))
    in_order = (answer if type(answer[0]) is int else answer[::-1] for answer in answers or [])
    return [(slot, which(transition)) for slot, transition in in_order]


@tags("PrioritizedBuffer.sample", "draws")
def form_of_draws(student: Student) -> Iterator[str]:
    def give_back(given: list[Transition]) -> Any:
        answers = student.script(*filled(given, capacity=2), do("sample", student.rng()).times(40))
        parts = [listed(part) for answer in answers[-1] for part in answer]
        return next(part for part in parts if type(part) is list and given[-1][0] in part)

    answer = student.script(*filled(GIVEN[:3], capacity=3), do("sample", student.rng()))[-1]
    if type(answer) is not list or len(answer) != 2 or type(answer[0]) is not int:
        yield "not-slot-and-transition"
    yield from buffer_probing.alteration_hints(give_back)


@tags("PrioritizedBuffer.sample", "draws")
def chances(student: Student) -> Iterator[str]:
    script = with_errors([16.0, 256.0, 16.0, 64.0], exponent=0.5, capacity=4)
    own = np.array(probabilities(student, script))
    own /= own.sum()
    counts = Counter(slot for slot, _ in draws(student, script, 500))

    def fits(chances: Any) -> bool:
        return all(plausible(counts[k], counts.total(), p) for k, p in enumerate(chances))

    if not counts or max(counts) > 3 or not own.min() > 0 or fits(own):
        return
    if not np.allclose(*student.script(*script, do("probabilities").times(2))[-1]):
        return  # there are no steady probabilities to follow
    if len(counts) == 1:
        yield "sample-not-random"
    elif fits([1 / 4] * 4):
        yield "draws-uniformly"
    elif fits(np.array([16, 256, 16, 64]) / 352):
        yield "draws-without-exponent"
    else:
        yield "wrong-slot-chances"


@tags("PrioritizedBuffer.sample", "draws")
def slots_drawn(student: Student) -> Iterator[str]:
    def stays_inside(**settings: Any) -> bool:
        found = draws(student, filled(GIVEN[:3], **settings), 40)
        return bool(found) and all(0 <= slot < 3 for slot, _ in found)

    own = unless_it_raises(probabilities, student, filled(GIVEN[:3], exponent=0.0)) or []
    if not stays_inside(capacity=3):
        if draws(student, filled(GIVEN[:3], capacity=3), 40):
            yield "not-a-filled-slot"
        return
    offers_only_filled = len(own) == 3 and near(sum(own), 1)
    if offers_only_filled and not (stays_inside(exponent=0.0) and stays_inside(exponent=1.0)):
        yield "not-a-filled-slot"
    drawn_oddly = drifts(lambda script: {slot for slot, _ in draws(student, script, 200)})
    if drawn_oddly and forgets_old_priority(student):
        yield "total-drifts"
    # Slots that are reused in the wrong order have a probe of their own.
    for count in (2,) if any(replacement(student)) else (2, 5):
        in_slot = {k % 3: k for k in range(count)}
        found = draws(student, filled(GIVEN[:count], capacity=3), 60)
        if any(k != in_slot.get(slot, k) for slot, k in found if k is not None):
            yield "slot-and-transition-differ"


@tags("PrioritizedBuffer.sample", "randomness")
def randomness(student: Student) -> Iterator[str]:
    def run(rng: np.random.Generator) -> list[Any]:
        script = filled(GIVEN[:4], capacity=4)
        return list(map(repr, student.script(*script, do("sample", rng).times(30))[-1]))

    yield from randomness_hints(student, run)


PROBES = [form_of_draws, chances, slots_drawn, randomness]
