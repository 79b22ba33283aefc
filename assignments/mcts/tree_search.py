"""For probes: running mcts in a world that follows a script, whatever the actions."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bellmark.checks import Student
from rl_lab import Sample

from ..shared.answers import listed
from ..shared.simulator import Call, HostedSimulator

Pay = Callable[[int, int, int], float]  # given the simulation's index, the step's, and the action
LAST_STATE = 15  # it terminates, so that a simulation which ignores its depth ends too


@dataclass
class ScriptedSearch:
    """Whatever the action, state t leads to t + 1. A call at state 0 starts a new path."""

    pay: Pay = lambda k, t, a: 0.0
    actions: int = 1
    terminates: Callable[[int, int], bool] = lambda k, t: False
    paths: list[list[Call]] = field(default_factory=list)
    result: Any = None

    def run(self, student: Student, simulations: int, depth: int, **given: Any) -> "ScriptedSearch":
        shape = LAST_STATE + 1, self.actions
        simulator = HostedSimulator(shape, self._draw, 200 * (simulations + 2))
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

    def settles_on(self, t: int) -> int | None:
        """The action of step t, if it is the same in the last seven simulations."""
        taken = [path[t].a for path in self.paths[-7:] if len(path) > t]
        return taken[0] if len(taken) == 7 and len(set(taken)) == 1 else None

    def _draw(self, s: int, a: int) -> Sample:
        if not self.paths or s == 0:
            self.paths.append([])
        k = len(self.paths) - 1
        sample = min(s + 1, LAST_STATE), self.pay(k, s, a), self.terminates(k, s) or s == LAST_STATE
        self.paths[-1].append(Call(s, a, *sample))
        return sample


def has_whole_paths(student: Student) -> bool:
    """A control: does every simulation go on from the root, state by state?"""
    simulations = 5
    paths = ScriptedSearch(actions=3).run(student, simulations, depth=4).paths
    whole = all(call.s == t for path in paths for t, call in enumerate(path))
    return whole and abs(len(paths) - simulations) <= 1 and len(paths[-1]) > 1


def starts_once(student: Student) -> bool:
    """Does one simulation start at the root? Code that keeps its samples still counts them all."""
    search = ScriptedSearch().run(student, 7, depth=4)
    return len(search.paths) == 1 and search.counts in ([0], [1])


def has_own_seed(student: Student) -> bool:
    """Does the search take the same varied actions, whatever its rng?"""

    def actions(seed: int) -> list[int]:
        search = ScriptedSearch(actions=4).run(student, 2, 10, rng=np.random.default_rng(seed))
        return [call.a for path in search.paths for call in path]

    first = actions(1)
    return len(set(first[2:9])) > 1 and first == actions(2)
