"""What the probes of both replay buffers share."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from bellmark.checks import Call, Hint, Student, do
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


def length_hints(student: Student, empty: Callable[[int], list[Call]]) -> Iterator[Hint]:
    """`empty(capacity)` makes a buffer. Its length is read after each of nine additions."""
    script = [call for add in adding(GIVEN) for call in (add, do("__len__"))]
    lengths = student.script(*empty(4), *script)[2::2]
    if lengths[0] == lengths[1] == 4:
        yield Hint(
            "length-is-capacity",
            "The length of your buffer is its capacity, however little it holds. Count only what "
            "has been added.",
            "The buffer",
        )
    elif lengths[0] == lengths[1] or lengths[0] != 1:
        yield Hint(
            "length-does-not-count",
            "While your buffer has room, its length is not the number of transitions added.",
            "The buffer",
        )
    elif lengths[-1] == len(GIVEN):
        yield Hint(
            "grows-past-capacity",
            "Your buffer's length grows past its capacity. Once it is full, each new transition "
            "replaces the oldest, and the length stays the same.",
            "The buffer",
        )
    elif lengths != sorted(lengths):
        yield Hint(
            "length-falls",
            "Your buffer's length falls after it has filled. The write position goes back to 0, "
            "but a full buffer stays full.",
            "The buffer",
        )
    elif lengths[-1] in (3, 5):
        yield wrong_size_hint(too_small=lengths[-1] == 3)


def wrong_size_hint(*, too_small: bool) -> Hint:
    if too_small:
        return Hint(
            "one-short",
            "Your buffer never gets full: it holds one transition fewer than its capacity.",
            "The buffer",
        )
    return Hint(
        "one-over",
        "Your buffer holds one transition more than its capacity before it drops any.",
        "The buffer",
    )


def overflow_hints(student: Student, empty: Callable[[int], list[Call]]) -> Iterator[Hint]:
    def survives(count: int) -> bool:
        return last_answer(student, *empty(3), *adding(GIVEN[:count]), do("__len__")) is not None

    if not survives(len(GIVEN)) and survives(2):
        yield Hint(
            "fails-when-full",
            "Adding works while your buffer has room, and raises an error once it is full. After "
            "the last place, the next to be written is the first again.",
            "The buffer",
        )


def nearest(numbers: list[float], value: float) -> float:
    return min(numbers, key=lambda number: abs(number - value))


def alteration_hints(give_back: Callable[[list[Transition]], Any]) -> Iterator[Hint]:
    """`give_back` adds transitions to a new buffer, and returns the last as it comes back."""
    # The first reward is an integer, in case it decides the type of an array.
    first, second = (12, 1, 41, 2, False), (13, 3, 43, 7.1, True)
    fields = listed(give_back([first, second]))
    if len(fields) != len(second):
        yield Hint(
            "wrong-number-of-fields",
            "A transition comes back with the wrong number of fields. It has five: s, a, s_next, "
            "r and terminated.",
            "The buffer",
        )
        return
    s, a, s_next, r, terminated = (nearest(fields, value) for value in second)
    in_order = [s, a, s_next, r, terminated]
    if fields != in_order and sorted(fields) == sorted(in_order):
        yield Hint(
            "fields-out-of-order",
            "A transition comes back with its fields in another order. Ours is s, a, s_next, r, "
            "terminated: the next state comes before the reward.",
            "The buffer",
        )
    elif fields[:3] != list(second[:3]):
        yield Hint(
            "wrong-fields",
            "A transition comes back with a state or an action that it was not given.",
            "The buffer",
        )
    if float in map(type, (s, a, s_next)):
        yield Hint(
            "states-as-floats",
            "States or actions come back as floats, which cannot index q. A NumPy array, and so "
            "rng.choice of a list of tuples, gives all the fields one type.",
            "The buffer",
        )
    if r == 7:
        yield Hint(
            "rewards-as-integers",
            "Rewards come back rounded to whole numbers, as from an integer array.",
            "The buffer",
        )
    elif r in (float(np.float32(7.1)), float(np.float16(7.1))):
        yield Hint(
            "rewards-as-float32",
            "Rewards come back with only their first few digits right, as from a float32 array. "
            "Transitions are held exactly as given, which takes float64.",
            "The buffer",
        )
    if not terminated:
        yield Hint(
            "loses-terminated",
            "A transition that terminated comes back as one that did not.",
            "The buffer",
        )
    large = (70_000, 300, 70_001, 7.0, False)
    if not {70_000, 300} <= set(listed(unless_it_raises(give_back, [first, large])) or []):
        yield Hint(
            "narrow-integers",
            "Large states or actions do not come back as they went in. A small integer type, such "
            "as int16, cannot hold them.",
            "The buffer",
        )
