"""Experiments that name mistakes in PairQueue."""

from collections.abc import Iterator
from typing import Any

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Call, Hint, Student, do, new, same

from .cases import LENGTH, POP

A, B, C, D = (1, 0), (0, 1), (2, 1), (1, 1)


def pushes(*entries: tuple[tuple[int, int], float]) -> list[Call]:
    return [do("push", *entry) for entry in entries]


def popped(student: Student, calls: list[Call], count: int) -> list[Any]:
    """The first pairs to come out after these calls."""
    answers = student.script(new("PairQueue"), *calls, POP.times(count))[-1]
    # A pair that comes with its priority is named once, and the other probes look past that.
    return [tuple(next((x for x in got if isinstance(x, list)), got)) for got in answers]


def length(student: Student, calls: list[Call]) -> Any:
    return student.script(new("PairQueue"), *calls, LENGTH)[-1]


@tags("PairQueue", "order")
def pop_result(student: Student) -> Iterator[Hint]:
    if not same(student.script(new("PairQueue"), do("push", A, 2.0), POP)[-1], A):
        yield Hint(
            "pop-format",
            "Your pop returns something other than the pair (s, a) alone.",
            "The queue",
        )


@tags("PairQueue", "order")
def pop_order(student: Student) -> Iterator[Hint]:
    four = pushes((A, 20.0), (B, 40.0), (C, 10.0), (D, 30.0))
    order = popped(student, four, 4)
    if len(set(order)) == 1:
        yield Hint("pop-leaves-the-pair", "Your pop leaves the pair in the queue.", "The queue")
    elif order == [C, A, D, B]:
        yield Hint(
            "pops-lowest",
            "Your queue pops the lowest priority first. Python's heapq and PriorityQueue give the "
            "smallest item.",
            "The queue",
        )
    elif order in ([A, B, C, D], [D, C, B, A]):
        yield Hint(
            "pops-by-arrival",
            "Your queue pops pairs by when they came, whatever their priority.",
            "The queue",
        )
    elif order in ([C, D, A, B], [B, A, D, C]):
        yield Hint(
            "pops-by-pair",
            "Your queue orders by the pair itself, not by its priority.",
            "The queue",
        )


@tags("PairQueue", "order", "twice")
def stored_priorities(student: Student) -> Iterator[Hint]:
    """Finds the priority that a pair was given by where it comes out among others."""
    others = [((3, k), 20.0 * k + 5) for k in range(4)]  # 5, 25, 45 and 65

    def place(calls: list[Call], scale: float = 1) -> int:
        rivals = pushes(*((pair, priority * scale) for pair, priority in others))
        return popped(student, [*calls, *rivals], 5).index(A)

    low, high, top = (place(pushes((A, priority))) for priority in (20.0, 40.0, 60.0))
    if len({low, high, top}) < 3:
        return  # the priority does not decide the order
    if place(pushes((A, 0.2)), 0.01) == place(pushes((A, 0.4)), 0.01):
        yield Hint(
            "rounds-priorities",
            "Your queue rounds priorities to whole numbers, as an array of integers does.",
            "The queue",
        )
    elif place(pushes((A, -20.0)), -1) == place(pushes((A, -40.0)), -1):
        yield Hint(
            "floor-at-zero",
            "Your queue does not tell priorities below 0 apart. A priority is any finite number.",
            "The queue",
        )
    rising, falling = pushes((A, 20.0), (A, 40.0)), pushes((A, 40.0), (A, 20.0))
    if length(student, rising) == 2 or length(student, falling) == 2:
        return  # named by `lengths`
    places = place(rising), place(falling)
    if places == (high, low):
        yield Hint(
            "push-overwrites",
            "Pushing a waiting pair replaces its priority, even with a lower one.",
            "The queue",
        )
    elif places[0] == low:
        yield Hint(
            "push-never-raises",
            "Pushing a waiting pair never raises its priority. Keep the higher of the two.",
            "The queue",
        )
    elif places == (top, top):
        yield Hint(
            "push-adds-up",
            "Pushing a waiting pair adds its two priorities. Keep the higher one.",
            "The queue",
        )


@tags("PairQueue", "twice")
def lengths(student: Student) -> Iterator[Hint]:
    once = length(student, pushes((A, 2.0)))
    if once == 1 and any(length(student, pushes((A, 2.0), (A, p))) == 2 for p in (1.0, 3.0)):
        yield Hint(
            "holds-duplicates",
            "Your queue counts a pair again when it is pushed again. A pair waits only once.",
            "The queue",
        )
    if once == 1 == length(student, pushes((A, 2.0), (C, 2.0))):
        yield Hint(
            "ties-collide",
            "Your queue loses a pair when another has the same priority.",
            "The queue",
        )


@tags("PairQueue", "afresh")
def traces(student: Student) -> Iterator[Hint]:
    """What a popped pair leaves behind, and what another queue sees."""
    other = [new("PairQueue").on("other"), do("push", B, 1.0).on("other")]
    if length(student, other) != length(student, []):
        yield Hint(
            "queues-share-entries",
            "All your queues share one store. Make it in __init__, not in the class or in a "
            "default argument.",
            "The queue",
        )
    gone, again = [*pushes((A, 50.0)), POP], pushes((A, 10.0), (B, 20.0))
    if length(student, gone) == 0 and (
        length(student, [*gone, *again]) == 1
        or popped(student, [*gone, *again], 2) != popped(student, again, 2)
    ):
        yield Hint(
            "remembers-popped",
            "A popped pair leaves a trace: pushed again, it is refused or gets its old priority.",
            "The queue",
        )


QUEUE_PROBES = [pop_result, pop_order, lengths, stored_priorities, traces]
