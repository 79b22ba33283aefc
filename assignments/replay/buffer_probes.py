"""Experiments that name the mistakes in what a `ReplayBuffer` holds."""

from collections.abc import Iterator
from typing import Any

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Hint, Student, do
from rl_lab.experience import Transition

from ..shared import buffer_probing
from ..shared.buffer_probing import GIVEN, which
from ..shared.buffers import adding
from .cases import filled
from .readings import held


@tags("ReplayBuffer", "contents")
def exact_contents(student: Student) -> Iterator[Hint]:
    def give_back(given: list[Transition]) -> Any:
        items = student.script(*filled(9, given), do("transitions"))[-1]
        return next((item for item in items if item is not None and given[-1][0] in item), None)

    answer = student.script(*filled(9, GIVEN[:2]), do("transitions"))[-1]
    if type(answer) is not list:
        yield Hint(
            "not-a-list",
            "transitions does not return a list. A deque, an array or a view of a dict has to be "
            "turned into one.",
            "The buffer",
        )
    yield from buffer_probing.alteration_hints(give_back)


@tags("ReplayBuffer", "contents")
def with_room(student: Student) -> Iterator[Hint]:
    found = held(student, filled(9, GIVEN[:3]))
    if len(found) == 9:
        yield Hint(
            "lists-unfilled-places",
            "transitions lists the places that have not been filled yet, too.",
            "The buffer",
        )
    if set(found) - {None} == {2}:
        yield Hint(
            "write-index-stuck",
            "While your buffer has room, each new transition overwrites the one before. The write "
            "position should move on every add.",
            "The buffer",
        )
    elif not {0, 1, 2} <= set(found):
        yield Hint(
            "loses-a-transition",
            "While your buffer has room, transitions leaves out one that was added. The first "
            "goes into place 0.",
            "The buffer",
        )
    elif held(student, filled(9, [*GIVEN[:2], GIVEN[0]])).count(0) == 1:
        yield Hint(
            "skips-repeats",
            "You store a transition only once. One that is added twice is held twice.",
            "The buffer",
        )
    other = [call.on("other") for call in filled(9, GIVEN[1:2])]
    if 1 in held(student, [*filled(9, GIVEN[:1]), *other]):
        yield Hint(
            "shared-between-buffers",
            "What is added to one of your buffers appears in another. Keep the transitions on the "
            "instance, not on the class or in a default argument.",
            "The buffer",
        )


@tags("ReplayBuffer", "contents", "capacity")
def length(student: Student) -> Iterator[Hint]:
    yield from buffer_probing.length_hints(student, lambda capacity: filled(capacity, []))


@tags("ReplayBuffer", "capacity")
def when_full(student: Student) -> Iterator[Hint]:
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
        yield Hint(
            "grows-past-capacity",
            "Your buffer holds more transitions than its capacity. Once it is full, each new one "
            "replaces the oldest.",
            "The buffer",
        )
    elif min(map(len, kept[size - 1 :])) < size:
        if lengths == sorted(lengths):  # or the probe of the length has said so
            yield Hint(
                "lists-too-few",
                "After your buffer has filled, transitions leaves some out. Those beyond the "
                "write position are still held.",
                "The buffer",
            )
    elif kept[-1] == kept[size - 1]:
        yield Hint(
            "ignores-new-when-full",
            "Once your buffer is full, it keeps the old transitions and drops the new one. It "
            "should drop the oldest.",
            "The buffer",
        )
    elif len(set.intersection(*kept[size - 1 :])) == size - 1:
        yield Hint(
            "overwrites-one-place",
            "A full buffer of yours keeps overwriting the same place. The oldest transition is in "
            "a different place each time.",
            "The buffer",
        )
    elif any(kept[k] != set(range(k + 1 - size, k + 1)) for k in range(size, len(GIVEN))):
        yield Hint(
            "drops-the-wrong-one",
            "When your buffer is full, the transition that it drops is not always the oldest.",
            "The buffer",
        )


PROBES = [exact_contents, with_room, length, when_full]
