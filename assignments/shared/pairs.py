"""Reading a list of pairs that student code has returned."""

from typing import Any

import numpy as np

from bellmark.kit.student import Student
from bellmark.kit.values import show
from rl_lab import Pair


def as_pair_list(student: Student, answer: Any) -> list[Pair]:
    listed = answer.tolist() if isinstance(answer, np.ndarray) else answer
    if type(listed) is list:
        match [
            pair for pair in listed if type(pair) is not list or [*map(type, pair)] != [int] * 2
        ]:
            case []:
                return [(s, a) for s, a in listed]
            case [odd, *_]:
                raise student.failure("A pair should be two integers (s, a).", Yours=repr(odd))
    raise student.failure("The result should be a list of pairs (s, a).", Yours=show(answer))
