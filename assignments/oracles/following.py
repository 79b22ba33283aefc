"""Judging a run by making the reference take the same steps, so no algorithm is written twice."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bellmark.checks import Failure, Student, show_named
from rl_lab import QTable
from rl_lab.remote import RemoteEnv

from ..shared.arena import Agent, Arena
from ..shared.compare import expect_tables
from ..shared.layouts import Features
from ..shared.worlds import World

FALSE_ALARM = 1e-10


@dataclass
class _Follower:
    """The reference's `rng`, and what answers its environment. Both follow the student's steps."""

    run: Arena
    values: Callable[[], QTable]
    tables: list[QTable] = field(default_factory=list)  # as each step was taken
    chances: dict[int, Any] = field(default_factory=dict)  # by step, if the reference gave them

    def random(self) -> float:
        return 0.0  # so that an epsilon-greedy agent explores, and may take any action

    def choice(self, _options: Any = None, p: Any = None) -> int:
        k = min(len(self.tables), len(self.run.steps) - 1)
        if p is not None:
            self.chances[k] = np.array(p)
        return self.run.steps[k].a

    integers = choice

    def __call__(self, method: str, _argument: Any) -> Any:
        step = self.run.steps[len(self.tables)]
        if method == "reset":
            return step.s
        self.tables.append(self.values().copy())
        return step.move


def expect_same_steps(
    student: Student,
    agent: Agent,
    reference: Callable[..., None],
    world: World,
    start: QTable | dict[str, Any],
    **settings: Any,
) -> Arena:
    """The student's values are the reference's after every step, given the actions they took.

    The reference must draw each action with `rng.choice` or `rng.integers`, and nothing else.
    """
    arguments = copy.deepcopy(start if isinstance(start, dict) else agent.layout.arguments(start))
    run = agent.play(student, world, start, **settings)
    follower = _Follower(run, lambda: agent.layout.table(**arguments))
    given = [x.stand_in()(None) if isinstance(x, Features) else x for x in arguments.values()]
    env = RemoteEnv(run.q.shape, follower, box=agent.layout.box)
    model = [world.model] * agent.takes_model
    reference(env, *model, *given, episodes=world.episodes, **run.settings, rng=follower)
    expect_tables(agent, run, [*follower.tables[1:], follower.values()])
    _expect_likely_actions(run, follower.chances)
    return run


def _expect_likely_actions(run: Arena, chances: dict[int, Any]) -> None:
    """The likeliest action is taken about as often as the reference's chances say (Azuma)."""
    taken = sum(run.steps[k].a == p.argmax() for k, p in chances.items())
    expected = sum(p.max() for p in chances.values())
    if abs(taken - expected) > math.sqrt(len(chances) * math.log(2 / FALSE_ALARM) / 2):
        raise Failure(
            "Your agent does not choose its actions with the right chances.",
            Given=show_named(**run.settings),
            Expected=f"the likeliest action in about {expected:.0f} of {len(chances)} steps",
            Yours=f"in {taken}",
        )
