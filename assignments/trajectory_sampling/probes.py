"""Fixed experiments whose outcomes tell known mistakes apart."""

from typing import Any

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.kit.hints import about
from bellmark.kit.student import Student

from ..shared.probing import steady
from . import cases
from .cases import Rows, on_policy, ring, uniform


@tags("uniform_updates")
def sweeps(student: Student) -> list[Any]:
    seen = []
    for updates, offset in [(0, 0), (4, 0), (14, 0), (3, 2), (3, 11)]:
        q = np.array([[1.0, 2.0], [-4.0, -3.0], [5.0, 0.5]])
        pairs = uniform(student, ring([1.0, -7.0, 3.0], 2), q, updates, offset, 0.7)
        seen.append([pairs[:20], q.tolist()])
    return seen


@tags("on_policy_updates")
def forced_trajectories(student: Student) -> list[Any]:
    """Neither the choices nor the draws can change where these go."""

    def run(rows: Rows, values: list[list[float]], updates: int, start: int) -> Any:
        tables = [np.array(values) for _ in range(3)]
        pairs = [on_policy(student, rows, q, updates, start=start, gamma=0.7) for q in tables]
        return [steady(pairs), steady([q.tolist() for q in tables])]

    bandit = [[[(1.0, 0, -10.0 * a, False)] for a in range(1, 5)]]
    return [
        run(cases.corridor(1.0, 2), [[1.0], [2.0], [3.0], [4.0]], 0, 2),
        run(cases.corridor(1.0, 2), [[1.0], [2.0], [3.0], [4.0]], 50, 2),
        run(ring([1.0, -7.0, 3.0]), [[1.0], [2.0], [3.0]], 20, 0),
        run(bandit, [[3.0, 1.0, 4.0, 2.0]], 4, 0),
    ]


@tags("on_policy_updates")
def long_trajectory(student: Student) -> list[Any]:
    pairs = on_policy(student, ring([0.0] * 13), np.zeros((13, 1)), 1100)
    return [len(pairs), next((k for k, (s, _) in enumerate(pairs) if s != k % 13), -1)]


@tags("on_policy_updates")
def choices(student: Student) -> list[Any]:
    """How often the best action is taken, early and late, and which of the tied ones are."""
    actions = cases.choices(student, [1.0] + [0.0] * 9, 0.8, 1200, ends=True)
    shares = [about(stretch.count(0) / 400, 0.2) for stretch in (actions[:400], actions[-400:])]
    return [shares, sorted(set(cases.choices(student, [1.0, 2.0, 2.0], 0.0, 60)))]


@tags("on_policy_updates")
def draws(student: Student) -> list[Any]:
    hub = [[(0.1, 1, 0.0, False), (0.7, 2, 0.0, False), (0.2, 3, 0.0, False)]]
    states = [s_next for _, s_next in cases.departures(student, hub, 700)]
    first, again, other = cases.traces(student, [1, 1, 2])
    shares = [about(states.count(s) / 700, 0.15) for s in (1, 2, 3)]
    return [shares, len(set(states)), first == again, first == other]
