"""What the public checks, the hidden checks and the probes of this part share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from bellmark.kit.execute import Step
from bellmark.kit.failure import Failure
from bellmark.kit.stats import expect_frequencies
from bellmark.kit.student import Student, describe, do, new
from bellmark.kit.values import show
from rl_lab.experience import Transition

from ..shared.arena import Agent
from ..shared.buffers import adding, as_transition
from ..shared.replaying import replay_counts

# With beta 0 every weight is 1, so a wrong weight costs only the checks about weights.
BUFFER = {"capacity": 500, "replay_steps": 1, "exponent": 0.5, "floor": 1.0, "beta": 0.0}
PRIORITIZED = Agent("prioritized_replay", BUFFER | {"alpha": 0.5, "gamma": 0.9, "epsilon": 0.2})
UNIFORM = replace(PRIORITIZED, settings=PRIORITIZED.settings | {"exponent": 0.0})
NO_FLOOR = 1e-12  # too small to show, so a misplaced floor costs only the checks about it


def filled(
    transitions: Sequence[Transition],
    errors: Sequence[float] = (),
    *,
    capacity: int = 9,
    exponent: float = 1.0,
    floor: float = 1.0,
) -> list[Step]:
    """The start of a script: a new buffer with these transitions, and errors for its slots."""
    return [
        new("PrioritizedBuffer", capacity, exponent=exponent, floor=floor),
        *adding(transitions),
        *(do("set_error", slot, error) for slot, error in enumerate(errors)),
    ]


def drawn(student: Student, script: list[Step], times: int) -> list[tuple[int, Transition]]:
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
    student: Student, script: list[Step], slots: Sequence[tuple[Transition, float]], times: int
) -> list[int]:
    """Each slot gives this transition, with this chance. Returns the slots drawn."""
    draws = drawn(student, script, times)
    order = [slot for slot, _ in draws]
    chances = {slot: chance for slot, (_, chance) in enumerate(slots)}
    headline = "sample draws the slots with the wrong chances."
    expect_frequencies(Counter(order), chances, headline, After=describe(script))
    for slot, transition in dict.fromkeys(draws):
        student.expect(transition, slots[slot][0], f"Slot {slot} gives the wrong transition.")
    return order


def replays_of_a_dull_step(student: Student, surprise: float) -> int:
    """The second step arrives with the first's priority, and its own is next to nothing."""
    settings = {"replay_steps": 40, "exponent": 1.0, "floor": 1e-5}
    return replay_counts(student, PRIORITIZED, [[0, 1]], [surprise, 1e-5], **settings)[-1][1]
