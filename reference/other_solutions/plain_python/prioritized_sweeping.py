"""Model-written: a sorted list in which the largest of tied pairs goes first."""

import bisect

from numpy.random import Generator

from backups import expected_backup
from dyna_q import LearnedModel
from q_learning import epsilon_greedy
from rl_lab import Env, Pair, QTable


class PairQueue:
    def __init__(self) -> None:
        self.rising: list[tuple[float, Pair]] = []

    def push(self, pair: Pair, priority: float) -> None:
        earlier = [entry for entry in self.rising if entry[1] == pair]
        for entry in earlier:
            self.rising.remove(entry)
        bisect.insort(self.rising, max([(priority, pair), *earlier]))

    def pop(self) -> Pair:
        return self.rising.pop()[1]

    def __len__(self) -> int:
        return len(self.rising)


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
    ways_in: list[list[Pair]] = [[] for _ in q]

    def reconsider(pairs: list[Pair]) -> None:
        for s, a in reversed(pairs):
            error = q[s, a] - expected_backup(q, model.outcomes(s, a), gamma)
            if not -theta <= error <= theta:
                queue.push((s, a), max(error, -error))

    for _ in range(episodes):
        here, over = env.reset()[0], False
        while not over:
            action = epsilon_greedy(q[here], epsilon, rng)
            there, r, ended, cut, _ = env.step(action)
            model.update(here, action, there, float(r), ended)
            if not ended and (here, action) not in ways_in[there]:  # an ending has no future
                ways_in[there].append((here, action))
            reconsider([(here, action)])
            pops = 0
            while queue and pops < planning_steps:
                s, a = queue.pop()
                q[s, a] = expected_backup(q, model.outcomes(s, a), gamma)
                reconsider(ways_in[s])
                pops += 1
            here, over = there, ended or cut
