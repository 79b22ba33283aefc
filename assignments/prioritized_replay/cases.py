"""What the public checks, the hidden checks and the probes of this part share."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bellmark.checks import (
    Call,
    Failure,
    Student,
    describe,
    do,
    expect_frequencies,
    new,
    plausible,
    show,
)
from rl_lab.experience import Transition

from ..shared.answers import listed
from ..shared.arena import Agent
from ..shared.buffers import adding, as_transition

FLOAT32 = 2e-6  # priorities may be float32, so what is made from them is right to about this share
# With beta 0 every weight is 1, so a wrong weight costs only the checks about weights.
BUFFER = {"capacity": 500, "replay_steps": 1, "exponent": 0.5, "floor": 1.0, "beta": 0.0}
PRIORITIZED = Agent(
    "prioritized_replay",
    BUFFER | {"alpha": 0.5, "gamma": 0.9, "epsilon": 0.2},
    one_update={"capacity": 1, "replay_steps": 1},
    tolerance=10 * FLOAT32,  # an update may be several times as large as the entry that it leaves
)
UNIFORM = replace(PRIORITIZED, settings=PRIORITIZED.settings | {"exponent": 0.0})
NO_FLOOR = 1e-12  # too small to show, so a misplaced floor costs only the checks about it
HUGE = 1e18  # an error beside which a sum in float64 loses the ordinary ones


def filled(
    transitions: Sequence[Transition],
    errors: Sequence[float] = (),
    *,
    capacity: int = 9,
    exponent: float = 1.0,
    floor: float = 1.0,
) -> list[Call]:
    """The start of a script: a new buffer with these transitions, and errors for its slots."""
    return [
        new("PrioritizedBuffer", capacity, exponent=exponent, floor=floor),
        *adding(transitions),
        *(do("set_error", slot, error) for slot, error in enumerate(errors)),
    ]


def agrees(got: Any, want: Any) -> bool:
    """Is this probability or weight, or list of them, as close to `want` as float32 allows?"""
    got, want = listed(got), listed(want)
    if type(want) is list:
        return type(got) is list and len(got) == len(want) and all(map(is_close, got, want))
    return is_close(got, want)


def is_close(got: Any, want: float) -> bool:
    return isinstance(got, (int, float)) and math.isclose(got, want, rel_tol=FLOAT32)


def expect_answer(student: Student, script: list[Call], want: Any, headline: str) -> None:
    """The script's last call gives these probabilities, or this weight."""
    if not agrees(got := student.script(*script)[-1], want):
        raise student.failure(headline, Expected=show(want), Yours=show(got))


def believed(student: Student, script: list[Call], right: Sequence[float]) -> Sequence[float]:
    """The buffer's own probabilities after the script, as far as they can stand in for `right`.

    Wrong probabilities are charged elsewhere, so draws and weights may follow them. But where the
    right ones differ, these must differ too, or code that ignores them would pass.
    """
    own = listed(student.script(*script, do("probabilities"))[-1])
    own = own[: len(right)] if type(own) is list else []
    if len(own) < len(right) or not all(type(p) is float and 0 < p < math.inf for p in own):
        return right
    telling = max(own) > 1.5 * min(own) or max(right) <= 1.5 * min(right)
    return [p / sum(own) for p in own] if telling else right


def drawn(student: Student, script: list[Call], times: int) -> list[tuple[int, Transition]]:
    """The results of so many calls of `sample` after the script."""
    found = []
    for answer in student.script(*script, do("sample", student.rng()).times(times))[-1]:
        match answer:
            case [int(slot), transition]:
                found.append((slot, as_transition(transition)))
            case _:
                headline = "sample should return (slot, transition), where slot is an integer."
                raise Failure(headline, Yours=show(answer))
    return found


def expect_draws(
    student: Student, script: list[Call], slots: Sequence[tuple[Transition, float]], times: int
) -> list[int]:
    """Each slot gives this transition, with this chance. Returns the slots drawn."""
    draws = drawn(student, script, times)
    order = [slot for slot, _ in draws]
    counts, chances = Counter(order), [chance for _, chance in slots]
    if not all(plausible(counts[slot], times, chance) for slot, chance in enumerate(chances)):
        chances = list(believed(student, script, chances))
    headline = "sample draws the slots with the wrong chances."
    expect_frequencies(counts, dict(enumerate(chances)), headline, After=describe(script))
    for slot, transition in dict.fromkeys(draws):
        student.expect(transition, slots[slot][0], f"Slot {slot} gives the wrong transition.")
    return order
