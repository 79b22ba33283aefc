"""For probes: running mcts in a world that follows a script, whatever the actions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bellmark.checks import Student
from rl_lab import Sample

from ..shared.answers import listed
from ..shared.simulator import Call, HostedSimulator

Pay = Callable[[int, int, int], float]  # given the simulation's index, the step's, and the action
CHAIN = [range(1, 30)]


@dataclass
class ScriptedSearch:
    """Simulation k goes from the root, state 0, through the states of route k, in rotation."""

    routes: Sequence[Sequence[int]] = field(default_factory=lambda: CHAIN)
    pay: Pay = lambda k, t, a: 0.0
    actions: int = 1
    terminates: Callable[[int, int], bool] = lambda k, t: False
    paths: list[list[Call]] = field(default_factory=list)
    result: Any = None

    def run(self, student: Student, simulations: int, depth: int, **given: Any) -> "ScriptedSearch":
        states = 1 + max(map(max, self.routes))
        simulator = HostedSimulator((states, self.actions), self._draw, 20 * (simulations + 2))
        given = {"gamma": 1.0, "c": 0.0, "rng": student.rng()} | given
        self.result = student.call(
            "mcts", simulator, 0, simulations=simulations, depth=depth, **given
        )
        return self

    @property
    def values(self) -> Any:
        return listed(self.result[0])

    @property
    def counts(self) -> Any:
        return listed(self.result[1])

    def settles_on(self, t: int, route: int = 0) -> int | None:
        """The action of step t, if it is the same in the last seven simulations of a route."""
        taken = [path[t].a for path in self.paths[route :: len(self.routes)][-7:] if len(path) > t]
        return taken[0] if len(taken) == 7 and len(set(taken)) == 1 else None

    def _draw(self, s: int, a: int) -> Sample:
        if not self.paths or (s == 0 and self.paths[-1][-1].s_next != 0):
            self.paths.append([])
        k, t = len(self.paths) - 1, len(self.paths[-1])
        route = self.routes[k % len(self.routes)]
        sample = route[min(t, len(route) - 1)], self.pay(k, t, a), self.terminates(k, t)
        self.paths[-1].append(Call(s, a, *sample))
        return sample


def has_whole_paths(student: Student) -> bool:
    """A control: does every simulation go on from the root, state by state?"""
    paths = ScriptedSearch(actions=2).run(student, 5, depth=4).paths
    whole = all(call.s == t for path in paths for t, call in enumerate(path))
    return whole and 4 <= len(paths) <= 6 and len(paths[-1]) > 2


def has_own_seed(student: Student) -> bool:
    """Does the search take the same varied actions, whatever its rng?"""

    def actions(seed: int) -> list[int]:
        search = ScriptedSearch(actions=4).run(student, 2, 10, rng=np.random.default_rng(seed))
        return [call.a for path in search.paths for call in path]

    first = actions(1)
    return len(set(first[2:9])) > 1 and first == actions(2)
