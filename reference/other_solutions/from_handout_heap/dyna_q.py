"""Dyna-Q with a Counter for each pair."""

from collections import Counter, defaultdict

from numpy.random import Generator

from backups import td_update
from q_learning import epsilon_greedy
from rl_lab import Env, Outcome, Pair, QTable, Sample


class LearnedModel:
    def __init__(self) -> None:
        self.counts: defaultdict[Pair, Counter[Sample]] = defaultdict(Counter)

    def update(self, s: int, a: int, s_next: int, r: float, terminated: bool) -> None:
        self.counts[s, a][s_next, r, terminated] += 1

    def pairs(self) -> list[Pair]:
        return list(self.counts)

    def outcomes(self, s: int, a: int) -> list[Outcome]:
        counts = self.counts[s, a]
        total = counts.total()
        return [(n / total, *sample) for sample, n in counts.items()]

    def sample(self, s: int, a: int, rng: Generator) -> Sample:
        outcomes = self.outcomes(s, a)
        return outcomes[rng.choice(len(outcomes), p=[o[0] for o in outcomes])][1:]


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
        s, _info = env.reset()
        done = False
        while not done:
            a = epsilon_greedy(q[s], epsilon, rng)
            s_next, r, terminated, truncated, _info = env.step(a)
            td_update(q, s, a, s_next, float(r), terminated, alpha=alpha, gamma=gamma)
            model.update(s, a, s_next, float(r), terminated)
            pairs = model.pairs()
            for _ in range(planning_steps):
                ps, pa = pairs[rng.choice(len(pairs))]
                td_update(q, ps, pa, *model.sample(ps, pa, rng), alpha=alpha, gamma=gamma)
            s, done = s_next, terminated or truncated
