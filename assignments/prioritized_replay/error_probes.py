"""Experiments that name the mistakes in `td_error`."""

from collections.abc import Iterator

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags

from bellmark.checks import Student
from rl_lab import Outcome, QTable

from ..shared import backup_hints
from ..shared.observing import near, unless_it_raises


@tags("td_error", "update")
def error_and_target(student: Student) -> Iterator[str]:
    def error(q: QTable, outcomes: list[Outcome], gamma: float, a: int = 0) -> float:
        return float(student.call("td_error", q, (0, a, *outcomes[0][1:]), gamma))

    def error_at(entry: float, r: float, other: float = 0.0) -> float:
        return error(
            np.array([[other, entry], [8.0, 8.0], [0.0, 0.0]]), [(1.0, 1, r, False)], 0.5, 1
        )

    q = np.array([[16.0, 16.0], [8.0, 8.0], [0.0, 0.0]])
    if unless_it_raises(student.call, "td_error", q, (0, 0, 1, 64.5, False), 0.5) is None:
        if unless_it_raises(student.call, "td_error", q, (0, 0, 64.5, 1, False), 0.5) is not None:
            yield "fields-out-of-order"
    elif q[0, 0] != 16:
        yield "changes-q"
    usual = error_at(16.0, 64.0)
    per_reward, per_entry = error_at(16.0, 65.0) - usual, error_at(17.0, 64.0) - usual
    sign = 1
    if per_reward < 0 < per_entry:
        sign = -1
        yield "error-reversed"

    def ended(entry: float) -> float:
        return error(np.array([[entry], [0.0]]), [(1.0, 1, 64.0, True)], 0.5)

    other_actions_count = error_at(16.0, 64.0, other=32.0) != usual
    if other_actions_count or not near(per_entry, -sign) or ended(16.0) == ended(17.0):
        yield "wrong-entry"
        yield from backup_hints.termination_hints(backup_hints.one_outcome(error))
        return

    def target(q: QTable, outcomes: list[Outcome], gamma: float) -> float:
        """The error with its sign put right, and the entry added back."""
        entry = float(q[0, 0])
        return sign * error(q, outcomes, gamma) + entry

    yield from backup_hints.transition_hints(backup_hints.one_outcome(target))
    yield from backup_hints.termination_hints(backup_hints.one_outcome(target))


PROBES = [error_and_target]
