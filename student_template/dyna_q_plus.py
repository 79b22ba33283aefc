"""Dyna-Q+: plan with a model that may be out of date, and favour what you have not tried lately.

The rules at the top of q_learning.py hold here too.
"""

import math

import numpy as np
from numpy.random import Generator

from backups import td_update
from q_learning import epsilon_greedy
from rl_lab import Env, Pair, QTable, Sample


class LastOutcomeModel:
    """Remembers, for each pair `(s, a)`, only its latest sample and the time of that sample.

    A state is *known* once some action has been tried in it: arriving there is not enough. An
    action not yet tried in a known state `s` is predicted to give `(s, 0.0, False)`, and counts as
    last tried at time 0. Nobody asks about a state that is not known.

    With two actions, after `update(3, 1, 4, 2.0, True, 7)` the pairs are (3, 0) and (3, 1). They
    predict (3, 0.0, False) and (4, 2.0, True), and were last tried at times 0 and 7.
    """

    def __init__(self, n_actions: int) -> None:
        """Start with no state known. Actions are 0 to `n_actions - 1`. Two models share nothing."""
        raise NotImplementedError("LastOutcomeModel.__init__")

    def update(self, s: int, a: int, s_next: int, r: float, terminated: bool, time: int) -> None:
        """Replace the pair's sample and time. `time` is positive, and later than any before."""
        raise NotImplementedError("LastOutcomeModel.update")

    def pairs(self) -> list[Pair]:
        """List every action of every known state once, as `(s, a)`, in any order."""
        raise NotImplementedError("LastOutcomeModel.pairs")

    def predict(self, s: int, a: int) -> Sample:
        """Return the pair's `(s_next, r, terminated)`. Asking changes nothing."""
        raise NotImplementedError("LastOutcomeModel.predict")

    def last_tried(self, s: int, a: int) -> int:
        """Return the time of the pair's latest update, or 0 if it has had none."""
        raise NotImplementedError("LastOutcomeModel.last_tried")


def dyna_q_plus(
    env: Env,
    q: QTable,
    *,
    episodes: int,
    planning_steps: int,
    alpha: float,
    gamma: float,
    epsilon: float,
    kappa: float,
    rng: Generator,
) -> None:
    """Act epsilon-greedily on `q`, with a last-outcome model that starts empty in each call.

    The clock counts real steps: the first of the call is at time 1. Model and clock last across
    episodes. After each real step, the last of an episode too: make a TD update, update the model,
    then `planning_steps` times pick one of the model's pairs uniformly (with replacement) and make
    a TD update from its prediction, with `kappa * sqrt(tau)` added to the reward, whether or not
    it terminates. `tau` is the time now less the time at which that pair was last tried, so it is
    0 for the pair just taken. Each update sees the ones before it. The bonus is used nowhere else.

    If at time 10 planning picks a pair that paid 1 and terminated at time 6, with its entry at 0,
    alpha 0.5 and kappa 0.25, the entry becomes 0.5 * (1 + 0.25 * 2) = 0.75.
    """
    raise NotImplementedError("dyna_q_plus")
