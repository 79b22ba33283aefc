"""What the probes of both replay buffers share."""

from collections.abc import Callable, Iterator
from typing import Any

from bellmark.checks import Call, Student, do
from rl_lab.experience import Transition

from .answers import listed
from .buffers import adding
from .observing import unless_it_raises

# No number occurs twice, so a transition is recognised even when its fields are out of order.
GIVEN: list[Transition] = [
    (10 + k, 1 + k % 3, 40 + k, 70.0 + k, False) for k in (3, 1, 4, 7, 5, 0, 8, 2, 6)
]
CAPACITY = 5  # no power of two, which a sum tree may round it up to


def which(item: Any) -> int | None:
    """The index in `GIVEN` of a transition that came back, or None if it is anything else."""
    fields = listed(item)
    if type(fields) is not list:
        return None
    numbers = [field for field in fields if isinstance(field, (int, float))]
    return next((k for k, given in enumerate(GIVEN) if given[0] in numbers), None)


def length_hints(student: Student, empty: Callable[[int], list[Call]]) -> Iterator[str]:
    """`empty(capacity)` makes a buffer. Its length is read after each of nine additions."""

    def lengths(count: int) -> Any:
        script = [call for add in adding(GIVEN[:count]) for call in (add, do("__len__"))]
        return student.script(*empty(CAPACITY), *script)[2::2]

    def stops_at(size: int) -> bool:
        return bool(found == [min(count, size) for count in range(1, len(GIVEN) + 1)])

    found = unless_it_raises(lengths, len(GIVEN))
    if found is None:
        lengths(CAPACITY - 1)  # the probe ends here unless adding works at first
        yield "fails-when-full"
    elif stops_at(len(GIVEN)):
        yield "grows-past-capacity"
    elif stops_at(CAPACITY - 1) or stops_at(CAPACITY + 1):
        yield "capacity-off-by-one"
    elif stops_at(2 ** CAPACITY.bit_length()):
        yield "capacity-rounded-up"
    elif not stops_at(CAPACITY):
        yield "wrong-length"


def nearest(numbers: list[float], value: float) -> float:
    return min(numbers, key=lambda number: abs(number - value))


def alteration_hints(give_back: Callable[[list[Transition]], Any]) -> Iterator[str]:
    """`give_back` adds transitions to a new buffer, and returns the last as it comes back."""
    # The first reward is an integer, in case it decides the type of an array.
    first, second = (12, 1, 41, 2, False), (13, 3, 43, 7.1, True)
    fields = listed(give_back([first, second]))
    if len(fields) != len(second):
        yield "wrong-fields"
        return
    s, a, s_next, r, terminated = (nearest(fields, value) for value in second)
    in_order = [s, a, s_next, r, terminated]
    if fields != in_order and sorted(fields) == sorted(in_order):
        yield "fields-out-of-order"
    elif fields[:3] != list(second[:3]) or not terminated:
        yield "wrong-fields"
    if float in map(type, (s, a, s_next)):
        yield "states-as-floats"
    large = (70_000, 300, 70_001, 7.0, False)
    kept = listed(unless_it_raises(give_back, [first, large])) or []
    if 0 < abs(r - second[3]) < 0.5 or not set(large[:2]) <= set(kept):
        yield "loses-digits"
