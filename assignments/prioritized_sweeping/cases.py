"""What the public checks, the hidden checks and the probes of this part share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bellmark.checks import Call, Student, do, new

from ..shared.arena import Agent, Arena
from ..shared.worlds import Episode, Move, finish, scripted

POP, LENGTH = do("pop"), do("__len__")
SWEEPING = Agent(
    "prioritized_sweeping",
    {"planning_steps": 2, "theta": 0.01, "gamma": 0.9, "epsilon": 0.2},
    one_update={"planning_steps": 1, "theta": 0.0},
)


def popped(student: Student, calls: list[Call], count: int) -> list[Any]:
    """The first pairs to come out after these calls, less any priority that comes with them."""
    answers = student.script(new("PairQueue"), *calls, POP.times(count))[-1]
    nested = [got if isinstance(got, list) else [] for got in answers]
    return [next((tuple(x) for x in got if isinstance(x, list)), tuple(got)) for got in nested]


@dataclass(frozen=True)
class Scenario:
    """Episodes with one action, chosen so that the order of tied pairs makes no difference."""

    paths: list[list[int]]  # the states of each episode, before it ends
    rewards: list[list[float]]  # one for each step, the last one too
    planning_steps: int
    q: tuple[float, ...] = ()  # at the start, by state, if not 0
    theta: float = 2**-10
    gamma: float = 0.5

    @property
    def n_states(self) -> int:
        return 1 + max(map(max, self.paths))

    def play(self, student: Student, scale: float = 1, names: list[int] | None = None) -> Arena:
        """Scaling the values and renaming the states changes the numbers, not what happens."""
        end = self.n_states
        name = names or list(range(end))
        episodes: list[Episode] = []
        for path, rewards in zip(self.paths, self.rewards, strict=True):
            moves = [Move(name[s], scale * r) for s, r in zip(path[1:], rewards, strict=False)]
            episodes.append((name[path[0]], [*moves, finish(end, scale * rewards[-1])]))
        q = np.zeros((end + 1, 1))
        q[name[: len(self.q)], 0] = scale * np.array(self.q)
        settings = {"planning_steps": self.planning_steps, "gamma": self.gamma}
        return SWEEPING.play(
            student, scripted(q.shape, episodes), q, **settings, theta=scale * self.theta
        )
