"""Expected against sample updates: two ways to spend the same effort on one entry of `q`.

Looking at one outcome costs one unit. Both functions spend exactly `budget` units, which may be 0,
on `q[s, a]`, in place. They return its *history*: a list of `budget` numbers, the entry's value
after each unit. They change no other entry, and leave `outcomes` unchanged.

`outcomes` lists what `(s, a)` can lead to, as `(probability, s_next, r, terminated)`. It may name
one `s_next` twice, or `s` itself, and a probability may be 0. Each update sees the ones before it.
"""

import numpy as np
from numpy.random import Generator

from backups import expected_backup, td_update
from rl_lab import Outcome, QTable


def expected_updates(
    q: QTable, s: int, a: int, outcomes: list[Outcome], *, budget: int, gamma: float
) -> list[float]:
    """Set `q[s, a]` to its expected backup, again and again, at `len(outcomes)` units each.

    An update changes the entry when its last unit is spent, so one that the budget cuts short
    changes nothing. With q[s, a] = 9, outcomes [(0.5, 1, 2.0, True), (0.5, 1, 4.0, True)] and a
    budget of 3, the history is [9, 3, 3].
    """
    raise NotImplementedError("expected_updates")


def sample_updates(
    q: QTable, s: int, a: int, outcomes: list[Outcome], *, budget: int, gamma: float, rng: Generator
) -> list[float]:
    """For t = 1 to `budget`, draw one outcome and make a TD update from it with alpha = 1 / t.

    The draws are independent and follow the probabilities. `rng` is the only source of randomness,
    and how you draw from it is up to you. With q[s, a] = 9 and outcomes
    [(0.5, 1, 2.0, True), (0.5, 1, 4.0, True)], drawing the second, the first and the first again
    gives the history [4, 3, 8 / 3].
    """
    raise NotImplementedError("sample_updates")
