"""Where to spend expected updates: on every pair in turn, or along simulated trajectories.

`model[s][a]` is a list of outcomes `(probability, s_next, r, terminated)`, for every pair of `q`.
It may name one `s_next` twice, and a probability may be 0. The model lists its states and actions
in increasing order. Leave it unchanged.

An *update* sets one entry of `q`, in place, to its expected backup under the model, and sees the
updates before it. Both functions make exactly `updates` of them, which may be 0, and change `q` in
no other way. They return the pairs `(s, a)` that they updated, in order, one for each update.
"""

import numpy as np
from numpy.random import Generator

from backups import expected_backup
from q_learning import epsilon_greedy
from rl_lab import Model, Pair, QTable
from rl_lab.mdp import pick_outcome


def uniform_updates(
    model: Model, q: QTable, *, updates: int, offset: int, gamma: float
) -> list[Pair]:
    """Go round the pairs in the order (0, 0), (0, 1), ..., (1, 0), ..., as often as it takes.

    Begin `offset` places along that endless cycle, so that one call can carry on from another.
    With two states, two actions, offset 7 and 3 updates, the pairs are [(1, 1), (0, 0), (0, 1)].
    """
    raise NotImplementedError("uniform_updates")


def on_policy_updates(
    model: Model,
    q: QTable,
    *,
    updates: int,
    start: int,
    gamma: float,
    epsilon: float,
    rng: Generator,
) -> list[Pair]:
    """Simulate trajectories from the state `start`, and update each pair as you meet it.

    In each state: choose an action epsilon-greedily from `q` as it stands, update that pair, and
    draw one of that pair's outcomes by its probability. Go to its `s_next`, or back to `start` if
    it terminated. Nothing else ends a trajectory, until the updates run out. `epsilon` stays as
    given. `rng` is the only source of randomness, and how you draw from it is up to you.

    With one action, if state 2 always leads to state 0 and state 0 always terminates, then 3
    updates from state 2 go to [(2, 0), (0, 0), (2, 0)].
    """
    raise NotImplementedError("on_policy_updates")
