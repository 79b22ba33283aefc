"""What your code is handed during a check. The world itself stays with the check."""

from collections.abc import Callable
from typing import Any

import gymnasium

from rl_lab.mdp import spaces


class RemoteEnv(gymnasium.Env[int, int]):
    """RL access: `reset`, `step` and the two spaces, but no model."""

    def __init__(self, shape: tuple[int, int], ask: Callable[..., Any], seed: int = 0) -> None:
        self.observation_space, self.action_space = spaces(shape, seed)
        self._ask = ask

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        return self._ask("reset", seed), {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        s_next, r, terminated, truncated = self._ask("step", action)
        return s_next, r, terminated, truncated, {}

    def close(self) -> None:
        self._ask("close")
