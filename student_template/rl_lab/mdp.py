"""A finite MDP, and the lecture's three kinds of access to it.

mdp.model            model access: every outcome of any pair, with its probability
mdp.simulator(seed)  simulator access: one sample at a time, of any pair
mdp.env(seed)        RL access: one sample at a time, from the state you are in
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import NDArray

QTable: TypeAlias = NDArray[np.float64]  # shape (n_states, n_actions)
Policy: TypeAlias = NDArray[np.int64]  # policy[s] is the action to take in state s
Pair: TypeAlias = tuple[int, int]  # (s, a)
Sample: TypeAlias = tuple[int, float, bool]  # (s_next, r, terminated)
Outcome: TypeAlias = tuple[float, int, float, bool]  # (probability, s_next, r, terminated)
Model: TypeAlias = Mapping[int, Mapping[int, Sequence[Outcome]]]  # model[s][a]
Env: TypeAlias = gymnasium.Env[int, int]


@dataclass(frozen=True)
class MDP:
    model: Model
    starts: Sequence[int]  # an episode starts in one of these, each equally likely
    state_names: Sequence[str]
    action_names: Sequence[str]
    time_limit: int | None = None  # steps after which an episode is truncated

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of a Q table for this MDP."""
        return len(self.state_names), len(self.action_names)

    def env(self, seed: int | None = None) -> "MDPEnv":
        return MDPEnv(self, seed)

    def simulator(self, seed: int | None = None) -> "Simulator":
        chance = Random(None if seed is None else int(seed))

        def draw(s: int, a: int) -> Sample:
            if s not in self.model:
                raise ValueError(f"{s!r} is not a state: use 0 to {self.shape[0] - 1}.")
            if a not in self.model[s]:
                raise ValueError(f"{a!r} is not an action: use 0 to {self.shape[1] - 1}.")
            return pick_outcome(self.model[s][a], chance.random())

        return Simulator(self.shape, draw)


class Simulator:
    """Samples of any pair, in any order. It has no probabilities, episodes or time limit."""

    def __init__(self, shape: tuple[int, int], draw: Callable[[int, int], Sample]) -> None:
        self.n_states, self.n_actions = shape
        self.calls = 0  # of `sample`, so far
        self._draw = draw

    def sample(self, s: int, a: int) -> Sample:
        """One new draw of (s_next, r, terminated) for taking action `a` in state `s`."""
        self.calls += 1
        return self._draw(s, a)


def pick_outcome(outcomes: Sequence[Outcome], uniform: float) -> Sample:
    """The outcome on which a uniform number in [0, 1) falls."""
    for outcome in outcomes:
        uniform -= outcome[0]
        if uniform < 0:
            break
    return outcome[1:]


class BaseEnv(gymnasium.Env[Any, int]):
    def render(self) -> None:
        """Draws nothing, like any environment that has no render mode."""


class MDPEnv(BaseEnv):
    """Like FrozenLake, it keeps its model in `P`."""

    def __init__(self, mdp: MDP, seed: int | None = None) -> None:
        self.metadata = {"render_modes": []}
        self.mdp = mdp
        self.P = mdp.model
        self.observation_space, self.action_space = spaces(mdp.shape, seed)
        self.state: int | None = None  # None between episodes
        self.steps = 0
        super().reset(seed=seed)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.state = self.mdp.starts[int(self.np_random.integers(len(self.mdp.starts)))]
        self.steps = 0
        return self.state, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self.state is None:
            raise gymnasium.error.ResetNeeded("No episode is under way: call env.reset() first.")
        if action not in self.P[self.state]:
            raise ValueError(f"{action!r} is not an action: use 0 to {self.mdp.shape[1] - 1}.")
        s_next, r, terminated = pick_outcome(self.P[self.state][action], self.np_random.random())
        self.steps += 1
        truncated = self.steps == self.mdp.time_limit
        self.state = None if terminated or truncated else s_next
        return s_next, r, terminated, truncated, {}


def spaces(shape: tuple[int, int], seed: int | None) -> tuple[Any, Any]:
    """The observation and action spaces that go with a Q table's shape."""
    n_states, n_actions = shape
    discrete = gymnasium.spaces.Discrete
    return discrete(n_states, seed=seed), discrete(n_actions, seed=seed)
