"""Reading what student code returned."""

from typing import Any

import numpy as np

from bellmark.checks import Failure, Student, as_index, show
from rl_lab import Pair


def listed(answer: Any) -> Any:
    """An array as a list, so that both forms are treated alike."""
    return answer.tolist() if isinstance(answer, np.ndarray) else answer


def as_indices(value: Any, length: int, count: int, what: str) -> list[int]:
    """`value` if it lists `length` whole numbers below `count`, else a failure about `what`."""
    items = listed(value)
    if not isinstance(items, list) or len(items) != length:
        raise Failure(f"{what} should be a list or array of length {length}.", Yours=show(value))
    entry = f"Each entry of {what[0].lower()}{what[1:]}"
    return [as_index(item, count, entry) for item in items]


def as_policy(value: Any, shape: tuple[int, ...], what: str) -> list[int]:
    return as_indices(value, shape[0], shape[1], what)


def as_pair_list(student: Student, answer: Any) -> list[Pair]:
    pairs = listed(answer)
    if type(pairs) is not list:
        raise student.failure("The result should be a list of pairs (s, a).", Yours=show(answer))
    for pair in pairs:
        if type(pair) is not list or [*map(type, pair)] != [int, int]:
            raise student.failure("A pair should be two integers (s, a).", Yours=repr(pair))
    return [(s, a) for s, a in pairs]
