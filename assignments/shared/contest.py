"""A leaderboard run. The world, the count of steps and the scoring all stay with the check."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

import numpy as np

from bellmark.checks import Failure, Hosted, Student, as_index
from rl_lab import MDP
from rl_lab.contest import BUDGET, contest_mdp, expected_total
from rl_lab.mdp import pick_outcome
from rl_lab.remote import RemoteEnv

from .answers import as_policy


@dataclass(repr=False)
class Metered(Hosted):
    """RL access for BUDGET steps. Resets are free, and a seed given to one is ignored."""

    mdp: MDP
    chance: Random
    used: int = 0
    _state: int | None = None  # None between episodes
    _t: int = 0

    def __repr__(self) -> str:
        return "env"

    def stand_in(self) -> Callable[..., Any]:
        return partial(RemoteEnv, self.mdp.shape)

    def on_reset(self, seed: Any) -> int:
        self._state, self._t = self.chance.choice(self.mdp.starts), 0
        return self._state

    def on_step(self, action: Any) -> tuple[int, float, bool, bool]:
        self.used += 1
        if self.used > BUDGET:
            raise Failure(f"You went over the budget of {BUDGET:,} calls of env.step().")
        if self._state is None:
            raise Failure("You called env.step() with no episode under way.")
        a = as_index(action, self.mdp.shape[1], "The action given to env.step()")
        s_next, r, terminated = pick_outcome(self.mdp.model[self._state][a], self.chance.random())
        self._t += 1
        truncated = self._t == self.mdp.time_limit
        self._state = None if terminated or truncated else s_next
        return s_next, r, terminated, truncated

    def on_close(self) -> None:
        self._state = None


def compete(student: Student, seed: int) -> tuple[float, int]:
    """The exact value of the policy found in `contest_mdp(seed)`, and the steps that it took."""
    env = Metered(contest_mdp(seed), Random(f"luck {seed}"))
    # A fixed generator, since one made from the world's seed would give that seed away.
    found = student.call("find_policy", env, budget=BUDGET, rng=np.random.default_rng(0))
    policy = as_policy(found, env.mdp.shape, "The result of find_policy")
    return round(expected_total(env.mdp, np.array(policy)), 2), env.used
