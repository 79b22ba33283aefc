"""Prioritized sweeping with dataclasses. Ties go to the newest pair in the queue."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from acting import Step, experience
from numpy.random import Generator

from backups import expected_backup
from dyna_q import LearnedModel
from rl_lab import Env, Pair, QTable


@dataclass
class PairQueue:
    waiting: dict[Pair, float] = field(default_factory=dict)

    def push(self, pair: Pair, priority: float) -> None:
        self.waiting[pair] = max(priority, self.waiting.pop(pair, -math.inf))

    def pop(self) -> Pair:
        pair = max(reversed(self.waiting), key=self.waiting.__getitem__)
        del self.waiting[pair]
        return pair

    def __len__(self) -> int:
        return len(self.waiting)


@dataclass
class Planner:
    q: QTable
    gamma: float
    theta: float
    model: LearnedModel = field(default_factory=LearnedModel)
    queue: PairQueue = field(default_factory=PairQueue)
    sources: dict[int, dict[Pair, None]] = field(default_factory=dict)

    def backup(self, pair: Pair) -> float:
        return expected_backup(self.q, self.model.outcomes(*pair), self.gamma)

    def consider(self, pair: Pair) -> None:
        if (priority := abs(self.backup(pair) - self.q[pair])) > self.theta:
            self.queue.push(pair, priority)

    def observe(self, step: Step) -> None:
        self.model.update(step.pair[0], step.pair[1], *step.sample)
        self.sources.setdefault(step.sample[0], {})[step.pair] = None
        self.consider(step.pair)

    def drain(self) -> Iterator[Pair]:
        while self.queue:
            yield self.queue.pop()

    def plan(self, steps: int) -> None:
        for pair in itertools.islice(self.drain(), steps):
            self.q[pair] = self.backup(pair)
            for source in self.sources.get(pair[0], ()):
                self.consider(source)


def prioritized_sweeping(
    env: Env,
    q: QTable,
    *,
    episodes: int,
    planning_steps: int,
    theta: float,
    gamma: float,
    epsilon: float,
    rng: Generator,
) -> None:
    planner = Planner(q, gamma, theta)
    for step in experience(env, q, episodes, epsilon, rng.spawn(1)[0]):
        planner.observe(step)
        planner.plan(planning_steps)
