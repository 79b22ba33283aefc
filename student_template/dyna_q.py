"""Dyna-Q: learn a model from real steps, and learn again from the model.

The rules at the top of q_learning.py hold here too.
"""

import numpy as np
from numpy.random import Generator

from backups import td_update
from q_learning import epsilon_greedy
from rl_lab import Env, Outcome, Pair, QTable, Sample


class LearnedModel:
    """Counts every sample `(s_next, r, terminated)` seen for each pair `(s, a)`.

    Two samples are the same only if all three fields are equal. After a pair has given
    (1, 0.0, False) three times and (1, 2.0, False) once, its outcomes are
    [(0.75, 1, 0.0, False), (0.25, 1, 2.0, False)]. Nobody asks about a pair that was never seen.
    """

    def __init__(self) -> None:
        """Start with nothing seen. Two models share nothing."""
        raise NotImplementedError("LearnedModel.__init__")

    def update(self, s: int, a: int, s_next: int, r: float, terminated: bool) -> None:
        """Count one sample of the pair."""
        raise NotImplementedError("LearnedModel.update")

    def pairs(self) -> list[Pair]:
        """List each seen pair once, in any order."""
        raise NotImplementedError("LearnedModel.pairs")

    def outcomes(self, s: int, a: int) -> list[Outcome]:
        """List each distinct sample once, as `(frequency, s_next, r, terminated)`, in any order."""
        raise NotImplementedError("LearnedModel.outcomes")

    def sample(self, s: int, a: int, rng: Generator) -> Sample:
        """Draw `(s_next, r, terminated)` by the observed frequencies. The counts do not change."""
        raise NotImplementedError("LearnedModel.sample")


def dyna_q(
    env: Env,
    q: QTable,
    *,
    episodes: int,
    planning_steps: int,
    alpha: float,
    gamma: float,
    epsilon: float,
    rng: Generator,
) -> None:
    """Act epsilon-greedily, with a model that starts empty and is kept across episodes.

    After each real step, the last of an episode too: make a TD update, update the model, then
    `planning_steps` times pick a seen pair uniformly (with replacement), sample it from the
    model and make a TD update. Each update sees the ones before it.

    If the very first step pays 1 and terminates, with q[s, a] = 0, alpha 0.5 and two planning
    steps, q[s, a] goes to 0.5, 0.75 and then 0.875.
    """
    raise NotImplementedError("dyna_q")
