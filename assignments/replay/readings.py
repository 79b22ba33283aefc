"""How the probes of this part read a buffer."""

from collections import Counter
from itertools import chain
from typing import Any

from bellmark.checks import Call, Student, do

from ..shared.answers import listed
from ..shared.buffer_probing import which
from ..shared.observing import last_answer


def held(student: Student, script: list[Call]) -> list[int | None]:
    """Which transitions the buffer lists after the script. If it gives no list, those added."""
    answer = listed(student.script(*script, do("transitions"))[-1])
    if type(answer) is not list:
        added = [list(call.args) for call in script if call.name == "add" and not call.label]
        answer = added[-script[0].args[0] :]
    return [which(item) for item in answer]


def batches(student: Student, script: list[Call], count: int, times: int) -> list[list[Any]]:
    """Which transitions each call of `sample` gives. There are none if one raises an error."""
    answers = last_answer(student, *script, do("sample", count, student.rng()).times(times))
    return [[which(item) for item in answer] for answer in answers or []]


def drawn_singly(student: Student, script: list[Call], times: int = 100) -> Counter[int | None]:
    return Counter(chain(*batches(student, script, 1, times)))
