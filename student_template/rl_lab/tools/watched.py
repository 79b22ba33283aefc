"""An environment that keeps a record of a run, and can end it."""

from collections.abc import Callable
from typing import Any, SupportsFloat

import gymnasium

from rl_lab.mdp import Env
from rl_lab.tools.student import ToolError


class Enough(BaseException):
    """Raise this in a callback to end the algorithm early. `learn` then returns as usual."""


class WatchedEnv(gymnasium.Wrapper[int, int, int, int]):
    """Set `before_step` or `before_episode` to look at `q` between the algorithm's updates."""

    def __init__(self, env: Env, *, give_up_after: int | None = None) -> None:
        super().__init__(env)
        self.give_up_after = give_up_after  # steps in one episode that no correct agent needs
        self.before_step: Callable[[], None] = lambda: None
        self.before_episode: Callable[[], None] = lambda: None
        self.steps = 0
        self.lengths: list[int] = []  # of the finished episodes
        self.returns: list[float] = []  # likewise, undiscounted
        self._rewards: list[float] | None = None  # None between episodes

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        self.before_episode()
        self._rewards = []
        return self.env.reset(seed=seed, options=options)

    def step(self, action: int) -> tuple[int, SupportsFloat, bool, bool, dict[str, Any]]:
        if self._rewards is None:
            raise ToolError("No episode is under way: call env.reset() before env.step().")
        if len(self._rewards) == self.give_up_after:
            raise ToolError(
                f"Episode {len(self.lengths) + 1} had not reached the goal after "
                f"{self.give_up_after:,} steps. Run pytest to see what is wrong."
            )
        self.before_step()
        result = _, r, terminated, truncated, _ = self.env.step(action)
        self.steps += 1
        self._rewards.append(float(r))
        if terminated or truncated:
            self.lengths.append(len(self._rewards))
            self.returns.append(sum(self._rewards))
            self._rewards = None
        return result
