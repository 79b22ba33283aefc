"""Planning with a known model: back up everywhere, or only where you go.

`model[s][a]` is a list of outcomes `(probability, s_next, r, terminated)`, as in FrozenLake's
`env.unwrapped.P`. Leave the model unchanged. The rules at the top of q_learning.py hold here too.
"""

import numpy as np
from numpy.random import Generator

from backups import expected_backup
from q_learning import epsilon_greedy
from rl_lab import Env, Model, QTable


def value_iteration(model: Model, q: QTable, *, gamma: float, tolerance: float) -> None:
    """Starting from the given `q`, sweep every pair with expected backups until they settle.

    A sweep backs up each pair once, in any order, in place or from a copy. Stop after the first
    sweep that changes no entry by more than `tolerance`, which is positive, however many sweeps
    that takes. `q` then holds the result of that last sweep.

    One state that loops to itself for reward 1, with gamma 0.5, q = 0 and tolerance 0.25, goes
    to 1, 1.5 and 1.75, and stops there.
    """
    raise NotImplementedError("value_iteration")


def rtdp(
    env: Env,
    model: Model,
    q: QTable,
    *,
    episodes: int,
    gamma: float,
    epsilon: float,
    rng: Generator,
) -> None:
    """At each step pick an action epsilon-greedily, back up that one pair, and take the action.

    The pair's entry is set to its expected backup under `model`, before or after the step in
    `env`, which only decides where you go next. If model[s][a] is
    [(0.5, 1, 2.0, True), (0.5, 1, 4.0, True)], q[s, a] becomes 3 whichever of the two happens.
    """
    raise NotImplementedError("rtdp")
