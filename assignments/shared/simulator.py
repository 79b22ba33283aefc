"""The simulator that a check hands to a planner. It records each call."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from random import Random
from typing import Any, NamedTuple

from bellmark.checks import Failure, Hosted, as_index, show
from rl_lab import Model, Sample
from rl_lab.remote import remote_simulator
from rl_lab.remote_samples import ByChance, Settled, settled_simulator


class Call(NamedTuple):
    s: int
    a: int
    s_next: int
    r: float
    terminated: bool

    def __str__(self) -> str:
        return f"({self.s}, {self.a}) -> {show(self[2:])}"


def show_calls(calls: list[Call], most: int = 10) -> str:
    """Of many calls, the last."""
    return "; ".join(["..."] * (len(calls) > most) + [*map(str, calls[-most:])]) or "none"


@dataclass(repr=False, eq=False)
class HostedSimulator(Hosted):
    shape: tuple[int, int]
    draw: Callable[[int, int], Sample]  # given s and a
    budget: int  # one call more fails the check
    calls: list[Call] = field(default_factory=list)

    def __repr__(self) -> str:
        return "simulator"

    def stand_in(self) -> Callable[..., Any]:
        if isinstance(self.draw, Settled):
            return partial(settled_simulator, self.shape, self.draw)
        return partial(remote_simulator, self.shape)

    def on_sample(self, state: Any, action: Any) -> Sample:
        s = as_index(state, self.shape[0], "The state given to simulator.sample()")
        a = as_index(action, self.shape[1], "The action given to simulator.sample()")
        if len(self.calls) == self.budget:
            raise Failure(
                "You called simulator.sample() too often.",
                Expected=f"at most {self.budget} calls",
                Yours=f"{show_calls(self.calls)}; and then ({s}, {a})",
            )
        s_next, r, terminated = self.draw(s, a)
        self.calls.append(Call(s, a, s_next, r, terminated))
        return s_next, r, terminated


def simulator_of(model: Model, random: Random, budget: int) -> HostedSimulator:
    """A simulator that draws by the model's own probabilities."""
    chance = Random(random.random())  # how much is drawn here depends on the planner
    shape = len(model), len(model[0])
    return HostedSimulator(shape, ByChance(model, chance), budget)
