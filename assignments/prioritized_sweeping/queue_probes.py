"""Experiments that name mistakes in PairQueue."""

from collections.abc import Iterator
from typing import Any

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Call, Student, do, new, same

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
def pop_result(student: Student) -> Iterator[str]:
    if not same(student.script(new("PairQueue"), do("push", A, 2.0), POP)[-1], A):
        yield "pop-format"


@tags("PairQueue", "order")
def pop_order(student: Student) -> Iterator[str]:
    four = pushes((A, 20.0), (B, 40.0), (C, 10.0), (D, 30.0))
    order = popped(student, four, 4)
    if len(set(order)) == 1:
        yield "pop-leaves-the-pair"
    elif order == [C, A, D, B]:
        yield "pops-lowest"
    elif order in ([A, B, C, D], [D, C, B, A]):
        yield "pops-by-arrival"
    elif order in ([C, D, A, B], [B, A, D, C]):
        yield "pops-by-pair"


@tags("PairQueue", "order", "twice")
def stored_priorities(student: Student) -> Iterator[str]:
    """Finds the priority that a pair was given by where it comes out among others."""
    others = [((3, k), 20.0 * k + 5) for k in range(4)]  # 5, 25, 45 and 65

    def place(calls: list[Call], scale: float = 1) -> int:
        rivals = pushes(*((pair, priority * scale) for pair, priority in others))
        return popped(student, [*calls, *rivals], 5).index(A)

    low, high, top = (place(pushes((A, priority))) for priority in (20.0, 40.0, 60.0))
    if len({low, high, top}) < 3:
        return  # the priority does not decide the order
    if place(pushes((A, 0.2)), 0.01) == place(pushes((A, 0.4)), 0.01):
        yield "rounds-priorities"
    elif place(pushes((A, -20.0)), -1) == place(pushes((A, -40.0)), -1):
        yield "floor-at-zero"
    rising, falling = pushes((A, 20.0), (A, 40.0)), pushes((A, 40.0), (A, 20.0))
    if length(student, rising) == 2 or length(student, falling) == 2:
        return  # named by `lengths`
    places = place(rising), place(falling)
    if places == (high, low):
        yield "push-overwrites"
    elif places[0] == low:
        yield "push-never-raises"
    elif places == (top, top):
        yield "push-adds-up"


@tags("PairQueue", "twice")
def lengths(student: Student) -> Iterator[str]:
    once = length(student, pushes((A, 2.0)))
    if once == 1 and any(length(student, pushes((A, 2.0), (A, p))) == 2 for p in (1.0, 3.0)):
        yield "holds-duplicates"
    if once == 1 == length(student, pushes((A, 2.0), (C, 2.0))):
        yield "ties-collide"


@tags("PairQueue", "afresh")
def traces(student: Student) -> Iterator[str]:
    """What a popped pair leaves behind, and what another queue sees."""
    other = [new("PairQueue").on("other"), do("push", B, 1.0).on("other")]
    if length(student, other) != length(student, []):
        yield "queues-share-entries"
    gone, again = [*pushes((A, 50.0)), POP], pushes((A, 10.0), (B, 20.0))
    if length(student, gone) == 0 and (
        length(student, [*gone, *again]) == 1
        or popped(student, [*gone, *again], 2) != popped(student, again, 2)
    ):
        yield "remembers-popped"


QUEUE_PROBES = [pop_result, pop_order, lengths, stored_priorities, traces]
