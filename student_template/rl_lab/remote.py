"""What your code is handed during a check, in place of an environment, a model or a simulator.

Each passes your calls on to the check through `ask`, so that the check can record and judge them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from random import Random
from typing import Any, NamedTuple, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import NDArray

from rl_lab.mdp import MDP, BaseEnv, Simulator, pick_outcome

NUMPY = np.generic, np.ndarray


class Move(NamedTuple):
    """What the environment answers to one step."""

    s_next: int
    r: float
    terminated: bool = False
    truncated: bool = False


Moves: TypeAlias = Sequence[Sequence[Move]]  # for a step whose answer is moves[s][a]


@dataclass(frozen=True)
class Script:
    """Episodes that are fixed in advance: each one's first state, and what answers each step."""

    episodes: Sequence[tuple[int, Sequence[Move | Moves]]]

    @property
    def count(self) -> int:
        return len(self.episodes)

    def start(self, episode: int) -> int:
        return self.episodes[episode][0]

    def __call__(self, episode: int, t: int, s: int, a: int) -> Move:
        answer = self.episodes[episode][1][t]
        return answer if isinstance(answer, Move) else answer[s][a]


@dataclass(frozen=True)
class DrawnScript:
    """Episodes of an MDP, drawn as they are played. Copies that are played alike stay alike."""

    mdp: MDP
    count: int  # of episodes
    seed: float
    both_flags: bool  # a step that terminates also truncates
    _starts: dict[int, int] = field(default_factory=dict)
    _uniforms: dict[tuple[int, int], float] = field(default_factory=dict)

    @cached_property
    def _chance(self) -> Random:
        return Random(self.seed)  # made on first use: its state is slow to send

    def start(self, episode: int) -> int:
        if episode not in self._starts:
            self._starts[episode] = self._chance.choice(self.mdp.starts)
        return self._starts[episode]

    def __call__(self, episode: int, t: int, s: int, a: int) -> Move:
        if (episode, t) not in self._uniforms:
            self._uniforms[episode, t] = self._chance.random()
        s_next, r, terminated = pick_outcome(self.mdp.model[s][a], self._uniforms[episode, t])
        truncated = t + 1 == self.mdp.time_limit or (self.both_flags and terminated)
        return Move(s_next, r, terminated, truncated)


def observation_of(s: int) -> NDArray[np.float32]:
    """State `s` as a point of a Box."""
    return np.array([s + 0.5, -1.0], np.float32)


def state_of(observation: NDArray[np.float32]) -> int:
    return int(observation[0])


class RemoteEnv(BaseEnv):
    """RL access: `reset`, `step` and the two spaces, but no model.

    With a `script` it knows the answers, and tells the check of each call without waiting. A call
    that does not fit the script is still left to the check.
    """

    def __init__(
        self,
        shape: tuple[int, int],
        ask: Any,
        seed: int = 0,
        script: Script | DrawnScript | None = None,
        box: bool = False,
        state_type: type = int,  # with one of NumPy's, the flags are NumPy's too
    ) -> None:
        self._shape, self._seed, self._box = shape, seed, box
        self._ask, self._script, self._n_actions = ask, script, shape[1]
        self._observe = observation_of if box else state_type
        self._numpy_flags = state_type is not int
        self._episode = self._t = 0
        self._state: int | None = None  # None between episodes

    # Made on first use: seeding a space is slow, and most code has no need of one.
    @cached_property
    def observation_space(self) -> gymnasium.Space[Any]:  # type: ignore[override]
        if self._box:
            return gymnasium.spaces.Box(-1, self._shape[0], (2,), seed=self._seed)
        return gymnasium.spaces.Discrete(self._shape[0], seed=self._seed)

    @cached_property
    def action_space(self) -> gymnasium.Space[Any]:  # type: ignore[override]
        return gymnasium.spaces.Discrete(self._shape[1], seed=self._seed)

    def __repr__(self) -> str:
        where = "between episodes" if self._state is None else f"in state {self._state}"
        return f"<env: {self.observation_space}, {self._n_actions} actions, {where}>"

    __str__ = __repr__

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        script = self._script
        if script and self._state is None and self._episode < script.count:
            self._ask.later("reset", seed)
            s = self._state = script.start(self._episode)
        else:
            s = self._ask("reset", seed)
            if not script:
                self._state = s
        return self._observe(s), {}

    def step(self, action: Any) -> tuple[Any, float, Any, Any, dict[str, Any]]:
        if type(action) is not int and isinstance(action, NUMPY) and not action.ndim:
            action = action.item()
        is_action = isinstance(action, int) and 0 <= action < self._n_actions
        if self._script and self._state is not None and is_action:
            self._ask.later("step", action)
            move = self._script(self._episode, self._t, self._state, action)
        else:
            move = self._ask("step", action)
        s_next, r, terminated, truncated = move
        if terminated or truncated:
            self._episode, self._t, self._state = self._episode + 1, 0, None
        else:
            self._t, self._state = self._t + 1, s_next
        if self._numpy_flags:
            return self._observe(s_next), r, np.bool_(terminated), np.bool_(truncated), {}
        return self._observe(s_next), r, terminated, truncated, {}

    def close(self) -> None:
        self._ask("close")


class OldResetEnv(RemoteEnv):
    """As in Gym before 0.26, `reset` returns the state alone. It tells why some code crashes."""

    def reset(self, **options: Any) -> Any:
        return super().reset(**options)[0]


class RemoteFeatures:
    """`features(observation)` or `features(observation, a)`, by the number of `axes`.

    The result is that entry of `vectors`. Without `vectors` it is one-hot.
    """

    def __init__(
        self, axes: tuple[int, ...], vectors: NDArray[np.float64] | None, ask: Any
    ) -> None:
        self._numbers = np.arange(np.prod(axes)).reshape(axes)
        self._vectors = vectors

    def __repr__(self) -> str:
        return f"<features: {'one-hot' if self._vectors is None else self._vectors.tolist()}>"

    def __call__(self, observation: NDArray[np.float32], *action: int) -> NDArray[np.float64]:
        index = (state_of(observation), *action)
        if len(index) != self._numbers.ndim:
            wanted = ("an observation", "an observation and an action")[self._numbers.ndim - 1]
            raise TypeError(f"features takes {wanted}.")
        if self._vectors is not None:
            return np.array(self._vectors[index])
        vector = np.zeros(self._numbers.size)
        vector[self._numbers[index]] = 1
        return vector


def remote_simulator(shape: tuple[int, int], ask: Callable[..., Any]) -> Simulator:
    """Simulator access: `sample` and the two sizes, but no model."""
    return Simulator(shape, partial(ask, "sample"))


def remote_model(shape: tuple[int, int], ask: Callable[..., Any]) -> Mapping[int, Any]:
    """Model access. Only `model[s][a]` is a look-up: listing or printing it is free."""
    n_states, n_actions = shape

    def row(s: int) -> Mapping[int, Any]:
        return _RemoteDict(n_actions, partial(ask, "outcomes", s), partial(ask, "text", s))

    return _RemoteDict(n_states, row, partial(ask, "text", None))


class _RemoteDict(Mapping[int, Any]):
    """A read-only dict with the keys 0 to count - 1, whose values are fetched when asked for."""

    def __init__(self, count: int, fetch: Callable[[int], Any], text: Callable[[], str]) -> None:
        self._keys = range(count)
        self._fetch = fetch
        self._text = text

    def __repr__(self) -> str:
        return self._text()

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
