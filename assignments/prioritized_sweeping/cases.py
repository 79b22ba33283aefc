"""What the public checks, the hidden checks and the probes of this part share."""

from dataclasses import dataclass

import numpy as np

from bellmark.checks import Student, do

from ..shared.arena import Agent, Arena
from ..shared.worlds import Episode, Move, finish, scripted

POP, LENGTH = do("pop"), do("__len__")
SWEEPING = Agent(
    "prioritized_sweeping",
    {"planning_steps": 2, "theta": 0.01, "gamma": 0.9, "epsilon": 0.2},
    one_update={"planning_steps": 1, "theta": 0.0},
)


@dataclass(frozen=True)
class Scenario:
    """Episodes with one action, chosen so that the order of tied pairs makes no difference."""

    q: list[float]  # at the start, one entry for each state
    paths: list[list[int]]  # the states of each episode, before it ends
    rewards: list[list[float]]  # one for each step, the last one too
    planning_steps: int
    theta: float = 2**-10
    gamma: float = 0.5

    def play(self, student: Student, scale: float = 1, names: list[int] | None = None) -> Arena:
        """Scaling the values and renaming the states changes the numbers, not what happens."""
        end = len(self.q)
        name = names or list(range(end))
        episodes: list[Episode] = []
        for path, rewards in zip(self.paths, self.rewards, strict=True):
            moves = [Move(name[s], scale * r) for s, r in zip(path[1:], rewards, strict=False)]
            episodes.append((name[path[0]], [*moves, finish(end, scale * rewards[-1])]))
        q = np.zeros((end + 1, 1))
        q[name, 0] = scale * np.array(self.q)
        settings = {"planning_steps": self.planning_steps, "gamma": self.gamma}
        return SWEEPING.play(
            student, scripted(q.shape, episodes), q, **settings, theta=scale * self.theta
        )
