"""For probes: an environment that plays scripted episodes, and forgives what it can.

A check stops at the first broken rule. A probe has to see what the code does next.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bellmark.checks import Enough, Hosted
from rl_lab.remote import RemoteEnv, Script

from ..shared.worlds import Episode

MOST_EPISODES = 100


@dataclass(repr=False, eq=False)
class Tape(Hosted):
    """After the last of `episodes` it starts again. The actions make no difference."""

    episodes: Sequence[Episode]
    table: NDArray[np.float64] = field(default_factory=lambda: np.zeros((6, 6)))
    actions: list[list[Any]] = field(default_factory=list)  # of each episode that had a step
    tables: list[NDArray[np.float64]] = field(default_factory=list)  # as each of them began
    resets: list[Any] = field(default_factory=list)  # the seed of each
    closed: bool = False
    overran: bool = False  # a step with no episode under way, which ends the call
    _t: int | None = None

    def __post_init__(self) -> None:
        self._script = Script([*islice(cycle(self.episodes), MOST_EPISODES)])

    def __repr__(self) -> str:
        return "env"

    def stand_in(self) -> Callable[..., Any]:
        return partial(RemoteEnv, self.table.shape, script=self._script)

    def on_reset(self, seed: Any) -> int:
        self.resets.append(seed)
        if self._t or len(self.resets) > MOST_EPISODES:  # mid-episode, or without end
            raise Enough
        self._t = 0
        return self._script.start(len(self.actions))

    def on_step(self, action: Any) -> tuple[int, float, bool, bool]:
        if self._t is None:
            self.overran = True
            raise Enough
        if self._t == 0:
            self.actions.append([])
            self.tables.append(self.table.copy())
        self.actions[-1].append(action)
        move = self._script(len(self.actions) - 1, self._t, 0, 0)
        self._t = None if move.terminated or move.truncated else self._t + 1
        return move.s_next, move.r, move.terminated, move.truncated

    def on_close(self) -> None:
        self.closed = True
