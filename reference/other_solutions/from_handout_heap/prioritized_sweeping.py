"""Prioritized sweeping on a heap with lazy deletion. Ties go to the lowest pair."""

import heapq
from collections import defaultdict

from numpy.random import Generator

from backups import expected_backup
from dyna_q import LearnedModel
from q_learning import epsilon_greedy
from rl_lab import Env, Pair, QTable


class PairQueue:
    def __init__(self) -> None:
        self.heap: list[tuple[float, Pair]] = []
        self.waiting: dict[Pair, float] = {}

    def push(self, pair: Pair, priority: float) -> None:
        if pair not in self.waiting or priority > self.waiting[pair]:
            self.waiting[pair] = priority
            heapq.heappush(self.heap, (-priority, pair))

    def pop(self) -> Pair:
        while True:
            negated, pair = heapq.heappop(self.heap)
            if self.waiting.get(pair) == -negated:
                del self.waiting[pair]
                return pair

    def __len__(self) -> int:
        return len(self.waiting)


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
    model, queue = LearnedModel(), PairQueue()
    predecessors: defaultdict[int, set[Pair]] = defaultdict(set)

    def consider(pair: Pair) -> None:
        priority = abs(expected_backup(q, model.outcomes(*pair), gamma) - q[pair])
        if priority > theta:
            queue.push(pair, priority)

    for _ in range(episodes):
        s, _info = env.reset()
        done = False
        while not done:
            a = epsilon_greedy(q[s], epsilon, rng)
            s_next, r, terminated, truncated, _info = env.step(a)
            model.update(s, a, s_next, float(r), terminated)
            predecessors[s_next].add((s, a))
            consider((s, a))
            for _ in range(planning_steps):
                if not queue:
                    break
                pair = queue.pop()
                q[pair] = expected_backup(q, model.outcomes(*pair), gamma)
                for predecessor in predecessors[pair[0]]:
                    consider(predecessor)
            s, done = s_next, terminated or truncated
