"""What the public checks, the hidden checks and the probes of this part share."""

from dataclasses import dataclass

import numpy as np

from bellmark.kit.student import Student, do

from ..shared.arena import Agent, Arena
from ..shared.worlds import Episode, Move, finish, scripted

POP, LENGTH = do("pop"), do("__len__")
SWEEPING = Agent(
    "prioritized_sweeping", {"planning_steps": 2, "theta": 0.01, "gamma": 0.9, "epsilon": 0.2}
)


@dataclass(frozen=True)
class Scenario:
    """Episodes with one action, chosen so that no two priorities ever tie."""

    q: list[float]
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


CHAIN = Scenario([0, 0, 0, 0], [[0, 1, 2, 3]], [[0, 0, 0, 8]], planning_steps=9)
CHAIN_DOWN = Scenario([2, 4, 8], [[0, 1, 2]], [[0, 0, 1]], planning_steps=9)
TWO_WAYS_IN = Scenario([0, 0, 0], [[0, 2], [1, 2], [2]], [[0, 0], [1, 0], [6]], planning_steps=9)

NO_PLANNING = Scenario([1, 2], [[0, 1]], [[3, 5]], planning_steps=0)
BUDGET = Scenario([0] * 5, [[0, 1, 2, 3, 4]], [[0, 0, 0, 0, 16]], planning_steps=3)
# Pairs wait in the queue into later episodes, whose own steps teach nothing.
WAITING = Scenario([0] * 4, [[0, 1, 2], [3], [3], [3]], [[0, 0, 8], [0], [0], [0]], 1)
# States 0 and 1 lead to 2 always and half the time. Each in turn has the higher priority.
URGENT = Scenario([0] * 3, [[0, 2], [1, 2], [1], [2]], [[0, 0], [0, 0], [0], [24]], 2)
URGENT_LATER = Scenario([0] * 3, [[0, 2], [0], [1, 2], [2]], [[0, 0], [0], [0, 0], [24]], 2)
# A step that teaches little waits behind an older pair that is more wrong.
OVERTAKEN = Scenario([0] * 3, [[0, 1], [2], [2]], [[0, 8], [1], [1]], planning_steps=1)
WAITING_IN_EPISODE = Scenario([0] * 3, [[0, 1], [2, 0, 1]], [[0, 8], [0, 0, 8]], 1)
# While state 0 waits, its error shrinks below theta. It keeps its place and is backed up anyway.
OUTDATED = Scenario([0] * 3, [[0, 1], [1], [2], [2]], [[0, 8], [-7], [1], [1]], 1, theta=0.375)

AT_THETA = Scenario([0, 0, 0], [[0], [1], [2]], [[1], [1.25], [0.5]], planning_steps=3, theta=1)
PREDECESSOR_AT_THETA = Scenario([0] * 3, [[0, 1, 2]], [[0, 0, 4]], planning_steps=5, theta=1)
# The last reward is a surprise, but the model's average hardly moves.
ONE_SURPRISE = Scenario([0], [[0], [0], [0]], [[1], [1], [2.5]], planning_steps=1, theta=0.75)
BELOW_THETA_ADDS_UP = Scenario([0, 0], [[0, 1]], [[0.75, 1.5]], planning_steps=5, theta=1)

SELF_LOOP = Scenario([0], [[0, 0]], [[3, 1]], planning_steps=4)
FREQUENCIES = Scenario([5, 3], [[0, 1], [0], [0, 1], [0, 1]], [[1, 7], [2], [1, 7], [-4, 7]], 6)
