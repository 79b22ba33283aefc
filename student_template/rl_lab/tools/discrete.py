"""Make any Gymnasium environment with finite spaces fit a Q table."""

import math
import warnings
from collections.abc import Callable
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces

from rl_lab import mdp
from rl_lab.changing_mazes import BLOCKING_MAZE, SHORTCUT_MAZE, ChangingMaze
from rl_lab.marshmallows import marshmallows, timed_marshmallows
from rl_lab.mazes import DYNA_MAZE
from rl_lab.racetrack import RACETRACK
from rl_lab.tools.student import ToolError

WORLDS: dict[str, Callable[..., mdp.MDP | ChangingMaze]] = {
    "Marshmallows": marshmallows,
    "TimedMarshmallows": timed_marshmallows,
    "DynaMaze": DYNA_MAZE.mdp,
    "BlockingMaze": lambda: BLOCKING_MAZE,
    "ShortcutMaze": lambda: SHORTCUT_MAZE,
    "Racetrack": RACETRACK.mdp,
}
MAZES = ("DynaMaze", "BlockingMaze", "ShortcutMaze")
SUGGESTIONS = ", ".join(["FrozenLake", "CliffWalking", "Taxi", "Blackjack", *WORLDS])
MOST_PAIRS = 10_000_000
DEFAULT_TIME_LIMIT = 1000


class Numbering:
    """Numbers the members of a finite space from 0."""

    def __init__(self, space: spaces.Space[Any]) -> None:
        self.space = space
        self.parts: list[Numbering] = []
        if isinstance(space, spaces.Tuple):
            self.parts = [Numbering(part) for part in space.spaces]
        elif isinstance(space, spaces.MultiDiscrete) and space.nvec.ndim == 1:
            self.parts = [Numbering(space[i]) for i in range(len(space))]
        elif not isinstance(space, spaces.Discrete):
            raise ToolError(
                f"A Q table needs Discrete spaces or tuples of them, and this environment has a "
                f"{type(space).__name__}. Try one of {SUGGESTIONS}."
            )
        self.start = int(space.start) if isinstance(space, spaces.Discrete) else 0
        self.sizes = [part.size for part in self.parts]
        self.size: int = int(getattr(space, "n", math.prod(self.sizes)))

    def number(self, member: Any) -> int:
        if not self.parts:
            return int(member) - self.start
        digits = [part.number(value) for part, value in zip(self.parts, member, strict=True)]
        return int(np.ravel_multi_index(digits, self.sizes))

    def member(self, number: int) -> Any:
        if not self.parts:
            return int(number) + self.start
        digits = map(int, np.unravel_index(number, self.sizes))
        values = tuple(part.member(digit) for part, digit in zip(self.parts, digits, strict=True))
        return values if isinstance(self.space, spaces.Tuple) else np.array(values)


class NumberedEnv(mdp.BaseEnv):
    """`env` with its states and actions numbered from 0, in its model `P` too if it has one."""

    def __init__(self, env: gymnasium.Env[Any, Any], seed: int) -> None:
        self._env = env
        self._states, self._actions = Numbering(env.observation_space), Numbering(env.action_space)
        self.shape = self._states.size, self._actions.size
        if math.prod(self.shape) > MOST_PAIRS:
            raise ToolError(f"Its Q table would have more than {MOST_PAIRS:,} entries.")
        self.observation_space, self.action_space = mdp.spaces(self.shape, seed)
        model = getattr(env.unwrapped, "P", None)
        self.P = None if model is None else self._renumbered(model)
        env.reset(seed=seed)

    def _renumbered(self, model: Any) -> mdp.Model:
        def outcomes(s: int, a: int) -> list[mdp.Outcome]:
            listed = model[self._states.member(s)][self._actions.member(a)]
            return [(p, self._states.number(to), float(r), bool(end)) for p, to, r, end in listed]

        return {s: {a: outcomes(s, a) for a in range(self.shape[1])} for s in range(self.shape[0])}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        observation, info = self._env.reset(seed=seed, options=options)
        return self._states.number(observation), info

    def step(self, action: int) -> tuple[int, SupportsFloat, bool, bool, dict[str, Any]]:
        if action not in range(self.shape[1]):
            raise ValueError(f"{action!r} is not an action: use 0 to {self.shape[1] - 1}.")
        observation, r, terminated, truncated, info = self._env.step(self._actions.member(action))
        return self._states.number(observation), float(r), bool(terminated), bool(truncated), info


def make(env_id: str, max_steps: int | None, options: dict[str, Any]) -> gymnasium.Env[Any, Any]:
    """Episodes end after `max_steps`, or at the environment's own limit, or at our default."""
    env: gymnasium.Env[Any, Any]
    try:
        if env_id in WORLDS:
            env = WORLDS[env_id](**options).env()
        else:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # such as "using the latest version"
                env = gymnasium.make(env_id, max_episode_steps=max_steps, **options)
    except (gymnasium.error.Error, ImportError) as error:
        raise ToolError(f"Cannot make {env_id}: {error}\nTry one of {SUGGESTIONS}.") from None
    except (TypeError, KeyError) as error:
        if not options:
            raise
        raise ToolError(f"Cannot make {env_id} with --option {options}: {error}") from None
    if not (env.spec and env.spec.max_episode_steps):
        env = gymnasium.wrappers.TimeLimit(env, max_steps or DEFAULT_TIME_LIMIT)
    return env
