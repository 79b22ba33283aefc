"""Three ways to back up one entry of a Q table.

`q` is a float64 array of shape (n_states, n_actions) with any finite values. States and actions
are integers, a reward is an integer or a float, and `terminated` is a bool: each may be Python's or
NumPy's. Results are compared with a tolerance for rounding.

The *target* of one transition is `r` if it terminated, whatever `q[s_next]` holds, and
otherwise `r + gamma * max(q[s_next])`.
"""

from collections.abc import Sequence

import numpy as np

from rl_lab import Outcome, QTable, Sample


def expected_backup(q: QTable, outcomes: Sequence[Outcome], gamma: float) -> float:
    """Return the probability-weighted target of the outcomes, leaving the arguments unchanged.

    An outcome is `(probability, s_next, r, terminated)`. One `s_next` may be listed twice.
    With q = [[0, 0], [2, 4]], gamma 0.5 and outcomes [(0.75, 1, 1, False), (0.25, 1, 5, True)]
    the result is 0.75 * 3 + 0.25 * 5 = 3.5.
    """
    raise NotImplementedError("expected_backup")


def monte_carlo_backup(q: QTable, samples: Sequence[Sample], gamma: float) -> float:
    """Return the mean target of one or more samples, leaving the arguments unchanged.

    A sample is `(s_next, r, terminated)`, and one that occurs twice counts twice.
    With q = [[0, 0], [2, 4]], gamma 0.5 and samples [(1, 1, False), (1, 5, True)] the result
    is (3 + 5) / 2 = 4.
    """
    raise NotImplementedError("monte_carlo_backup")


def td_update(
    q: QTable,
    s: int,
    a: int,
    s_next: int,
    r: float,
    terminated: bool,
    *,
    alpha: float,
    gamma: float,
) -> None:
    """Move `q[s, a]`, in place, a fraction `alpha` of the way to the target. Change nothing else.

    If `q[s, a]` is 1, the target is 3 and alpha is 0.25, then `q[s, a]` becomes 1.5.
    Here and in later files, alpha may be anything from 0 to 1, both included.
    """
    raise NotImplementedError("td_update")
