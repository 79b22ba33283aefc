"""Experiments that name mistakes in PairQueue."""

from collections.abc import Iterator
from typing import Any

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Call, Student, do, new, same

from .cases import LENGTH, POP, popped

A, B, C, D = (1, 0), (0, 1), (2, 1), (1, 1)


def pushes(*entries: tuple[tuple[int, int], float]) -> list[Call]:
    return [do("push", *entry) for entry in entries]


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
    if not set(order) <= {A, B, C, D}:
        return  # named by `pop_result`
    if len(set(order)) == 1:
        yield "pop-leaves-the-pair"
    elif order == popped(student, pushes((A, 30.0), (B, 10.0), (C, 40.0), (D, 20.0)), 4):
        yield "ignores-priority"
    elif len(set(order)) == len(four) and order != [B, D, A, C]:
        yield "pops-out-of-order"


@tags("PairQueue", "order", "twice")
def stored_priorities(student: Student) -> Iterator[str]:
    """Finds the priority that a pair was given by where it comes out among others."""
    others = [((3, k), 20.0 * k + 5) for k in range(4)]  # 5, 25, 45 and 65

    def place(calls: list[Call], scale: float = 1) -> int:
        rivals = pushes(*((pair, priority * scale) for pair, priority in others))
        return popped(student, [*calls, *rivals], 5).index(A)

    low, high = place(pushes((A, 20.0))), place(pushes((A, 40.0)))
    if low == high:
        return  # the priority does not decide the order
    dropped = length(student, pushes((A, -20.0))) == 0
    if dropped or place(pushes((A, -20.0)), -1) == place(pushes((A, -40.0)), -1):
        yield "floor-at-zero"
    rising, falling = pushes((A, 20.0), (A, 40.0)), pushes((A, 40.0), (A, 20.0))
    if length(student, rising) == 2 or length(student, falling) == 2:
        return  # named by `lengths`
    if (place(rising), place(falling)) == (high, low):
        yield "push-overwrites"
    elif place(rising) == low:
        yield "push-never-raises"


@tags("PairQueue", "twice")
def lengths(student: Student) -> Iterator[str]:
    once = length(student, pushes((A, 2.0)))
    if once == 1 and any(length(student, pushes((A, 2.0), (A, p))) == 2 for p in (1.0, 3.0)):
        yield "holds-duplicates"


@tags("PairQueue", "afresh")
def traces(student: Student) -> Iterator[str]:
    """What a popped pair leaves behind, and what another queue sees."""
    other = [new("PairQueue").on("other"), do("push", B, 1.0).on("other")]
    if length(student, other) != length(student, []):
        yield "keeps-state"
    gone, again = [*pushes((A, 50.0)), POP], pushes((A, 10.0), (B, 20.0))
    if length(student, gone) == 0 and (
        length(student, [*gone, *again]) == 1
        or popped(student, [*gone, *again], 2) != popped(student, again, 2)
    ):
        yield "remembers-popped"


QUEUE_PROBES = [pop_result, pop_order, lengths, stored_priorities, traces]
