"""Dyna-Q with Gumbel-max sampling, and child generators for acting and planning."""

from dataclasses import dataclass, field

import numpy as np
from acting import experience, gumbel_argmax
from numpy.random import Generator

from backups import td_update
from rl_lab import Env, Outcome, Pair, QTable, Sample


@dataclass
class LearnedModel:
    counts: dict[Pair, dict[Sample, int]] = field(default_factory=dict)

    def update(self, s: int, a: int, s_next: int, r: float, terminated: bool) -> None:
        seen = self.counts.setdefault((s, a), {})
        seen[s_next, r, terminated] = seen.get((s_next, r, terminated), 0) + 1

    def pairs(self) -> list[Pair]:
        return [*self.counts]

    def outcomes(self, s: int, a: int) -> list[Outcome]:
        seen = self.counts[s, a]
        total = sum(seen.values())
        return [(seen[x] / total, *x) for x in reversed(seen)]

    def sample(self, s: int, a: int, rng: Generator) -> Sample:
        seen = self.counts[s, a]
        return list(seen)[gumbel_argmax(np.log(list(seen.values())), rng)]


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
    acting_rng, pair_rng, sample_rng = rng.spawn(3)
    model = LearnedModel()
    for step in experience(env, q, episodes, epsilon, acting_rng):
        td_update(q, step.pair[0], step.pair[1], *step.sample, alpha=alpha, gamma=gamma)
        model.update(step.pair[0], step.pair[1], *step.sample)
        pairs = model.pairs()
        for _ in range(planning_steps):
            ps, pa = pairs[gumbel_argmax(np.zeros(len(pairs)), pair_rng)]
            td_update(q, ps, pa, *model.sample(ps, pa, sample_rng), alpha=alpha, gamma=gamma)
