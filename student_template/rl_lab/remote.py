"""What your code is handed during a check. The world itself stays with the check."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import gymnasium

from rl_lab.mdp import Simulator, spaces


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


def remote_simulator(shape: tuple[int, int], ask: Callable[..., Any]) -> Simulator:
    """Simulator access: `sample` and the two sizes, but no model."""
    return Simulator(shape, partial(ask, "sample"))


def remote_model(shape: tuple[int, int], ask: Callable[..., Any]) -> Mapping[int, Any]:
    """Model access. Only `model[s][a]` is a look-up: listing states or actions is free."""
    n_states, n_actions = shape
    return _Numbered(n_states, lambda s: _Numbered(n_actions, partial(ask, "outcomes", s)))


class _Numbered(Mapping[int, Any]):
    """A read-only dict with the keys 0 to count - 1, whose values are fetched when asked for."""

    def __init__(self, count: int, fetch: Callable[[int], Any]) -> None:
        self._keys = range(count)
        self._fetch = fetch

    def __getitem__(self, key: int) -> Any:
        if key not in self:
            raise KeyError(key)
        return self._fetch(int(key))

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[int]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)
