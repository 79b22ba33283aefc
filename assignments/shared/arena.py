"""The environment that a check hands to an agent. It records each step and what `q` held."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from bellmark.checks import TOLERANCE, Enough, Failure, Hosted, Student, as_index, show
from rl_lab import QTable
from rl_lab.remote import DrawnScript, RemoteEnv, Script

from .layouts import ONE_TABLE, Layout
from .worlds import Move, World


@dataclass(slots=True, eq=False)
class Step:
    """One call of `env.step`."""

    episode: int
    t: int
    s: int
    a: int
    move: Move
    q: QTable  # as it stood when the agent called `env.step`
    arrays: dict[str, Any] = field(default_factory=dict)  # likewise, by name, if it has others

    def __str__(self) -> str:
        s_next, r, terminated, truncated = self.move
        return (
            f"Step {self.t + 1} of episode {self.episode + 1}: state {self.s}, action {self.a} -> "
            f"state {s_next}, reward {show(r)}{', terminated' * terminated}"
            f"{', truncated' * truncated}"
        )


@dataclass(repr=False)
class Arena(Hosted):
    """Unless `strict`, it overlooks spare and seeded resets, which have a check of their own."""

    world: World
    q: QTable
    strict: bool = False
    space_seed: int = 0
    state_type: type = int  # with one of NumPy's, the flags are NumPy's too
    env_type: type = RemoteEnv
    layout: Layout = ONE_TABLE
    arguments: dict[str, Any] = field(default_factory=dict)  # those that hold the values
    settings: dict[str, Any] = field(default_factory=dict)  # the agent's, for messages
    tolerance: float = TOLERANCE
    shows_model: bool = False
    shows_earlier: bool = True
    steps: list[Step] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)
    finished: int = 0  # episodes
    overran: bool = False  # it stepped with no episode under way
    _state: int | None = None  # None between episodes
    _t: int = 0

    def __post_init__(self) -> None:
        self.first_q, self._n_actions = self.q.copy(), self.q.shape[1]

    def __repr__(self) -> str:
        return "env"

    def stand_in(self) -> Callable[..., Any]:
        move = self.world.move
        return partial(
            self.env_type,
            self.q.shape,
            seed=self.space_seed,
            script=move if isinstance(move, (Script, DrawnScript)) else None,
            box=self.layout.box,
            state_type=self.state_type,
        )

    def on_reset(self, seed: Any) -> Any:
        self.calls.append("reset" if seed is None else "seeded reset")
        if self._state is not None and self._t:
            raise self._broke("You reset the environment before the episode had ended.")
        if self.finished == self.world.episodes:
            raise self._broke("You reset after the last episode.") if self.strict else Enough
        if self.strict and seed is not None:
            raise self._broke("You passed a seed to env.reset(), so episodes would repeat.")
        if self._state is None:
            self._state = self.world.start(self.finished)
        elif self.strict or self.calls[-9:].count(self.calls[-1]) == 9:
            raise self._broke("You reset the environment twice with no step between.")
        return self._state

    def on_step(self, action: Any) -> Move:
        self.calls.append("step")
        s, t, episode = self._state, self._t, self.finished
        if s is None:
            self.overran = True
            raise self._broke("You called env.step() with no episode under way.")
        if type(action) is not int or not 0 <= action < self._n_actions:
            as_index(action, self._n_actions, "The action given to env.step()")  # it raises
        move = self.world.move(episode, t, s, action)
        arrays = {} if self.layout is ONE_TABLE else self.read_arrays()
        self.steps.append(Step(episode, t, s, action, move, self.q.copy(), arrays))
        if move.terminated or move.truncated:
            self.finished, self._state, self._t = episode + 1, None, 0
        else:
            self._state, self._t = move.s_next, t + 1
        return move

    def on_close(self) -> None:
        self.calls.append("close")
        if self.strict:
            raise self._broke("You closed the environment, which belongs to the caller.")

    def read_arrays(self) -> dict[str, Any]:
        """Bring `q` up to date with an agent that keeps other arrays, and copy those."""
        if self.layout is ONE_TABLE:
            return {}
        self.q[:] = self.layout.table(**self.arguments)
        return {name: x.copy() for name, x in self.arguments.items() if isinstance(x, np.ndarray)}

    def expect_finished(self) -> None:
        if self._t:
            raise self._broke("Your code returned before the episode had ended.")
        if self.finished < self.world.episodes:
            raise self._broke(f"Your code returned after {self.finished} whole episodes.")

    def tables_after(self) -> list[QTable]:
        """For each step, `q` as it stood at the next step, or at the return."""
        return [*(step.q for step in self.steps[1:]), self.q][: len(self.steps)]

    def _broke(self, headline: str) -> Failure:
        calls = ["..."] * (len(self.calls) > 12) + self.calls[-12:]
        return Failure(
            headline,
            Expected=f"episodes = {self.world.episodes}: one reset each, then steps until one is "
            "terminated or truncated",
            Yours=", ".join(calls) or "no call to the environment",
            Last=str(self.steps[-1]) if self.steps else "",
        )


@dataclass(frozen=True)
class Agent:
    """A student's function `name(env, q, *, episodes, rng, **settings)`, and settings to use."""

    name: str
    settings: dict[str, Any]
    takes_model: bool = False  # between `env` and `q`
    may_update_early: bool = False  # a step's update may come before `env.step`
    remembers_steps: bool = True  # an update may use earlier steps, so a failure lists them
    on_policy: bool = False  # as in SARSA, it chooses the next action before the update
    layout: Layout = ONE_TABLE  # what it takes in place of `q`
    tolerance: float = TOLERANCE  # for comparing its values
    # For an agent that plans or replays: settings that leave one update, of the step just taken.
    one_update: dict[str, Any] = field(default_factory=dict)
    warm_up: int = 0  # set by a probe: steps that are enough for code that waits before it learns

    def takes(self, *names: str) -> bool:
        return self.settings.keys() >= set(names)

    def those_it_takes(self, **settings: Any) -> dict[str, Any]:
        return {name: value for name, value in settings.items() if self.takes(name)}

    def play(
        self, student: Student, world: World, q: QTable | dict[str, Any], **settings: Any
    ) -> Arena:
        """Start from the table `q`, or else from the layout's own arguments, given by name."""
        if isinstance(q, dict):
            arena = Arena(world, self.layout.table(**q).copy(), arguments=q)
        else:
            arena = Arena(world, q)
        return self.play_in(student, arena, **settings)

    def play_in(self, student: Student, arena: Arena, **settings: Any) -> Arena:
        rng = settings.pop("rng", None) or student.rng()
        episodes = settings.pop("episodes", arena.world.episodes)
        for name in ("alpha", "gamma", "epsilon"):
            if name in settings and not self.takes(name):
                raise ValueError(f"This needs {name}, which the Agent {self.name} does not have.")
        arena.settings, arena.tolerance = self.settings | settings, self.tolerance
        arena.shows_model, arena.shows_earlier = self.takes_model, self.remembers_steps
        arena.layout = self.layout
        arena.arguments = arena.arguments or self.layout.arguments(arena.q)
        arguments = [arena.world.model] * self.takes_model + list(arena.arguments.values())
        try:
            student.call(self.name, arena, *arguments, episodes=episodes, **arena.settings, rng=rng)
        finally:
            arena.read_arrays()
        arena.expect_finished()
        return arena
