"""What the public checks, the hidden checks and the probes of this part share."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from bellmark.checks import Call, Failure, Student, do, new, same, show
from rl_lab.experience import Transition

from ..shared.answers import listed
from ..shared.arena import Agent
from ..shared.buffers import adding, as_transition

REPLAY = Agent(
    "experience_replay",
    {"capacity": 500, "replay_steps": 1, "alpha": 0.5, "gamma": 0.9, "epsilon": 0.2},
    one_update={"capacity": 1, "replay_steps": 1},
)


def filled(capacity: int, transitions: Sequence[Transition]) -> list[Call]:
    """The start of a script: a new buffer that has been given these transitions."""
    return [new("ReplayBuffer", capacity), *adding(transitions)]


def as_transitions(answer: Any) -> list[Transition]:
    if type(answer) is not list:
        raise Failure("The result should be a list of transitions.", Yours=show(answer))
    return [as_transition(item) for item in answer]


def expect_held(student: Student, script: list[Call], want: Sequence[Transition]) -> None:
    """After the script, the buffer holds these."""
    *_, length, listed = student.script(*script, do("__len__"), do("transitions"))
    headline = "transitions gives the wrong list (in any order)."
    held = sorted(as_transitions(listed))
    if len(want) > 9 and not same(held, sorted(want)):  # too long to compare by eye
        right, yours = Counter(want), Counter(held)
        odd = next(each for each in right | yours if right[each] != yours[each])
        raise student.failure(
            headline, Expected=f"{right[odd]} of {show(odd)}", Yours=f"{yours[odd]} of them"
        )
    student.expect(held, sorted(want), headline)
    student.expect(length, len(want), "The buffer's length is wrong.")


def own_list(student: Student, script: list[Call]) -> list[Any]:
    """What the buffer says that it holds after the script, right or wrong, as tuples."""
    answer = listed(student.script(*script, do("transitions"))[-1])
    items = map(listed, answer if type(answer) is list else [])
    return [tuple(item) for item in items if is_flat_list(item)]


def is_flat_list(value: Any) -> bool:
    return type(value) is list and all(isinstance(x, (int, float)) for x in value)


def drawn(student: Student, script: list[Call], count: int, times: int) -> list[list[Transition]]:
    """The results of so many calls of `sample` after the script."""
    sampling = [*script, do("sample", count, student.rng()).times(times)]
    answers = student.script(*sampling)[-1]
    for answer in answers:
        if type(answer) is not list:
            raise student.failure("The result should be a list of transitions.", Yours=show(answer))
        if len(answer) != count:
            headline = "sample returns the wrong number of transitions."
            raise student.failure(headline, Expected=str(count), Yours=str(len(answer)))
    try:
        return [as_transitions(answer) for answer in answers]
    except Failure:
        # Storing a transition in the wrong form is charged elsewhere. Altering it here is not.
        stored = {repr(list(each)): each for each in own_list(student, script)}
        if not all(repr(listed(item)) in stored for answer in answers for item in answer):
            raise
        return [[stored[repr(listed(item))] for item in answer] for answer in answers]


def chances_of(
    student: Student, script: list[Call], given: Sequence[Transition], seen: Iterable[Transition]
) -> dict[Transition, float]:
    """Each transition's chance in a uniform draw from `given`, which the buffer should hold.

    Holding the wrong ones is charged elsewhere. So if others were `seen`, or some were not, the
    buffer's own list is believed, provided that it leaves something to choose.
    """
    held = given
    if set(seen) != set(given):
        own = own_list(student, script)
        held = own if len(set(own)) > 1 else given
    return {each: n / len(held) for each, n in Counter(held).items()}
