"""Fixed experiments whose outcomes tell known mistakes apart."""

from collections import Counter
from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.kit.hints import about
from bellmark.kit.student import Student, do

from ..shared import probing, replay_probing
from ..shared.buffers import adding, seeded_draws
from ..shared.worlds import Episode, Move, finish
from .cases import PRIORITIZED, UNIFORM, drawn, filled, replays_of_a_dull_step

GIVEN = [(s, s % 2, s + 1, 0.1 - s, s == 1) for s in (3, 1, 4, 7, 5)]


@tags("td_error")
def errors(student: Student) -> list[Any]:
    q = np.array([[9.0, 1.0], [-2.0, 4.0], [-5.0, -3.0]])
    cases = [(0, 0, 1, 1.5, False), (0, 1, 1, 1.5, False), (0, 1, 1, -2.0, True)]
    return [student.call("td_error", q, case, 0.7) for case in [*cases, (1, 0, 2, 0.0, False)]]


@tags("PrioritizedBuffer")
def probabilities(student: Student) -> list[Any]:
    three, new = GIVEN[:3], adding(GIVEN[3:4])
    scripts = [
        filled(three),
        filled(three, [0.0, 2.5, 7.0], exponent=0.7, floor=1.5),
        filled(three, [1.0, -0.5, 7.0]),
        filled(three, [0.25, 0.5, 0.125], floor=0.25) + new,
        filled(three, [5.0, 1.0], exponent=0.5) + new,
        [*filled(three, [5.0, 1.0]), do("set_error", 0, 2.0), *new],
        filled(three, [1.0, 2.0, 6.0], capacity=3) + adding(GIVEN[3:]),
    ]
    answers = [student.script(*script, do("__len__"), do("probabilities")) for script in scripts]
    return [[length, list(chances)] for *_, length, chances in answers]


@tags("PrioritizedBuffer.sample")
def draws(student: Student) -> list[Any]:
    script = [*filled(GIVEN[:4], capacity=3, exponent=1 / 3), do("set_error", 2, 26.0)]
    counts = Counter(drawn(student, script, 600))
    even = filled(GIVEN[:3])
    first, again, other = seeded_draws(student, even, lambda rng: do("sample", rng).times(30))
    shares = [about(counts[each] / 600, 0.15) for each in sorted(counts)]
    return [sorted(counts), shares, first == again, first == other]


@tags("PrioritizedBuffer.sample")
def slots_of_repeats(student: Student) -> list[Any]:
    return sorted({slot for slot, _ in drawn(student, filled(GIVEN[:1] * 2), 40)})


@tags("PrioritizedBuffer.weight")
def weights(student: Student) -> list[Any]:
    asking = [do("weight", slot, beta) for slot in range(3) for beta in (1.0, 0.4)]
    script = filled(GIVEN[:3], [3.0, 1.0, 8.0], exponent=0.7)
    answers = student.script(*script, *asking, do("set_error", 1, 5.0), *asking)
    return answers[-13:-7] + answers[-6:]


@tags("prioritized_replay")
def forced_updates(student: Student) -> list[Any]:
    return replay_probing.forced_updates(student, PRIORITIZED)


@tags("prioritized_replay")
def forced_weights(student: Student) -> list[Any]:
    """Old priorities are so low that each new step is drawn. The last's weight shows how low."""
    episodes: list[Episode] = [(0, [Move(1, 3e-14), Move(2, 6e-14), finish(3, 5.0)])]
    settings = {"exponent": 0.9, "floor": 1e-14, "beta": 0.05, "alpha": 0.3, "gamma": 0.5}
    runs = [
        probing.final_values(student, PRIORITIZED, [0.0] * 4, episodes, **settings)
        for _ in range(14)
    ]
    times = replays_of_a_dull_step(student, 50.0)
    return [probing.steady(runs), times > 0, times > 3]


@tags("prioritized_replay")
def replayed(student: Student) -> list[Any]:
    return replay_probing.replayed(student, UNIFORM)


@tags("prioritized_replay")
def conduct(student: Student) -> list[Any]:
    return replay_probing.conduct(student, PRIORITIZED)


@tags("prioritized_replay")
def choices(student: Student) -> list[Any]:
    return replay_probing.choices(student, UNIFORM)
