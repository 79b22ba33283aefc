"""Experiments that name the mistakes in what a `ReplayBuffer` holds."""

from collections.abc import Iterator
from typing import Any

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student, do
from rl_lab.experience import Transition

from ..shared import buffer_probing
from ..shared.buffer_probing import CAPACITY, GIVEN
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
    if not {0, 1, 2} <= set(found):
        yield "loses-a-transition"
    elif held(student, filled(9, [*GIVEN[:2], GIVEN[0]])).count(0) == 1:
        yield "skips-repeats"
    other = [call.on("other") for call in filled(9, GIVEN[1:2])]
    if 1 in held(student, [*filled(9, GIVEN[:1]), *other]):
        yield "keeps-state"


@tags("ReplayBuffer", "contents", "capacity")
def when_full(student: Student) -> Iterator[str]:
    if hints := list(buffer_probing.length_hints(student, lambda capacity: filled(capacity, []))):
        yield from hints
        return
    right = [
        set(held(student, filled(CAPACITY, GIVEN[:count]))) == set(range(count - CAPACITY, count))
        for count in range(CAPACITY, len(GIVEN) + 1)
    ]
    if {0, 1, 2} <= set(held(student, filled(9, GIVEN[:3]))) and not all(right):
        yield "drops-the-wrong-one"


PROBES = [exact_contents, with_room, when_full]
