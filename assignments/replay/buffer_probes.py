"""Experiments that name the mistakes in what a `ReplayBuffer` holds."""

from collections.abc import Iterator
from typing import Any

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student, do
from rl_lab.experience import Transition

from ..shared import buffer_probing
from ..shared.buffer_probing import GIVEN, which
from ..shared.buffers import adding
from .cases import filled
from .readings import held


@tags("ReplayBuffer", "contents")
def exact_contents(student: Student) -> Iterator[str]:
    def give_back(given: list[Transition]) -> Any:
        items = student.script(*filled(9, given), do("transitions"))[-1]
        return next((item for item in items if item is not None and given[-1][0] in item), None)

    answer = student.script(*filled(9, GIVEN[:2]), do("transitions"))[-1]
    if type(answer) is not list:
        yield "not-a-list"
    yield from buffer_probing.alteration_hints(give_back)


@tags("ReplayBuffer", "contents")
def with_room(student: Student) -> Iterator[str]:
    found = held(student, filled(9, GIVEN[:3]))
    if len(found) == 9:
        yield "lists-unfilled-places"
    if set(found) - {None} == {2}:
        yield "write-index-stuck"
    elif not {0, 1, 2} <= set(found):
        yield "loses-a-transition"
    elif held(student, filled(9, [*GIVEN[:2], GIVEN[0]])).count(0) == 1:
        yield "skips-repeats"
    other = [call.on("other") for call in filled(9, GIVEN[1:2])]
    if 1 in held(student, [*filled(9, GIVEN[:1]), *other]):
        yield "shared-between-buffers"


@tags("ReplayBuffer", "contents", "capacity")
def length(student: Student) -> Iterator[str]:
    yield from buffer_probing.length_hints(student, lambda capacity: filled(capacity, []))


@tags("ReplayBuffer", "capacity")
def when_full(student: Student) -> Iterator[str]:
    yield from buffer_probing.overflow_hints(student, lambda capacity: filled(capacity, []))
    script = [call for add in adding(GIVEN) for call in (add, do("transitions"), do("__len__"))]
    answers = student.script(*filled(4, []), *script)
    kept = [{which(item) for item in items} - {None} for items in answers[2::3]]
    size, lengths = max(map(len, kept)), answers[3::3]
    if size < 3 or kept[size - 1] != set(range(size)):
        return  # it went wrong before it was full
    if size in (3, 5) and lengths == sorted(lengths):
        yield buffer_probing.wrong_size_hint(too_small=size == 3)
    if size == len(GIVEN):
        yield "grows-past-capacity"
    elif min(map(len, kept[size - 1 :])) < size:
        if lengths == sorted(lengths):  # or the probe of the length has said so
            yield "lists-too-few"
    elif kept[-1] == kept[size - 1]:
        yield "ignores-new-when-full"
    elif len(set.intersection(*kept[size - 1 :])) == size - 1:
        yield "overwrites-one-place"
    elif any(kept[k] != set(range(k + 1 - size, k + 1)) for k in range(size, len(GIVEN))):
        yield "drops-the-wrong-one"


PROBES = [exact_contents, with_room, length, when_full]
