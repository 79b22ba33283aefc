"""An environment with a budget of steps, for trying out a leaderboard entry."""

from typing import Any

from rl_lab.mdp import BaseEnv, Env


class Budgeted(BaseEnv):
    """RL access to `env`, as the grader gives it: resets are free, and their seeds are ignored."""

    def __init__(self, env: Env, budget: int) -> None:
        self.observation_space, self.action_space = env.observation_space, env.action_space
        self.used = 0  # calls of `step`, so far
        self._env, self._budget = env, budget

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        return self._env.reset()

    def step(self, action: int) -> tuple[int, Any, bool, bool, dict[str, Any]]:
        if self.used == self._budget:
            raise RuntimeError(f"You went over the budget of {self._budget:,} calls of env.step().")
        self.used += 1
        return self._env.step(action)
