"""Fixed experiments whose outcomes tell known mistakes apart."""

from collections import Counter
from itertools import chain
from typing import Any

from gradescope_utils.autograder_utils.decorators import tags

from bellmark.kit.hints import about
from bellmark.kit.student import Student, do

from ..shared import replay_probing
from ..shared.buffers import adding, seeded_draws
from .cases import REPLAY, as_transitions, filled

GIVEN = [(s, s % 2, s + 1, 0.1 - s, s == 1) for s in (3, 1, 4, 7, 5, 0, 2, 6)]


@tags("ReplayBuffer")
def held(student: Student) -> list[Any]:
    asking = [do("__len__"), do("transitions")]
    scripts = [filled(3, GIVEN[:count]) for count in (0, 2, 3, 4, 5, 8)]
    scripts += [filled(1, GIVEN[:2]), filled(9, GIVEN[:2] * 2)]
    scripts += [[*filled(9, GIVEN[:1]), *(step.on("other") for step in filled(9, GIVEN[1:2]))]]
    answers = [student.script(*script, *asking)[-2:] for script in scripts]
    return [[length, sorted(as_transitions(listed))] for length, listed in answers]


@tags("ReplayBuffer.sample")
def draws(student: Student) -> list[Any]:
    """For each count: the lengths, the states and their shares, and which short lists occur."""
    script = [*filled(3, GIVEN[:2]), do("sample", 1, student.rng()), *adding(GIVEN[2:4])]
    seen = []
    for count, times in [(0, 1), (2, 150), (5, 60)]:
        answers = student.script(*script, do("sample", count, student.rng()).times(times))[-1]
        batches = [as_transitions(answer) for answer in answers]
        counts = Counter(chain(*batches))
        shares = [about(counts[each] / 300, 0.2) for each in sorted(counts)]
        variety = sorted({tuple(each[0] for each in batch) for batch in batches if count < 5})
        seen.append([sorted(set(map(len, batches))), sorted(counts), shares, variety])
    return seen


@tags("ReplayBuffer.sample")
def side_effects(student: Student) -> list[Any]:
    script = filled(9, GIVEN[:4])
    first, again, other = seeded_draws(student, script, lambda rng: do("sample", 2, rng).times(15))
    left = student.script(*script, do("sample", 1, student.rng()), do("__len__"))[-1]
    return [first == again, first == other, left]


@tags("experience_replay")
def forced_updates(student: Student) -> list[Any]:
    return replay_probing.forced_updates(student, REPLAY)


@tags("experience_replay")
def replayed(student: Student) -> list[Any]:
    return replay_probing.replayed(student, REPLAY)


@tags("experience_replay")
def conduct(student: Student) -> list[Any]:
    return replay_probing.conduct(student, REPLAY)


@tags("experience_replay")
def choices(student: Student) -> list[Any]:
    return replay_probing.choices(student, REPLAY)
