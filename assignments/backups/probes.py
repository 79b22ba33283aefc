"""Fixed experiments whose outcomes tell known mistakes apart."""

from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.kit.student import Student

Q = [[1.3, 7.1, 2.9], [-4.7, -1.9, -3.1], [11.3, 5.3, 0.7]]
OUTCOMES = [
    [(1.0, 2, 1.7, False)],
    [(1.0, 1, -0.3, False)],
    [(1.0, 0, 2.3, True)],
    [(0.2, 0, 1.1, False), (0.7, 1, -2.3, False), (0.1, 2, 0.0, False)],
    [(0.3, 2, 4.3, True), (0.7, 0, 1.9, False)],
    [(0.6, 0, 1.9, False), (0.4, 2, 4.3, True)],
    [(0.3, 2, 1.0, False), (0.7, 2, 6.1, False)],
    [(0.25, 0, 1.0, False), (0.5, 2, 3.7, False), (0.25, 0, 1.0, False)],
    [(0.9999, 0, 1 / 3, False), (0.0, 1, 5.0, False), (0.0001, 2, 900.0, False)],
]


def backups(student: Student, name: str, cases: list[Any]) -> list[Any]:
    seen = []
    for items, gamma in [*((items, 0.9) for items in cases), (cases[3], 0.0), (cases[3], 1.0)]:
        q = np.array(Q)
        seen.append([student.call(name, q, items, gamma), q.tolist() == Q, not student.changed])
    return seen


@tags("expected_backup")
def expected_backups(student: Student) -> list[Any]:
    return backups(student, "expected_backup", OUTCOMES)


@tags("monte_carlo_backup")
def monte_carlo_backups(student: Student) -> list[Any]:
    cases = [[outcome[1:] for outcome in outcomes] for outcomes in OUTCOMES]
    return backups(student, "monte_carlo_backup", cases)


@tags("td_update")
def td_updates(student: Student) -> list[Any]:
    steps = [(0, 2, 2, 1 / 3, False), (0, 0, 1, -6.1, False), (0, 1, 0, 0.7, False)]
    steps += [(0, 2, 0, 0.0, False), (1, 0, 2, 2.3, True), (0, 1, 0, 0.0, True)]
    cases = [(step, 0.3, 0.9) for step in steps]
    cases += [(steps[0], *edge) for edge in [(0.0, 0.9), (1.0, 0.9), (0.3, 0.0), (0.3, 1.0)]]
    seen = []
    for step, alpha, gamma in cases:
        q = np.array(Q)
        student.call("td_update", q, *step, alpha=alpha, gamma=gamma)
        seen.append(
            [
                [s, a, q[s, a]]
                for s, a in np.argwhere(q != Q).tolist()
                if abs(q[s, a] - Q[s][a]) > 1e-12
            ]
        )
    return seen
