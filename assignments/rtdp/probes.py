"""Fixed experiments whose outcomes tell known mistakes apart."""

from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.kit.student import Student

from ..shared import probing
from ..shared.worlds import Episode, Move, finish
from .cases import RTDP, iterate_loops, iterate_with_a_poor_action


@tags("value_iteration")
def sweeps(student: Student) -> list[Any]:
    rewards = [[1.0], [-1.0], [1.0, 0.01], [0.01, 0.01, 1.0], [1.0] * 9]
    cases: list[tuple[list[float], float, float, float]] = [(r, 0, 0.5, 0.2) for r in rewards]
    cases += [([1.0], 0, 0.5, 0.25), ([1.0], 9, 0.5, 0.3), ([1.0], 9, 0.5, 100)]
    cases += [([1.0], 0, 0.75, 0.01), ([1.0], 0, 0.999, 0.3), ([1e6 + 1], 2e6, 0.5, 0.1)]
    tables = [iterate_loops(student, *case) for case in cases]
    return [q.tolist() for q in (*tables, iterate_with_a_poor_action(student))]


@tags("value_iteration")
def settled_values(student: Student) -> list[Any]:
    """With no loop in it, this model's values become exact in any order of sweeping."""
    model = {
        0: {0: [(0.25, 1, 1.0, False), (0.75, 2, -2.0, False)], 1: [(1.0, 1, 0.5, True)]},
        1: {0: [(1.0, 2, 3.0, False)], 1: [(0.5, 2, 7.0, False), (0.5, 2, 1.0, False)]},
        2: {0: [(1.0, 2, -1.0, True)], 1: [(1.0, 2, -3.0, True)]},
    }
    q = np.array([[5.0, 6.0], [-7.0, 8.0], [9.0, 4.0]])
    student.call("value_iteration", model, q, gamma=0.9, tolerance=1e-6)
    return list(q.flat)


@tags("rtdp")
def backups(student: Student) -> list[float]:
    episodes: list[Episode] = [
        (0, [Move(1, 1.0), Move(1, -2.0), Move(2, 0.5), Move(0, 0.0), finish(4, 3.0)]),
        (2, [Move(1, -1.5), finish(4, 0.25)]),
    ]
    return probing.final_values(student, RTDP, [1.0, -2.0, 4.0, 6.0, 0.0], episodes)


@tags("rtdp")
def conduct(student: Student) -> list[Any]:
    return probing.conduct(student, RTDP)


@tags("rtdp")
def choices(student: Student) -> list[Any]:
    return probing.action_choices(student, RTDP)
