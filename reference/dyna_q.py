from collections import Counter

from numpy.random import Generator

from backups import td_update
from q_learning import epsilon_greedy
from rl_lab import Env, Outcome, Pair, QTable, Sample


class LearnedModel:
    def __init__(self) -> None:
        self.counts: dict[Pair, Counter[Sample]] = {}

    def update(self, s: int, a: int, s_next: int, r: float, terminated: bool) -> None:
        if (s, a) not in self.counts:
            self.counts[s, a] = Counter()
        self.counts[s, a][s_next, r, terminated] += 1

    def pairs(self) -> list[Pair]:
        return list(self.counts)

    def outcomes(self, s: int, a: int) -> list[Outcome]:
        seen = self.counts[s, a]
        total = seen.total()
        return [(count / total, *sample) for sample, count in seen.items()]

    def sample(self, s: int, a: int, rng: Generator) -> Sample:
        ticket = rng.integers(self.counts[s, a].total())
        for sample, count in self.counts[s, a].items():
            if ticket < count:
                return sample
            ticket -= count
        raise AssertionError("every ticket belongs to a sample")


def dyna_q(
    env: Env,
    q: QTable,
    *,
    episodes: int,
    planning_steps: int,
    alpha: float,
    gamma: float,
    epsilon: float,
    rng: Generator,
) -> None:
    model = LearnedModel()
    for _ in range(episodes):
        s, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            a = epsilon_greedy(q[s], epsilon, rng)
            s_next, r, terminated, truncated, _ = env.step(a)
            td_update(q, s, a, s_next, float(r), terminated, alpha=alpha, gamma=gamma)
            model.update(s, a, s_next, float(r), terminated)
            pairs = model.pairs()
            for _ in range(planning_steps):
                pair = pairs[rng.integers(len(pairs))]
                sample = model.sample(*pair, rng)
                td_update(q, pair[0], pair[1], *sample, alpha=alpha, gamma=gamma)
            s = s_next
