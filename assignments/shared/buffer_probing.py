"""What the probes of both replay buffers share."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from bellmark.checks import Call, Student, do
from rl_lab.experience import Transition

from .answers import listed
from .buffers import adding
from .observing import last_answer, unless_it_raises

# No number occurs twice, so a transition is recognised even when its fields are out of order.
GIVEN: list[Transition] = [
    (10 + k, 1 + k % 3, 40 + k, 70.0 + k, False) for k in (3, 1, 4, 7, 5, 0, 8, 2, 6)
]


def which(item: Any) -> int | None:
    """The index in `GIVEN` of a transition that came back, or None if it is anything else."""
    fields = listed(item)
    if type(fields) is not list:
        return None
    numbers = [field for field in fields if isinstance(field, (int, float))]
    return next((k for k, given in enumerate(GIVEN) if given[0] in numbers), None)


def length_hints(student: Student, empty: Callable[[int], list[Call]]) -> Iterator[str]:
    """`empty(capacity)` makes a buffer. Its length is read after each of nine additions."""
    script = [call for add in adding(GIVEN) for call in (add, do("__len__"))]
    lengths = student.script(*empty(4), *script)[2::2]
    if lengths[0] == lengths[1] == 4:
        yield "length-is-capacity"
    elif lengths[0] == lengths[1] or lengths[0] != 1:
        yield "length-does-not-count"
    elif lengths[-1] == len(GIVEN):
        yield "grows-past-capacity"
    elif lengths != sorted(lengths):
        yield "length-falls"
    elif lengths[-1] in (3, 5):
        yield wrong_size_hint(too_small=lengths[-1] == 3)


def wrong_size_hint(*, too_small: bool) -> str:
    if too_small:
        return "one-short"
    return "one-over"


def overflow_hints(student: Student, empty: Callable[[int], list[Call]]) -> Iterator[str]:
    def survives(count: int) -> bool:
        return last_answer(student, *empty(3), *adding(GIVEN[:count]), do("__len__")) is not None

    if not survives(len(GIVEN)) and survives(2):
        yield "fails-when-full"


def nearest(numbers: list[float], value: float) -> float:
    return min(numbers, key=lambda number: abs(number - value))


def alteration_hints(give_back: Callable[[list[Transition]], Any]) -> Iterator[str]:
    """`give_back` adds transitions to a new buffer, and returns the last as it comes back."""
    # The first reward is an integer, in case it decides the type of an array.
    first, second = (12, 1, 41, 2, False), (13, 3, 43, 7.1, True)
    fields = listed(give_back([first, second]))
    if len(fields) != len(second):
        yield "wrong-number-of-fields"
        return
    s, a, s_next, r, terminated = (nearest(fields, value) for value in second)
    in_order = [s, a, s_next, r, terminated]
    if fields != in_order and sorted(fields) == sorted(in_order):
        yield "fields-out-of-order"
    elif fields[:3] != list(second[:3]):
        yield "wrong-fields"
    if float in map(type, (s, a, s_next)):
        yield "states-as-floats"
    if r == 7:
        yield "rewards-as-integers"
    elif r in (float(np.float32(7.1)), float(np.float16(7.1))):
        yield "rewards-as-float32"
    if not terminated:
        yield "loses-terminated"
    large = (70_000, 300, 70_001, 7.0, False)
    if not {70_000, 300} <= set(listed(unless_it_raises(give_back, [first, large])) or []):
        yield "narrow-integers"
